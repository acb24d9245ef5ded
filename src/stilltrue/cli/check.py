"""verify, check, survey and trust."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import note_details, outcome, summary
from stilltrue.cli.options import Command, caller
from stilltrue.errors import StilltrueError
from stilltrue.memory.checks import CheckCases, PlannedCheck
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.transfer.findings import Finding

_SETTLE = 'To settle a stale note: stilltrue supersede ID "TEXT", or stilltrue retract ID'
_DECIDING_RESULT = {"verified": "passed", "stale": "failed", "unverifiable": "unrunnable"}


@click.command(cls=Command)
@click.argument("id", required=False)
@options.fix
@options.sessions_db
@options.workspace
@options.all_workspaces
def verify(id: str | None, fix: bool, workspace: str | None, **flags: Any) -> None:
    """Check notes against this checkout. Exits 1 if one is stale."""
    memory = CheckCases(caller(workspace))
    if fix:
        ask = _offer if output.can_ask() else None
        for note in memory.fix(id, all_workspaces=flags["all_workspaces"], confirm=ask):
            outcome(note, "Corrected")
    notes = memory.verify(id, **flags)
    output.report(notes)
    if id is None:
        _show_all(notes)
    else:
        output.say(note_details(notes[0]))
    if any(note.verdict == "stale" for note in notes):
        output.say((not fix and fix_advice(notes, "verify")) or _SETTLE)
        click.get_current_context().exit(1)


@click.command(cls=Command)
@click.argument("id")
@options.workspace
def check(id: str, workspace: str | None) -> None:
    """Show what verifying a note would do, and run nothing."""
    plan = CheckCases(caller(workspace)).check(id)
    advice = f'This note has no checks. To add one: stilltrue edit {id} --check "file path=PATH"'
    output.report(plan, "" if plan else advice)
    for number, planned in enumerate(plan, 1):
        output.say(f"{number}. {planned.spec}{' (derived)' if planned.derived else ''}")
        output.say(f"   will not run: {planned.obstacle}" if planned.obstacle else f"   in {planned.folder}")


@click.command(cls=Command)
@options.workspace
@options.all_workspaces
def survey(workspace: str | None, all_workspaces: bool) -> None:
    """Count the notes, their checks by kind, and their verdicts."""
    counts = CheckCases(caller(workspace)).survey(all_workspaces=all_workspaces)
    output.report(counts, f"notes     {counts['notes']} ({counts['without_checks']} with no check)")
    for name in ("checks", "verdicts"):
        shown = (f"{count} {'passed' if key == 'verified' else key}" for key, count in counts[name].items())
        output.say(f"{name:<10}{', '.join(shown)}")
    if counts["untrusted"]:
        output.say(f"untrusted {counts['untrusted']}. To see and allow them: stilltrue trust")


@click.command(cls=Command)
@click.argument("id", required=False)
@click.option("--yes", is_flag=True, help="Allow them without asking.")
@options.workspace
def trust(id: str | None, yes: bool, workspace: str | None) -> None:
    """Show the cmd and codegraph checks that wait, and allow them to run."""
    shown = []

    def confirm(planned: PlannedCheck, note: Note) -> bool:
        shown.append(planned)
        tell = output.warn if output.wants_json() else output.say
        tell(f"{note.id} (from {note.origin}): {' '.join(note.text.split())[:200]}")
        tell(f"  {planned.spec}\n  runs in {planned.folder}, at every session start")
        try:
            return yes or click.confirm("Allow it?", err=True)
        except click.Abort:
            raise StilltrueError("unconfirmed", "No answer came. Answer y or n, or pass --yes.") from None

    allowed = CheckCases(caller(workspace)).trust(id, confirm=confirm)
    output.report(allowed, f"Trusted {len(allowed)} of {len(shown)}." if shown else "No check is waiting.")


def _offer(old: Note, new: Note) -> bool:
    output.say(f"{old.id}: {reasons(old)}\n  - {old.text}\n  + {new.text}")
    is_proven = all(result.is_proven for result in old.checks if result.now)
    return click.confirm("Save this version?", default=is_proven)


def _show_all(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.checks:
            colour = "yellow" if note.verdict == "stale" else None
            output.say(f"{output.mark(note.label)}  {note.id}  {' '.join(summary(note).split())}", colour)
            output.say(f"    {reasons(note)}")
            left = "; ".join(filter(None, (", ".join(note.unchecked), reasons(note, "unrunnable"))))
            if note.verdict == "verified" and left:
                output.say(f"    not checked: {left}")
    output.say(tally(notes) if notes else "There are no notes here to check.")


def fix_advice(judged: Sequence[Note | Finding], command: str) -> str:
    known = [result for each in judged for result in each.checks if result.result == "failed" and result.now]
    if any(result.is_proven for result in known):
        return f"To follow what has moved or been renamed: stilltrue {command} --fix"
    return f"Where the code is right, take its side in a terminal: stilltrue {command} --fix" if known else ""


def reasons(note: Note | Finding, outcome: str = "") -> str:
    """The details of the checks with this outcome; by default, of those that decided the verdict."""
    outcome = outcome or _DECIDING_RESULT[note.verdict or ""]
    return "; ".join(dict.fromkeys(check.detail for check in note.checks if check.result == outcome))


def tally(judged: Sequence[Note | Finding]) -> str:
    counts = Counter(each.label for each in judged)
    counts["not found"] = sum(not isinstance(each, Note) and bool(each.not_found) for each in judged)
    rare = [f"{count} {label}" for label in ("not found", "not judged") if (count := counts.pop(label, 0))]
    stale, unverifiable = counts.pop("stale", 0), counts.pop("unverifiable", 0)
    passed = f"{counts.total()} passed {'its' if counts.total() == 1 else 'their'} checks"
    return ", ".join((f"{stale} stale", *rare, passed, f"{unverifiable} unverifiable")) + "."
