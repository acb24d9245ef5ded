"""approve, quarantine, conflicts and screen."""

import sys

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import note_table, outcome, report_notes, summary
from stilltrue.cli.options import Command, caller, exclusive
from stilltrue.errors import StilltrueError
from stilltrue.memory.review import ReviewCases
from stilltrue.note import Note


@click.command(cls=Command)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def approve(ids: tuple[str, ...]) -> None:
    """Accept proposed notes. One that you have not been shown as it now reads is shown first."""
    notes = ReviewCases(caller()).approve(*ids, show=_show_first)
    output.report(notes)
    for note in notes:
        outcome(note, "Retracted" if note.status == "retracted" else "Approved")
        output.say(f"  {summary(note)}")


def _show_first(notes: list[Note], has_changed: bool) -> None:
    """A script cannot be asked, so it is stopped only by a text that is not the one which it was given."""
    if sys.stdin.isatty() and not output.wants_json():
        note_table(notes)
        click.confirm("Approve?", abort=True)
    elif has_changed:
        texts = "; ".join(f'{note.id} now reads "{summary(note)}"' for note in notes)
        raise StilltrueError("stale-revision", f"Nothing was approved: {texts}. Run `show` on it first.")


@click.command(cls=Command)
@click.argument("id", required=False)
@click.option("--reason", default="", help="Why the note is being quarantined.")
@click.option("--release", metavar="ID", help="Make this quarantined note active.")
@options.workspace
@options.all_workspaces
def quarantine(
    id: str | None, reason: str, release: str | None, workspace: str | None, all_workspaces: bool
) -> None:
    """List the quarantined notes, quarantine one, or release one."""
    exclusive({"ID": id, "--release": release})
    if reason and not id:
        raise click.UsageError("--reason needs the ID of a note.")
    memory = ReviewCases(caller(workspace))
    if id or release:
        note = memory.release(release) if release else memory.quarantine(id or "", reason=reason)
        output.report([note])
        outcome(note, "Released")
    else:
        report_notes(memory.list("quarantined", all_workspaces=all_workspaces), "Nothing is in quarantine.")


@click.command(cls=Command)
@options.workspace
@options.all_workspaces
def conflicts(workspace: str | None, all_workspaces: bool) -> None:
    """List the notes that disagree with each other."""
    pairs = ReviewCases(caller(workspace)).conflicts(all_workspaces=all_workspaces)
    lines = [f"newer {newer.id}  {newer.text}\nolder {older.id}  {older.text}\n" for newer, older in pairs]
    output.report(pairs, *lines, "To settle them: stilltrue review" if pairs else "No notes disagree.")


@click.command(cls=Command)
@click.argument("text")
def screen(text: str) -> None:
    """Say whether a text would be quarantined, without storing it."""
    reasons = ReviewCases(caller()).screen(text)
    verdict = f"It would be quarantined: {', '.join(reasons)}." if reasons else "The screen finds nothing."
    output.report({"reasons": reasons}, verdict)
