"""list, show and history."""

from __future__ import annotations

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_details, note_table, summary
from stilltrue.cli.options import all_option, exclusive, open_memory, reports, workspace_option
from stilltrue.note import STATUSES


@click.command("list")
@click.option(
    "--status",
    type=click.Choice(STATUSES, case_sensitive=False),
    default="active",
    show_default=True,
    help="Which notes.",
)
@workspace_option
@all_option
@reports
def list_notes(status: str, workspace: str | None, all_workspaces: bool) -> None:
    """List this project's notes and the global ones."""
    exclusive({"--workspace": workspace, "--all": all_workspaces})
    memory = open_memory(workspace)
    notes = memory.list(status, all_workspaces=all_workspaces)
    hint = ' Add one with `stilltrue retain "..."`.' if status == "active" else ""
    output.report(
        notes, lambda: note_table(notes, f"No {status} notes{'' if all_workspaces else ' here'}.{hint}")
    )
    for path, problem in memory.broken_files().items():
        output.warn(f"stilltrue: skipped {path}: {problem}.")


@click.command()
@click.argument("id")
@reports
def show(id: str) -> None:
    """Show one note, with its checks run."""
    note = open_memory().show(id)
    output.report(note, lambda: note_details(note))


@click.command()
@click.argument("id")
@reports
def history(id: str) -> None:
    """Show a note's versions, oldest first."""
    versions = open_memory().history(id)
    rows = [(date[:10], (commit or "")[:8], note.origin, summary(note)) for note, commit, date in versions]
    output.report(versions, lambda: output.table(("DATE", "COMMIT", "ORIGIN", "NOTE"), rows))
