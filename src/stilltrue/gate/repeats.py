"""What is already known of a text: the note that has it, or the record that it was taken back."""

from collections.abc import Sequence
from functools import cache, cached_property

from stilltrue.note import Note, text_hash
from stilltrue.store.change import Changeset
from stilltrue.store.records import REMOVED, Tombstone
from stilltrue.store.store import Store


class Repeats:
    """The store, seen together with the writes of one gate, which are not in it yet."""

    def __init__(self, store: Store, change: Changeset) -> None:
        self._store = store
        self._change = change
        self._stored = cache(store.index.notes_with_hash)

    def with_text(self, hashed: str, scopes: Sequence[str]) -> Note | None:
        """The note with the same text: an active one if there is one."""
        for scope in scopes:
            written = self._change.latest.get(self._change.ids_by_text.get((scope, hashed), ""))
            if written and text_hash(written.text) == hashed:
                return written
        found = self._indexed(hashed, scopes)
        if not found and hashed in self._private_hashes:
            private_notes = self._store.private.notes_with_hash(hashed)
            found = self._with_pending_writes(
                [note for note in private_notes if note.scope in scopes], hashed
            )
        return min(found, key=lambda note: (note.status == "retracted", bool(note.supersedes)), default=None)

    def active_duplicate(self, note: Note) -> Note | None:
        """Another note of the same scope that already says this."""
        hashed = text_hash(note.text)
        found = filter(None, (self.with_text(hashed, (note.scope,)), *self._indexed(hashed, (note.scope,))))
        return next((each for each in found if each.status == "active" and each.id != note.id), None)

    def tombstones(self, hashed: str, scopes: Sequence[str]) -> list[Tombstone]:
        return [
            tombstone
            for tombstone in self._change.tombstones(hashed)
            if (tombstone.workspace or "") in scopes and tombstone.reason != REMOVED
        ]

    def withdrawn(self, note: Note) -> Note | None:
        """Another note with this text that was rejected, retracted or quarantined, wherever this one would be read."""
        hashed, scopes = text_hash(note.text), (note.scope, *self._store.settings.scopes)
        existing = self.with_text(hashed, scopes)
        if existing and existing.status in ("active", "proposed"):
            return None
        if existing and note.id not in (existing.id, existing.supersedes):
            return existing
        tombstones = [tombstone for tombstone in self.tombstones(hashed, scopes) if tombstone.id != note.id]
        return as_retracted(note, tombstones[-1]) if tombstones else None

    def changes_to(self, note: Note) -> list[Note]:
        """The requests and edits that were filed for a note and leave its text as it is."""
        hashes = [action + text_hash(note.text) for action in ("", "retract:", "quarantine:")]
        if self._private_hashes.isdisjoint(hashes):
            return []
        private_notes = self._store.private.notes_with_hash(*hashes)
        return [each for each in private_notes if each.supersedes == note.id]

    @cached_property
    def _private_hashes(self) -> set[str]:
        return set(self._store.private.text_hashes().values())

    def _indexed(self, hashed: str, scopes: Sequence[str]) -> list[Note]:
        return self._with_pending_writes(
            [note for note in self._stored(hashed) if note.scope in scopes], hashed
        )

    def _with_pending_writes(self, stored: Sequence[Note], hashed: str) -> list[Note]:
        found = [self._change.latest.get(note.id, note) for note in stored if not note.action]
        return [note for note in found if not note.text or text_hash(note.text) == hashed]


def as_retracted(note: Note, tombstone: Tombstone) -> Note:
    """The answer to a write of which only a tombstone is left."""
    return note.but(id=tombstone.id, status="retracted", reasons=(tombstone.reason,))
