"""Telling the person, at the next session start, of notes that came or went without their own command."""

from collections.abc import Sequence

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.note import Note
from stilltrue.store.store import Store

_WAYS = {"external": "from an import, a sync or a hand edit", "agent": "from an agent"}
_UNDO = ": {notes}. To undo: `stilltrue restore {id}`."
_UNDO_ALL = ": {notes}. To undo: `stilltrue restore{all} {id}`."
# What follows "2 notes were". `id` and `file` are the first note's.
_EVENTS = {
    "removed": "removed from the memory repo's files, here or on another machine" + _UNDO_ALL,
    "retracted": "retracted on another machine" + _UNDO_ALL,
    "dream": "retired or merged by another machine's dream" + _UNDO_ALL,
    "quarantined": "quarantined on another machine: {notes}.",
    "agent": "retracted by an agent" + _UNDO,
    "shared": "merged into the project's agent files, which now stand in for the memory" + _UNDO,
    "returned": "forgotten or withdrawn, and made active again by a hand edit or a sync: {notes}."
    " If that was not meant: `stilltrue retract {id}`.",
    "reworded": "reworded by hand, from {notes}. See `stilltrue history {id}`.",
    "moved": "moved {way}, by hand or on another machine: {notes}. If that was not meant, correct the"
    " `workspace` line of {file}, or run `stilltrue edit {id} --workspace PATH`.",
}
_QUOTED, _NAMED = 3, 12


def announce_new(store: Store, origin: str, notes: Sequence[Note]) -> None:
    if notes:
        first = _quoted(notes[0]) + (" and others" if notes[1:] else "")
        message = f"stilltrue: {counted(len(notes), 'new note')} {_WAYS[origin]}: {first}"
        notices.post(store.settings.private, message, notices.START)


def announce(store: Store, event: str, notes: Sequence[Note], way: str = "") -> None:
    if not notes:
        return
    quoted = 0 if event == "quarantined" else _QUOTED
    names = [*map(_quoted, notes[:quoted]), *(note.id for note in notes[quoted:_NAMED])]
    listed = ", ".join(names) + (f" and {len(notes) - _NAMED} more" if notes[_NAMED:] else "")
    first, option = notes[0], " --all" if notes[1:] else ""
    what = _EVENTS[event].format(
        notes=listed, id=first.id, file=notices.excerpt(first.file), all=option, way=way
    )
    warn(store, f"{counted(len(notes), 'note was', 'notes were')} {what}")


def announce_withheld(store: Store, notes: Sequence[Note]) -> None:
    if notes:
        places = ", ".join(f"{note.file}:{note.line}" for note in notes[:3])
        message = f"stilltrue: withheld an edit at {places}{' and more' if notes[3:] else ''}. Run `stilltrue review`."
        notices.post(store.settings.private, message, notices.START)


def warn(store: Store, message: str) -> None:
    notices.post(store.settings.private, notices.excerpt(f"stilltrue: {message}", 2000), notices.IMPORTANT)


def _quoted(note: Note) -> str:
    return f'{note.id} "{notices.excerpt(note.text)}"'
