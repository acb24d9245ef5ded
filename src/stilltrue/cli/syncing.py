"""sync, and checkout open, save and drop."""

from __future__ import annotations

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table
from stilltrue.cli.options import open_memory, reports, workspace_option

_MOVES = {
    (False, False): "Already in step with",
    (True, False): "Pulled from",
    (False, True): "Pushed to",
    (True, True): "Pulled from and pushed to",
}


@click.command()
@click.option("--remote", metavar="URL", help="Sync with this git remote, from now on.")
@reports
def sync(remote: str | None) -> None:
    """Exchange notes with a git remote."""
    result = open_memory().sync(remote)

    def as_text() -> None:
        output.say(f"{_MOVES[result.pulled, result.pushed]} {result.remote}.")
        if result.clashes:
            output.say(f"Changed on both sides, and both kept: {', '.join(result.clashes)}", "yellow")
            output.say("`stilltrue conflicts --all` shows the notes. Merge a .clash file by hand.")
        if result.withheld:
            output.say(f"Held back, as flagged, broken or too large: {', '.join(result.withheld)}", "yellow")
            output.say("Run `stilltrue review`, or correct the file in the memory repo.")

    output.report(result, as_text)


@click.group()
def checkout() -> None:
    """Give a session its own copy of the memory to edit as files."""


@checkout.command("open")
@workspace_option
@reports
def open_checkout(workspace: str | None) -> None:
    """Make a checkout, and print its folder."""
    place = open_memory(workspace).open_checkout()
    output.report(place, lambda: output.say(place.path))


@checkout.command()
@click.argument("name", metavar="[CHECKOUT]", required=False)
@reports
def save(name: str | None) -> None:
    """Put a checkout's edits to the gate as an agent's, and bring it up to date. CHECKOUT is its folder or id."""
    saved = open_memory().save_checkout(name)

    def as_text() -> None:
        note_table(saved.notes, "No note was changed.")
        if any(note.status in ("proposed", "quarantined") for note in saved.notes):
            output.say("What is not active waits for the person's `stilltrue review`.")
        for note_id in saved.clashes:
            clash = f"Clash: {note_id} had changed meanwhile, and stays so. A new wording is kept as its own note."
            output.say(clash, "yellow")
        for path, reason in saved.unsaved.items():
            output.say(
                f"Not saved, apart from its notes: {path}, as {reason}. See .unsaved/ there.", "yellow"
            )

    output.report(saved, as_text)


@checkout.command()
@click.argument("name", metavar="[CHECKOUT]", required=False)
@reports
def drop(name: str | None) -> None:
    """Delete a checkout, with any edits that were not saved."""
    place = open_memory().drop_checkout(name)
    output.report(place, lambda: output.say(f"Dropped {place.path}."))
