"""purge."""

from __future__ import annotations

import sys

import click

from stilltrue.cli import output
from stilltrue.cli.options import open_memory, reports
from stilltrue.note import Note


@click.command()
@click.argument("id")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@reports
def purge(id: str, yes: bool) -> None:
    """Erase a note from every file and from git history. It cannot be undone."""
    purged = open_memory().purge(id, confirm=None if yes else _confirm)

    def as_text() -> None:
        output.say(f"Purged {purged.id}. Commits rewritten: {purged.commits}.")
        if purged.remains:
            output.say(f"Another note, or prose, has the same text in: {', '.join(purged.remains)}", "yellow")
        output.say(purged.advice)

    output.report(purged, as_text)


def _confirm(note: Note) -> bool:
    output.warn(f"{note.id}  {note.text}\nErase this note and its history for good? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
