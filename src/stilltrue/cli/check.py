"""verify, check, survey and trust."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_details, outcome, summary
from stilltrue.cli.options import all_option, caller, reports, workspace_option
from stilltrue.errors import StilltrueError
from stilltrue.memory.checks import CheckCases
from stilltrue.memory.overview import OverviewCases

if TYPE_CHECKING:
    from stilltrue.memory.checks import PlannedCheck
    from stilltrue.note import Note
    from stilltrue.transfer.audit import Finding

_VERDICTS = ("verified", "partly checked", "stale", "unverifiable")
_DECIDING_RESULT = {"verified": "passed", "stale": "failed", "unverifiable": "unrunnable"}


@click.command()
@click.argument("id", required=False)
@click.option("--fix", is_flag=True, help="Correct the notes whose files, names or values have changed.")
@click.option("--sessions-db", metavar="PATH", help="Devin's session database, for the sources of ID.")
@workspace_option
@all_option
@reports
def verify(
    id: str | None, fix: bool, sessions_db: str | None, workspace: str | None, all_workspaces: bool
) -> None:
    """Check notes against this checkout. Exits 1 if one is stale."""
    context = caller(workspace)
    memory = CheckCases(context)
    if fix:
        ask = _offer if sys.stdin.isatty() and not output.wants_json() else None
        for note in memory.fix(id, all_workspaces=all_workspaces, confirm=ask):
            if not output.wants_json():
                outcome(note, "Corrected")
    notes = memory.verify(id, all_workspaces=all_workspaces, sessions_db=sessions_db)
    output.report(notes, lambda: _one_verified(notes[0]) if id is not None else _all_verified(notes))
    if not output.wants_json():
        _advise(
            notes,
            can_fix=any(
                OverviewCases(context).correction(note.id)
                for note in notes
                if any(each.now for each in note.checks)
            ),
        )
    if any(note.verdict == "stale" for note in notes):
        click.get_current_context().exit(1)


@click.command()
@click.argument("id")
@workspace_option
@reports
def check(id: str, workspace: str | None) -> None:
    """Show what verifying a note would do, and run nothing."""
    plan = CheckCases(caller(workspace)).check(id)

    def as_text() -> None:
        for number, planned in enumerate(plan, 1):
            output.say(f"{number}. {planned.spec}{' (derived)' if planned.derived else ''}")
            output.say(
                f"   will not run: {planned.obstacle}" if planned.obstacle else f"   in {planned.folder}"
            )
        if not plan:
            output.say(f'This note has no checks. To add one: stilltrue edit {id} --check "file path=PATH"')

    output.report(plan, as_text)


@click.command()
@workspace_option
@all_option
@reports
def survey(workspace: str | None, all_workspaces: bool) -> None:
    """Count the notes, their checks by kind, and their verdicts."""
    counts = CheckCases(caller(workspace)).survey(all_workspaces=all_workspaces)

    def as_text() -> None:
        output.say(f"notes     {counts['notes']} ({counts['without_checks']} with no check)")
        for name in ("checks", "verdicts"):
            output.say(f"{name:<10}{', '.join(f'{count} {key}' for key, count in counts[name].items())}")
        if counts["untrusted"]:
            output.say(f"untrusted {counts['untrusted']}. To see and allow them: stilltrue trust")

    output.report(counts, as_text)


@click.command()
@click.argument("id", required=False)
@click.option("--yes", is_flag=True, help="Allow them without asking.")
@workspace_option
@reports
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
            raise StilltrueError(
                "unconfirmed", "No answer was given. Answer y or n, or pass --yes."
            ) from None

    allowed = CheckCases(caller(workspace)).trust(id, confirm=confirm)
    said = f"Trusted {len(allowed)} of {len(shown)}." if shown else "No check is waiting for trust."
    output.report(allowed, lambda: output.say(said))


def _offer(old: Note, new: Note) -> bool:
    output.say(f"{old.id}: {reasons(old)}\n  - {old.text}\n  + {new.text}")
    return click.confirm("Save this version?", default=True)


def _one_verified(note: Note) -> None:
    note_details(note)
    for source in note.provenance or ():
        output.say(f"{'source':<11}{source['result']}: {source['source']}")


def _all_verified(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.checks:
            colour = "yellow" if note.verdict == "stale" else None
            output.say(f"{output.mark(note.label)}  {note.id}  {' '.join(summary(note).split())}", colour)
            output.say(f"    {reasons(note)}")
            skipped = [check.detail for check in note.checks if check.result == "unrunnable"]
            if note.is_partly_checked and (
                left := "; ".join(filter(None, (", ".join(note.unchecked), *skipped)))
            ):
                output.say(f"    not checked: {left}")
    output.say(tally(note.label for note in notes) if notes else "There are no notes here to check.")


def _advise(notes: Sequence[Note], *, can_fix: bool) -> None:
    if can_fix:
        output.say("To take in what is true now: stilltrue verify --fix")
    elif any(note.verdict == "stale" for note in notes):
        output.say('To settle a stale note: stilltrue supersede ID "TEXT", or stilltrue retract ID')


def reasons(note: Note | Finding) -> str:
    """The details of the checks that decided the verdict."""
    deciding = _DECIDING_RESULT[note.verdict or ""]
    return "; ".join(dict.fromkeys(check.detail for check in note.checks if check.result == deciding))


def tally(verdicts: Iterable[str | None]) -> str:
    counts = Counter(verdicts)
    shown = [verdict for verdict in _VERDICTS if counts[verdict] or verdict != "partly checked"]
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in shown) + "."
