"""retain, supersede, edit, retract, restore and purge."""

from __future__ import annotations

import sys

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table, outcome
from stilltrue.cli.options import (
    TextCommand,
    exclusive,
    global_option,
    open_memory,
    paths_option,
    reports,
    tags_option,
    when_option,
    workspace_option,
)
from stilltrue.note import Note

_check_option = click.option(
    "--check",
    "checks",
    metavar="SPEC",
    multiple=True,
    help="A check, such as 'file path=Makefile'. Repeatable.",
)


@click.command(cls=TextCommand)
@click.argument("text")
@tags_option
@paths_option
@when_option
@workspace_option
@global_option
@click.option("--pin", is_flag=True, help="Give it to every session at its start.")
@_check_option
@click.option("--source-session", metavar="ID", help="The session in which it was said.")
@click.option("--source-rowid", metavar="N", type=int, help="The message's row in that session.")
@reports
def retain(
    text: str,
    tags: list[str] | None,
    paths: list[str] | None,
    when: list[str] | None,
    workspace: str | None,
    is_global: bool,
    pin: bool,
    checks: tuple[str, ...],
    source_session: str | None,
    source_rowid: int | None,
) -> None:
    """Store a note."""
    exclusive({"--workspace": workspace, "--global": is_global})
    note = open_memory(workspace).retain(
        text,
        tags=tags or (),
        paths=paths or (),
        when=when or (),
        checks=checks,
        pin=pin,
        is_global=is_global,
        source_session=source_session,
        source_rowid=source_rowid,
    )
    output.report(note, lambda: outcome(note, "Saved"))


@click.command(cls=TextCommand)
@click.argument("id")
@click.argument("text")
@click.option("--if-revision", metavar="R", help="Fail if the note is no longer at this revision.")
@reports
def supersede(id: str, text: str, if_revision: str | None) -> None:
    """Give a note a new text, and keep the old one in its history."""
    note = open_memory().supersede(id, text, if_revision=if_revision)
    output.report(note, lambda: outcome(note, "Updated"))


@click.command()
@click.argument("id")
@click.option("--pin", is_flag=True, help="Give it to every session at its start.")
@click.option("--unpin", is_flag=True, help="Give it only to the prompts that it fits.")
@tags_option
@paths_option
@when_option
@click.option("--workspace", metavar="PATH", help="Move it to this project.")
@global_option
@_check_option
@click.option(
    "--drop-check", "drop_checks", metavar="N", type=int, multiple=True, help="Remove check N, from 1."
)
@reports
def edit(
    id: str,
    pin: bool,
    unpin: bool,
    tags: list[str] | None,
    paths: list[str] | None,
    when: list[str] | None,
    workspace: str | None,
    is_global: bool,
    checks: tuple[str, ...],
    drop_checks: tuple[int, ...],
) -> None:
    """Change a note's pin, tags, paths, cue words, scope or checks."""
    exclusive({"--pin": pin, "--unpin": unpin})
    exclusive({"--workspace": workspace, "--global": is_global})
    if tags is paths is when is None and not any((pin, unpin, workspace, is_global, checks, drop_checks)):
        raise click.UsageError("Say what to change.", click.get_current_context())
    note = open_memory().edit(
        id,
        pin=pin if pin or unpin else None,
        tags=tags,
        paths=paths,
        when=when,
        workspace=workspace,
        is_global=is_global,
        checks=checks,
        drop_checks=drop_checks,
    )
    output.report(note, lambda: outcome(note, "Updated"))


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@reports
def retract(ids: tuple[str, ...]) -> None:
    """Take notes back, or reject ones that wait."""
    notes = open_memory().retract_all(*ids)

    def as_text() -> None:
        for note in notes:
            outcome(note, "Retracted")

    output.report(notes if ids[1:] else notes[0], as_text)


@click.command()
@click.argument("id")
@click.option("--all", "together", is_flag=True, help="Also every note that was removed together with it.")
@reports
def restore(id: str, together: bool) -> None:
    """Bring a retracted or removed note back."""
    if together:
        notes = open_memory().restore_all(id)
        output.report(notes, lambda: note_table(notes, "Nothing was restored."))
        return
    note = open_memory().restore(id)
    output.report(note, lambda: outcome(note, "Restored"))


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
