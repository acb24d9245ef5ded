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


def report_notes(notes: Sequence[Note], empty: str) -> None:
    """The whole result of a command, as JSON or as a table."""
    output.report(notes)
    note_table(notes, empty)


def note_table(notes: Sequence[Note], empty: str = "") -> None:
    output.table(("ID", "STATE", "SCOPE", "NOTE"), map(_row, notes), empty)


def _row(note: Note) -> tuple[str, ...]:
    """With the note's verdict if it was checked, else with its status."""
    state = output.mark(note.label) if note.verdict and note.status == "active" else note.status
    return note.id, state, scope_label(note), ("(pinned) " if note.pinned else "") + summary(note)


def facts(note: Note) -> dict[str, str]:
    """What a note has besides its text, by label."""
    found = {
        "id": note.id,
        "status": note.status + (", pinned" if note.pinned else ""),
        "verdict": output.mark(note.label),
        "unchecked": ", ".join(note.unchecked),
        "origin": note.origin,
        "workspace": note.workspace or "global",
        "added": note.added,
        "updated": note.updated,
        **{name: ", ".join(getattr(note, name)) for name in ("reasons", "tags", "paths", "when", "sources")},
        "supersedes": note.supersedes,
        "conflicts": ", ".join(note.conflicts_with),
        "file": note.file,
        "revision": note.revision,
    }
    for number, check in enumerate(note.checks, 1):
        found[f"check {number}"] = f"{check.kind}, {check.result}: {check.detail}"
    return {label: value for label, value in found.items() if value}


def note_details(note: Note) -> str:
    lines = [f"{label:<11}{value}" for label, value in facts(note).items()]
    lines += [f"{'source':<11}{each['result']}: {each['source']}" for each in note.provenance or ()]
    return "\n".join([summary(note), "", *lines])


def report_outcome(note: Note, done: str) -> None:
    output.report(note)
    outcome(note, done)


def outcome(note: Note, done: str) -> None:
    """What became of a write, and what the person can do next."""
    if note.status == "proposed":
        why = "This is an agent's shell, so it" if note.origin == "agent" else "It"
        output.say(f"Proposed as {note.id} ({scope_label(note)}). {why} waits for the person.")
        output.say(f"To accept it, in a terminal of your own: stilltrue approve {note.id}")
    elif note.status == "quarantined":
        output.say(f"Quarantined as {note.id} ({', '.join(note.reasons)}). No agent will see it.", "yellow")
        release = f"stilltrue quarantine --release {note.id}"
        output.say(f"To decide: stilltrue review. If it is harmless: {release}")
    elif note.status == "retracted" and done != "Retracted":
        output.say(f"Not stored: this text was retracted as {note.id}. Only the person can bring it back.")
    else:
        output.say(f"{done} {note.id} ({scope_label(note)}).")
        for check in note.checks:
            colour = "yellow" if check.result == "failed" else None
            output.say(f"  check {check.result}: {check.detail}", colour)
        if note.checks and note.unchecked:
            output.say(f"  not checked: {', '.join(note.unchecked)}")
    for spec in note.dropped:
        output.say(f"  check dropped: {spec}")
    if rivals := ", ".join(note.conflicts_with):
        output.say(f"It disagrees with {rivals}. To settle that: stilltrue review", "yellow")
