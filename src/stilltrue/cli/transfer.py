"""import and export."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import click

from stilltrue.cli import output
from stilltrue.cli.options import exclusive, global_option, open_memory, reports, workspace_option

if TYPE_CHECKING:
    from stilltrue.memory.transfer import Imported

_PROBLEMS_SHOWN = 1000


@click.command("import")
@click.argument("path")
@workspace_option
@global_option
@reports
def import_notes(path: str, workspace: str | None, is_global: bool) -> None:
    """Take in another tool's memory, or the bullets of an agent's instruction file."""
    exclusive({"--workspace": workspace, "--global": is_global})
    result = open_memory(workspace).import_notes(path, is_global=is_global)
    for problem in result.problems[:_PROBLEMS_SHOWN]:
        output.warn(f"stilltrue: {problem}")
    if len(result.problems) > _PROBLEMS_SHOWN:
        output.warn(f"stilltrue: and {len(result.problems) - _PROBLEMS_SHOWN:,} more.")
    output.report(result.notes, lambda: _summarise(result))


@click.command()
@click.option("--out", metavar="FILE", required=True, help="The file to write.")
@click.option("--workspace", metavar="PATH", help="Only this project's notes and the global ones.")
@reports
def export(out: str, workspace: str | None) -> None:
    """Write the active notes as memories.jsonl."""
    count = len(open_memory(workspace).export(out, all_workspaces=workspace is None))
    output.report({"out": out, "count": count}, lambda: output.say(f"Wrote {_notes(count)} to {out}."))


def _summarise(result: Imported) -> None:
    counts = Counter(note.status for note in result.notes)
    statuses = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
    if statuses:
        output.say(f"Imported {_notes(len(result.notes))}: {statuses}.")
    else:
        output.say(f"Nothing new among {_notes(result.read)}." if result.read else "Found no notes there.")
    if any(note.status == "proposed" and note.origin == "agent" for note in result.notes):
        output.say("This is an agent's shell, so the notes wait for the person, in a terminal of their own.")
    if counts["proposed"] or counts["quarantined"] or any(note.conflicts_with for note in result.notes):
        output.say("To decide on what waits or disagrees: stilltrue review", "yellow")


def _notes(count: int) -> str:
    return "1 note" if count == 1 else f"{count:,} notes"
