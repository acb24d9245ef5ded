"""Telling the person, at the next session start, of notes that came or went without their own command."""

from collections.abc import Sequence

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.note import Note

_WAYS = {"external": "from an import, a sync or a hand edit", "agent": "from an agent"}
_GONE = {
    "removed": "removed from the memory repo's files, here or on another machine",
    "retracted": "retracted on another machine",
    "quarantined": "quarantined on another machine",
    "dream": "retired or merged by another machine's dream",
    "agent": "retracted by an agent",
    "shared": "merged into the project's agent files, which now stand in for the memory",
}
_QUOTED, _NAMED = 3, 12


def announce(private: str, origin: str, notes: Sequence[Note]) -> None:
    if notes:
        count = counted(len(notes), "new note")
        first = f'{notes[0].id} "{notices.excerpt(notes[0].text)}"' + (" and others" if notes[1:] else "")
        notices.post(private, f"stilltrue: {count} {_WAYS[origin]}: {first}", at_start=True)


def announce_gone(private: str, kind: str, notes: Sequence[Note]) -> None:
    if not notes:
        return
    message = f"stilltrue: {_count(notes)} {_GONE[kind]}: {_listed(notes, quoted=kind != 'quarantined')}."
    if kind != "quarantined":
        together = " --all" if notes[1:] and kind not in ("agent", "shared") else ""
        message += f" To undo: `stilltrue restore{together} {notes[0].id}`."
    notices.post(private, message, important=True)


def announce_returned(private: str, notes: Sequence[Note]) -> None:
    """An editor that saves an old buffer brings back the lines that went since it was opened."""
    if notes:
        message = (
            f"stilltrue: {_count(notes)} forgotten or withdrawn, and made active again by a hand edit or a sync:"
            f" {_listed(notes)}. If that was not meant: `stilltrue retract {notes[0].id}`."
        )
        notices.post(private, message, important=True)


def announce_reworded(private: str, notes: Sequence[Note]) -> None:
    if notes:
        message = f"stilltrue: {_count(notes)} reworded by hand, from {_listed(notes)}."
        notices.post(private, f"{message} See `stilltrue history {notes[0].id}`.", important=True)


def announce_moved(private: str, moves: Sequence[tuple[Note, Note]]) -> None:
    """One slip in a file's front matter takes all its notes from their project."""
    by_way: dict[tuple[str, str], list[Note]] = {}
    for old, now in moves:
        if now.status == "active":
            by_way.setdefault((old.scope, now.scope), []).append(now)
    for way, notes in by_way.items():
        origin, target = (notices.excerpt(scope) or "the global notes" for scope in way)
        message = (
            f"stilltrue: {_count(notes)} moved from {origin} to {target}, by hand or on another machine:"
            f" {_listed(notes)}. If that was not meant, correct the `workspace` line of"
            f" {notices.excerpt(notes[0].file)}, or run `stilltrue edit {notes[0].id} --workspace PATH`."
        )
        notices.post(private, message, important=True)


def _count(notes: Sequence[Note]) -> str:
    return counted(len(notes), "note was", "notes were")


def _listed(notes: Sequence[Note], *, quoted: bool = True) -> str:
    names = [
        f'{note.id} "{notices.excerpt(note.text)}"' if quoted and number < _QUOTED else note.id
        for number, note in enumerate(notes[:_NAMED])
    ]
    return ", ".join(names) + (f" and {len(notes) - _NAMED} more" if notes[_NAMED:] else "")


def announce_withheld(private: str, notes: Sequence[Note]) -> None:
    if notes:
        places = ", ".join(f"{note.file}:{note.line}" for note in notes[:3]) + (
            " and more" if notes[3:] else ""
        )
        notices.post(
            private, f"stilltrue: withheld an edit at {places}. Run `stilltrue review`.", at_start=True
        )


def announce_broken(private: str, path: str, problem: str) -> None:
    message = f"stilltrue: {path} has notes that are not read: {problem}. See `stilltrue doctor`."
    notices.post(private, message, important=True)
