"""retain, supersede, edit, retract and restore."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from stilltrue.cli import output
from stilltrue.cli.note_views import note_table, outcome, scope_label
from stilltrue.cli.options import (
    TextCommand,
    caller,
    exclusive,
    global_option,
    paths_option,
    reports,
    tags_option,
    when_option,
    workspace_option,
)
from stilltrue.config.caller import is_agent
from stilltrue.errors import StilltrueError
from stilltrue.memory.notes import NoteCases
from stilltrue.note import Note

_check_option = click.option(
    "--check",
    "checks",
    metavar="SPEC",
    multiple=True,
    help="A check, such as 'file path=Makefile'. Repeatable.",
)
_quote_option = click.option(
    "--quote",
    metavar="WORDS",
    default="",
    help="For an agent: the person's own words that the note rests on.",
)


def _read_text(context: click.Context, argument: click.Parameter, text: str) -> str:
    return sys.stdin.read().replace("\r\n", "\n").strip() if text == "-" else text


@contextmanager
def _naming_the_tool(tool: str) -> Iterator[None]:
    """A harness's sandbox keeps the agent's shell from the store, and not its MCP servers."""
    try:
        yield
    except StilltrueError as error:
        if error.code != "io" or not is_agent():
            raise
        cause = error.detail.removesuffix(" Put that right and try again.")
        detail = f"{cause} If this shell is sandboxed, use stilltrue's MCP tool `{tool}`."
        raise StilltrueError("io", detail) from error


def _report_saved(note: Note, done: str, quote: str) -> None:
    output.report(note)
    if quote and note.ticket and note.status == "proposed":
        from stilltrue.memory.confirmation import after_saving

        output.say(f"Note {note.id} ({scope_label(note)}). {after_saving(note, quote)}")
    else:
        outcome(note, done)
    if note.ticket:
        output.say(f"  ticket: {note.ticket}")


@click.command(cls=TextCommand)
@click.argument("text", callback=_read_text)
@_quote_option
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
@_naming_the_tool("retain")
def retain(
    text: str,
    quote: str,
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
    """Store a note. With `-` as TEXT, it is read from standard input."""
    note = NoteCases(caller(workspace)).retain(
        text,
        tags=tags or (),
        paths=paths or (),
        when=when or (),
        checks=checks,
        pin=pin,
        is_global=is_global,
        source_session=source_session,
        source_rowid=source_rowid,
        quote=quote,
    )
    _report_saved(note, "Saved", quote)


@click.command(cls=TextCommand)
@click.argument("id")
@click.argument("text", callback=_read_text)
@_quote_option
@paths_option
@click.option("--if-revision", metavar="R", help="Fail if the note is no longer at this revision.")
@reports
@_naming_the_tool("supersede")
def supersede(id: str, text: str, quote: str, paths: list[str] | None, if_revision: str | None) -> None:
    """Give a note a new text, and keep the old one in its history. With `-` as TEXT, it is read from standard input."""
    note = NoteCases(caller()).supersede(id, text, if_revision=if_revision, paths=paths, quote=quote)
    _report_saved(note, "Updated", quote)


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
    if tags is paths is when is None and not any((pin, unpin, workspace, is_global, checks, drop_checks)):
        raise click.UsageError("Say what to change.")
    note = NoteCases(caller()).edit(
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
    output.report(note)
    outcome(note, "Updated")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@reports
def retract(ids: tuple[str, ...]) -> None:
    """Take notes back, or reject ones that wait."""
    notes = NoteCases(caller()).retract_all(*ids)
    output.report(notes if ids[1:] else notes[0])
    for note in notes:
        outcome(note, "Retracted")


@click.command()
@click.argument("id")
@click.option("--all", "together", is_flag=True, help="Also every note that was removed together with it.")
@reports
def restore(id: str, together: bool) -> None:
    """Bring a retracted or removed note back."""
    if together:
        notes = NoteCases(caller()).restore_all(id)
        output.report(notes)
        note_table(notes, "Nothing was restored.")
        return
    note = NoteCases(caller()).restore(id)
    output.report(note)
    outcome(note, "Restored")
