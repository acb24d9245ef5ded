"""recall and prime."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table
from stilltrue.cli.options import (
    TextCommand,
    all_option,
    exclusive,
    open_memory,
    reports,
    tags_option,
    workspace_option,
)

if TYPE_CHECKING:
    from stilltrue.memory.recalling import Primed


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
    exclusive({"--workspace": workspace, "--all": all_workspaces})
    notes = open_memory(workspace).recall(query, limit=limit, tags=tags or (), all_workspaces=all_workspaces)
    hint = "" if all_workspaces else " Add --all to search every workspace."
    output.report(notes, lambda: note_table(notes, f"No note matches.{hint}"))


@click.command()
@click.option("--prompt", metavar="TEXT", help="The prompt. Without one, the pinned notes are shown.")
@workspace_option
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    metavar="N",
    help="The budget, in tokens of about four characters. Default: the max_tokens setting.",
)
@click.option("--explain", is_flag=True, help="Say why each note was or was not chosen.")
@reports
def prime(prompt: str | None, workspace: str | None, max_tokens: int | None, explain: bool) -> None:
    """Show what the prompt hook would give the agent."""
    primed = open_memory(workspace).prime(prompt, max_tokens=max_tokens, explain=explain)
    output.report(primed, lambda: _show(primed))


def _show(primed: Primed) -> None:
    # Standard output holds the context alone, as a script may pass it on to an agent.
    if primed.context:
        output.say(primed.context)
    else:
        output.warn("Nothing would be injected.")
    if primed.explanation:
        rows = [
            (
                entry["id"],
                f"{entry['score']:.1f}",
                ("chosen: " if entry["chosen"] else "left out: ") + entry["reason"],
                " ".join(entry["matched"]),
                entry["text"],
            )
            for entry in primed.explanation
        ]
        output.say()
        output.table(("ID", "SCORE", "WHY", "MATCHED", "NOTE"), rows)
