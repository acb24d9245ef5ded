"""dream."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from stilltrue.cli import output
from stilltrue.cli.options import exclusive, open_memory, reports

if TYPE_CHECKING:
    from stilltrue.dream.report import Dream, DreamChange

_LATEST = "latest"


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what it would do, and change nothing.")
@click.option("--history", is_flag=True, help="List the last dreams, with each change and its reason.")
@click.option(
    "--undo",
    metavar="[ID]",
    is_flag=False,
    flag_value=_LATEST,
    help="Take back the latest dream, or this one.",
)
@reports
def dream(dry_run: bool, history: bool, undo: str | None) -> None:
    """Merge duplicates, retire what has passed and tidy the files, in one commit."""
    exclusive({"--dry-run": dry_run, "--history": history, "--undo": undo is not None})
    memory = open_memory()
    if history:
        dreams = memory.dream_history()
        output.report(dreams, lambda: _show_history(dreams))
    elif undo is not None:
        undone = memory.undo_dream(None if undo == _LATEST else undo)
        output.report(undone, lambda: output.say(f"Undid dream {undone.id} ({undone.summary()})."))
    else:
        result = memory.dream(dry_run=dry_run, skipped=lambda why: output.warn(f"stilltrue: {why}"))
        output.report(result, lambda: _show_result(result, dry_run))


def _show_result(result: Dream, dry_run: bool) -> None:
    if not result.changes:
        output.say("Nothing to do.")
        return
    _show_changes(result)
    if dry_run:
        output.say(f"\nA dry run ({result.summary()}): nothing was changed.")
        return
    if result.id:
        output.say(
            f"\nDream {result.id}: {result.summary()}. To take it back: stilltrue dream --undo {result.id}"
        )
    if any(change.action == "propose" for change in result.changes):
        output.say("To decide on the proposals: stilltrue review")


def _show_history(dreams: list[Dream]) -> None:
    if not dreams:
        output.say("No dream has changed anything yet.")
    for number, each in enumerate(dreams):
        when = each.date[:16].replace("T", " ")
        heading = f"Dream {each.id}, {when}{' (undone)' if each.undone else ''}: {each.summary()}"
        output.say("\n" * bool(number) + heading, "cyan")
        _show_changes(each)


def _show_changes(each: Dream) -> None:
    rows = [(change.action, change.id, f"{_subject(change)} ({change.reason})") for change in each.changes]
    output.table(("CHANGE", "ID", "WHAT AND WHY"), rows)


def _subject(change: DreamChange) -> str:
    if change.text is None:
        return "(not shown)"
    return f"{change.text} -> {change.into}" if change.into and not change.id else change.text
