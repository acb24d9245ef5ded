"""retain, supersede, edit, retract and restore."""

import sys
from typing import Any

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import outcome, report_notes, report_outcome, scope_label
from stilltrue.cli.options import Command, caller, exclusive, without_unset
from stilltrue.memory.notes import NoteCases
from stilltrue.note import Note

_check_option = click.option(
    "--check", "checks", metavar="SPEC", multiple=True, help="Such as 'file path=Makefile'. Repeatable."
)
_quote_option = click.option(
    "--quote", metavar="WORDS", default="", help="For an agent: the person's own words that it rests on."
)


def _read_text(context: click.Context, argument: click.Parameter, text: str) -> str:
    return sys.stdin.read().replace("\r\n", "\n").strip() if text == "-" else text


def _report_saved(note: Note, done: str, quote: str) -> None:
    if quote and note.ticket and note.status == "proposed":
        from stilltrue.memory.confirmation import after_saving

        output.report(note, f"Note {note.id} ({scope_label(note)}). {after_saving(note, quote)}")
    else:
        report_outcome(note, done)
    if note.ticket:
        output.say(f"  ticket: {note.ticket}")


@click.command(cls=Command)
@click.argument("text", callback=_read_text)
@_quote_option
@options.tags
@options.paths
@options.when
@options.workspace
@options.is_global
@click.option("--pin", is_flag=True, help="Give it to every session at its start.")
@_check_option
@click.option("--source-session", metavar="ID", help="The session in which it was said.")
@click.option("--source-rowid", metavar="N", type=int, help="The message's row in that session.")
def retain(text: str, workspace: str | None, **flags: Any) -> None:
    """Store a note. With `-` as TEXT, it is read from standard input."""
    note = NoteCases(caller(workspace)).retain(text, **without_unset(flags))
    _report_saved(note, "Saved", flags["quote"])


@click.command(cls=Command)
@click.argument("id")
@click.argument("text", callback=_read_text)
@_quote_option
@options.paths
@click.option("--if-revision", metavar="R", help="Fail if the note is no longer at this revision.")
def supersede(id: str, text: str, **flags: Any) -> None:
    """Give a note a new text, and keep the old one in its history. With `-` as TEXT, it is read from standard input."""
    _report_saved(NoteCases(caller()).supersede(id, text, **flags), "Updated", flags["quote"])


@click.command(cls=Command)
@click.argument("id")
@click.option("--pin", is_flag=True, help="Give it to every session at its start.")
@click.option("--unpin", is_flag=True, help="Give it only to the prompts that it fits.")
@options.tags
@options.paths
@options.when
@click.option("--workspace", metavar="PATH", help="Move it to this project.")
@options.is_global
@_check_option
@click.option("--drop-check", "drop_checks", metavar="N", type=int, multiple=True, help="Remove check N.")
def edit(id: str, pin: bool, unpin: bool, **changes: Any) -> None:
    """Change a note's pin, tags, paths, cue words, scope or checks."""
    exclusive({"--pin": pin, "--unpin": unpin})
    if not (pin or unpin or any(changes.values()) or [] in changes.values()):
        raise click.UsageError("Say what to change.")
    note = NoteCases(caller()).edit(id, pin=pin if pin or unpin else None, **changes)
    report_outcome(note, "Updated")


@click.command(cls=Command)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def retract(ids: tuple[str, ...]) -> None:
    """Take notes back, or reject ones that wait."""
    notes = NoteCases(caller()).retract_all(*ids)
    output.report(notes if ids[1:] else notes[0])
    for note in notes:
        outcome(note, "Retracted")


@click.command(cls=Command)
@click.argument("id")
@click.option("--all", "together", is_flag=True, help="Also every note that was removed together with it.")
def restore(id: str, together: bool) -> None:
    """Bring a retracted or removed note back."""
    memory = NoteCases(caller())
    if together:
        report_notes(memory.restore_all(id), "Nothing was restored.")
    else:
        report_outcome(memory.restore(id), "Restored")
