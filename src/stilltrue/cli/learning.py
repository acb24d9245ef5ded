"""extract and skills."""

from __future__ import annotations

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table
from stilltrue.cli.options import exclusive, open_memory, reports

_MOST_WARNINGS = 5

sessions_db_option = click.option(
    "--sessions-db", metavar="PATH", help="Devin's sessions.db, if it is not in its usual place."
)


@click.command()
@click.argument("source", metavar="[SESSION | FILE]", required=False)
@click.option("--latest", is_flag=True, help="This project's last session. It is the default.")
@click.option("--all", "all_sessions", is_flag=True, help="Every session of every harness on this machine.")
@sessions_db_option
@click.option("--auto-approve", is_flag=True, help="Make the lessons active. The screen still applies.")
@click.option("--dry-run", is_flag=True, help="Show the lessons, and store nothing.")
@reports
def extract(
    source: str | None,
    latest: bool,
    all_sessions: bool,
    sessions_db: str | None,
    auto_approve: bool,
    dry_run: bool,
) -> None:
    """Learn lessons from past sessions."""
    exclusive({"SESSION or FILE": source, "--latest": latest, "--all": all_sessions})
    skipped: list[str] = []
    with output.progress("Reading sessions") as progress:
        notes = open_memory().extract(
            source,
            all_sessions=all_sessions,
            sessions_db=sessions_db,
            auto_approve=auto_approve,
            dry_run=dry_run,
            progress=progress,
            skipped=skipped.append,
        )
    for reason in skipped[:_MOST_WARNINGS]:
        output.warn(f"Skipped: {reason}")
    if skipped[_MOST_WARNINGS:]:
        output.warn(f"Skipped {len(skipped) - _MOST_WARNINGS} more.")

    def as_text() -> None:
        note_table(notes, "No new lessons.")
        if dry_run and notes:
            output.say("This was a dry run: nothing was stored.")
        elif any(note.status != "active" for note in notes):
            output.say("To decide on those that wait: stilltrue review")

    output.report(notes, as_text)


@click.group()
def skills() -> None:
    """Draft skills from procedures that worked in several sessions, and judge the drafts."""
