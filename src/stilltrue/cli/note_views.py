"""Notes as a person reads them in a terminal."""

from collections.abc import Sequence

from stilltrue.cli import output
from stilltrue.config.workspace import name_of
from stilltrue.note import Note


def scope_label(note: Note) -> str:
    return name_of(note.scope) or "global"


def summary(note: Note) -> str:
    """A note's text, or why there is none to show."""
    if note.status == "quarantined":
        place = f" at {note.file}:{note.line}" if note.file else ""
        return f"(withheld{place}: {', '.join(note.reasons)})"
    if note.action:
        return f"({note.action} {note.supersedes}?) {note.text}"
    return note.text or "(erased)"


def note_table(notes: Sequence[Note], empty: str) -> None:
    """One row a note: with its verdict if it was checked, else with its status."""
    if not notes:
        output.say(empty)
        return
    rows = [
        (
            note.id,
            output.mark(note.label) if note.verdict and note.status == "active" else note.status,
            scope_label(note),
            ("(pinned) " if note.pinned else "") + summary(note),
        )
        for note in notes
    ]
    output.table(("ID", "STATE", "SCOPE", "NOTE"), rows)


def report_notes(notes: Sequence[Note], empty: str) -> None:
    """The whole result of a command, as JSON or as a table."""
    output.report(notes)
    note_table(notes, empty)


def note_details(note: Note) -> None:
    output.say(summary(note))
    output.say()
    facts = {
        "id": note.id,
        "status": note.status + (", pinned" if note.pinned else ""),
        "verdict": output.mark(note.label),
        "unchecked": ", ".join(note.unchecked),
        "origin": note.origin,
        "workspace": note.workspace or "global",
        "added": note.added,
        "updated": note.updated,
        "tags": ", ".join(note.tags),
        "paths": ", ".join(note.paths),
        "when": ", ".join(note.when),
        "sources": ", ".join(note.sources),
        "supersedes": note.supersedes,
        "conflicts": ", ".join(note.conflicts_with),
        "file": note.file,
        "revision": note.revision,
    }
    for name, value in facts.items():
        if value:
            output.say(f"{name:<11}{value}")
    for number, check in enumerate(note.checks, 1):
        output.say(f"{f'check {number}':<11}{check.kind}, {check.result}: {check.detail}")


def outcome(note: Note, done: str) -> None:
    """What became of a write, and what the person can do next."""
    if note.status == "proposed":
        why = (
            "This is an agent's shell, so the write waits for the person."
            if note.origin == "agent"
            else "The write waits for review."
        )
        output.say(
            f"Proposed as {note.id} ({scope_label(note)}). {why}"
            f" To accept it, in a terminal of your own: stilltrue approve {note.id}"
        )
    elif note.status == "quarantined":
        output.say(f"Quarantined as {note.id} ({', '.join(note.reasons)}). No agent will see it.", "yellow")
        output.say(
            f"To decide on it: stilltrue review. If it is harmless: stilltrue quarantine --release {note.id}"
        )
    elif note.status == "retracted" and done != "Retracted":
        output.say(
            f"Not stored: this text was retracted as {note.id}, and only the person can bring it back."
        )
    else:
        output.say(f"{done} {note.id} ({scope_label(note)}).")
        for check in note.checks:
            output.say(
                f"  check {check.result}: {check.detail}", "yellow" if check.result == "failed" else None
            )
        if note.checks and note.unchecked:
            output.say(f"  not checked: {', '.join(note.unchecked)}")
    for check_text in note.dropped:
        output.say(f"  check dropped: {check_text}")
    if note.conflicts_with:
        output.say(
            f"It disagrees with {', '.join(note.conflicts_with)}. To settle that: stilltrue review", "yellow"
        )
