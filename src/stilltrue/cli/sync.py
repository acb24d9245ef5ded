"""sync, adopt, checkout and purge."""

import sys

import click

from stilltrue.base.plural import counted
from stilltrue.cli import options, output
from stilltrue.cli.note_views import note_table
from stilltrue.cli.options import Command, Group, caller
from stilltrue.memory.checkouts import CheckoutCases
from stilltrue.memory.purge import PurgeCases
from stilltrue.memory.sync import SyncCases
from stilltrue.note import Note


@click.command(cls=Command)
@click.option("--remote", metavar="URL", help="Sync with this git remote, from now on.")
@click.option(
    "--removals",
    type=click.Choice(["accept", "undo"], case_sensitive=False),
    help="Let a mass removal go ahead, or bring its notes back.",
)
def sync(remote: str | None, removals: str | None) -> None:
    """Exchange notes with a git remote."""
    result = SyncCases(caller()).sync(remote, removals=removals)
    moves = [move for move, done in (("pulled from", result.pulled), ("pushed to", result.pushed)) if done]
    output.report(result, f"{' and '.join(moves).capitalize() or 'Already in step with'} {result.remote}.")
    if result.clashes:
        output.say(f"Changed on both sides, and both kept: {', '.join(result.clashes)}", "yellow")
        output.say("`stilltrue conflicts --all` shows the notes. Merge a .clash file by hand.")
    if result.withheld:
        output.say(f"Held back, as flagged, broken or too large: {', '.join(result.withheld)}", "yellow")
        output.say("Run `stilltrue review`, or correct the file in the memory repo.")


@click.command(cls=Command)
@click.argument("scope", metavar="PROJECT_ID")
def adopt(scope: str) -> None:
    """Give this project the notes that it had under another path or remote."""
    notes = SyncCases(caller()).adopt(scope)
    output.report(notes, f"This project now has the {counted(len(notes), 'note')} of {scope}.")


@click.group(cls=Group)
def checkout() -> None:
    """Give a session its own copy of the memory to edit as files."""


@checkout.command("open")
@options.workspace
def open_checkout(workspace: str | None) -> None:
    """Make a checkout, and print its folder."""
    place = CheckoutCases(caller(workspace)).open_checkout()
    output.report(place, place.path)


@checkout.command()
@click.argument("name", metavar="[CHECKOUT]", required=False)
def save(name: str | None) -> None:
    """Put a checkout's edits to the gate as an agent's, and bring it up to date. CHECKOUT is its folder or id."""
    saved = CheckoutCases(caller()).save_checkout(name)
    output.report(saved)
    note_table(saved.notes, "No note was changed.")
    if any(note.status in ("proposed", "quarantined") for note in saved.notes):
        output.say("What is not active waits for the person's `stilltrue review`.")
    for note_id in saved.clashes:
        kept = "A new wording is kept as its own note."
        output.say(f"Clash: {note_id} had changed meanwhile, and stays so. {kept}", "yellow")
    for path, reason in saved.unsaved.items():
        output.say(f"Not saved, apart from its notes: {path}, as {reason}. See .unsaved/ there.", "yellow")


@checkout.command()
@click.argument("name", metavar="[CHECKOUT]", required=False)
def drop(name: str | None) -> None:
    """Delete a checkout, with any edits that were not saved."""
    place = CheckoutCases(caller()).drop_checkout(name)
    output.report(place, f"Dropped {place.path}.")


@click.command(cls=Command)
@click.argument("id")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(id: str, yes: bool) -> None:
    """Erase a note from every file and from git history. It cannot be undone."""
    purged = PurgeCases(caller()).purge(id, confirm=None if yes else _confirm)
    output.report(purged, f"Purged {purged.id}. Commits rewritten: {purged.commits}.")
    if purged.remains:
        output.say(f"Another note, or prose, has the same text in: {', '.join(purged.remains)}", "yellow")
    output.say(purged.advice)


def _confirm(note: Note) -> bool:
    output.warn(f"{note.id}  {note.text}\nErase this note and its history for good? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
