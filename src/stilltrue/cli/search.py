"""recall. Agents run it often, so it shares its imports with no other command."""

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table
from stilltrue.cli.options import TextCommand, all_option, caller, reports, tags_option, workspace_option
from stilltrue.memory.search import SearchCases


@click.command(cls=TextCommand)
@click.argument("query")
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="At most so many."
)
@tags_option
@workspace_option
@all_option
@reports
def recall(
    query: str, limit: int, tags: list[str] | None, workspace: str | None, all_workspaces: bool
) -> None:
    """Search the notes, best first, and check the ones found."""
    notes = SearchCases(caller(workspace)).recall(
        query, limit=limit, tags=tags or (), all_workspaces=all_workspaces
    )
    hint = "" if all_workspaces else " Add --all to search every workspace."
    output.report(notes)
    note_table(notes, f"No note matches.{hint}")
