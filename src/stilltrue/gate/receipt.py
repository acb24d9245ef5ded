"""What some writes did to each note, and taking that back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.note import CUE_FIELDS, Note, from_record, to_record
from stilltrue.store.private import Private

if TYPE_CHECKING:
    from stilltrue.gate.gate import Gate
    from stilltrue.transfer.mends import Mend


class NoteChange(NamedTuple):
    """None stands for a note that was not in the store."""

    before: Note | None
    after: Note | None


class Receipt:
    """`changes` are by note id. `lines` are corrections to agent files, which the caller writes back."""

    def __init__(self, changes: Mapping[str, NoteChange] | None = None) -> None:
        self.changes = dict(changes or {})
        self.lines: list[Mend] = []

    @property
    def can_undo(self) -> bool:
        """Not if a flagged text was erased, or a withheld line was settled in the person's own file."""
        return bool(self.changes or self.lines) and not any(
            (before and before.status != "active" and before.file) or (after and not after.text)
            for before, after in self.changes.values()
        )

    def record(self, before: Mapping[str, Note | None], after: Mapping[str, Note | None]) -> None:
        for note_id, note in before.items():
            first = self.changes.pop(note_id, NoteChange(note, None)).before
            if first != after[note_id]:
                self.changes[note_id] = NoteChange(first, after[note_id])

    def undoable_part(self) -> Receipt:
        return Receipt({id: change for id, change in self.changes.items() if Receipt({id: change}).can_undo})

    def changed_since(self, gate: Gate) -> list[str]:
        """The ids of the notes that are not as these writes left them."""
        return [
            note_id
            for note_id, change in self.changes.items()
            if not _is_as_left(gate.current(note_id), change)
        ]

    def revert(self, gate: Gate, reason: str = "") -> list[Note]:
        """Take back what later writes have left of each change, and return the notes that this changes.

        `reason` goes into the tombstones of the notes that the writes had added.
        """
        reverted = []
        for note_id, change in self.changes.items():
            now = gate.current(note_id)
            if _is_overruled(change, now):
                continue
            before, after = change
            if before and after and now and before.status == after.status:
                before = _without_change(now, before, after)
            if note := gate.revert(before, now, reason):
                reverted.append(note)
        return reverted

    def save(self, private: Private, name: str) -> None:
        """Replace the receipt of this name. Rows are keyed by note id, which is how a purge finds them."""
        rows = {
            # A new note may be quarantined, and its text must not outlive a rejection.
            note_id: [note and to_record(note) for note in (before, after if before else _identity(after))]
            for note_id, (before, after) in self.changes.items()
        }
        with private.transaction():
            private.delete(_kind(name), private.all(_kind(name)))
            private.put(_kind(name), rows)

    @classmethod
    def load(cls, private: Private, name: str) -> Receipt:
        rows = private.all(_kind(name))
        return cls(
            {
                note_id: NoteChange(*(each and from_record(each) for each in row))
                for note_id, row in rows.items()
            }
        )


def _is_as_left(now: Note | None, change: NoteChange) -> bool:
    before, after = change
    if not (now and after):
        return now == after
    # Paths and cues are no part of a revision, and count only if the write set them.
    cues = [name for name in CUE_FIELDS if before and getattr(before, name) != getattr(after, name)]
    return all(getattr(now, name) == getattr(after, name) for name in ("status", "revision", *cues))


def _is_overruled(change: NoteChange, now: Note | None) -> bool:
    """Whether a later decision on the note makes it wrong to go back."""
    before, after = change
    if not (now and after):
        return now != after
    if not before:
        return now.origin != after.origin  # Whoever rewords or repeats a note becomes its origin.
    if (now.status, now.reasons) != (after.status, after.reasons):
        return True
    return before.text != after.text != now.text


def _without_change(now: Note, before: Note, after: Note) -> Note:
    """A field that was set again since keeps its later value."""
    unchanged = (name for name in Note._fields if getattr(now, name) == getattr(after, name))
    return now.but(**{name: getattr(before, name) for name in unchanged})


def _kind(name: str) -> str:
    return f"receipt:{name}"


def _identity(note: Note | None) -> Note | None:
    return note and Note(id=note.id, text="", origin=note.origin)
