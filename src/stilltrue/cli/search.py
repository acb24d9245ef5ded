"""recall. Agents run it often, so it shares its imports with no other command."""

from typing import Any

import click

from stilltrue.cli import options
from stilltrue.cli.note_views import report_notes
from stilltrue.cli.options import Command, caller, without_unset
from stilltrue.memory.search import SearchCases


@click.command(cls=Command)
@click.argument("query")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most so many. Default: 10.")
@options.tags
@options.workspace
@options.all_workspaces
def recall(query: str, workspace: str | None, **flags: Any) -> None:
    """Search the notes, best first, and check the ones found."""
    notes = SearchCases(caller(workspace)).recall(query, **without_unset(flags))
    hint = "" if flags["all_workspaces"] else " Add --all to search every workspace."
    report_notes(notes, f"No note matches.{hint}")
