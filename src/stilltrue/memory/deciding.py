"""The review queue, and one way to decide on any item in it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from stilltrue.errors import StilltrueError
from stilltrue.gate.decisions import KEYS
from stilltrue.memory.reviewing import Reviewing
from stilltrue.memory.writing import Writing
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.store.store import Store


class Item(NamedTuple):
    """One thing to decide. Secrets in it are masked, and no check has been run.

    `kind` is a key of `gate.decisions.KEYS`. `other` is the older note of a conflict, or the note that a
    proposal would change. `revision` is that of `note` as stored, which masking would hide.
    """

    kind: str
    note: Note
    other: Note | None
    revision: str

    @property
    def choices(self) -> dict[str, str]:
        """Each choice by its key."""
        return KEYS[self.kind]

    @property
    def effects(self) -> list[str]:
        """What approval would do to `other`, apart from rewording it."""
        from stilltrue.gate.merging import effects

        return (
            effects(self.note, self.other) if self.other and self.kind in ("proposed", "quarantined") else []
        )

    def to_json(self) -> dict[str, object]:
        other = self.other.to_json() if self.other else None
        return {"kind": self.kind, "note": self.note.to_json(), "other": other}


class Deciding(Writing, Reviewing):
    def queue(self, *, all_workspaces: bool = False) -> list[Item]:
        """What waits for the person: proposals, then quarantined notes, then conflicts."""
        self._person_only("Reviewing notes")
        scopes = None if all_workspaces else self._settings.scopes
        with self._reading() as store:
            held = [*store.notes("proposed", scopes), *store.notes("quarantined", scopes)]
            items = [_held_item(store, note) for note in held]
        pairs = self.conflicts(all_workspaces=all_workspaces)
        return items + [Item("conflict", newer, older, newer.revision) for newer, older in pairs]

    def decide(
        self,
        id: str,
        choice: str,
        *,
        other: str | None = None,
        text: str | None = None,
        if_revision: str | None = None,
    ) -> Note:
        """Apply one of an item's `choices`, and return the note that it took effect on.

        A conflict is its newer note's `id` and the older as `other`. "edit" approves the note with a new
        `text`, unless the screen flags that. With `if_revision`, a note that changed since is left alone.
        """
        self._person_only("Reviewing notes")
        with self._reading() as store:
            note = self._at_revision(store.find(id), if_revision)
            older = store.find(other) if other and choice in KEYS["conflict"].values() else None
        if older and older.id in note.conflicts_with and note.status == "active":
            if choice == "both":
                return self.keep_both(note.id, older.id)
            return self._keep(note, older) if choice == "newer" else self._keep(older, note)
        if older or note.status not in ("proposed", "quarantined"):
            raise StilltrueError("wrong-status", f"Note {note.id} has been settled already. Nothing changed.")
        allowed = KEYS[_kind(note)].values()
        if choice not in allowed:
            raise StilltrueError("usage", f"For note {note.id}, choose one of: {', '.join(allowed)}.")
        if choice == "reject":
            return self.retract(note.id)
        if choice == "edit":
            note = self._reword(note, text or "")
            if note.status == "quarantined":
                return note
        return self._accept(note, pin=choice == "pin")

    def quote_source(self, id: str) -> str | None:
        """The words that a note was learnt from, with secrets masked, if its transcript is still there."""
        from stilltrue.learn import provenance

        self._person_only("Reading a transcript")
        with self._reading() as store:
            note = store.find(id)
        return provenance.quote(self._settings, note)

    def _reword(self, note: Note, text: str) -> Note:
        from stilltrue.gate.screen import MASK

        if MASK in text:
            raise StilltrueError(
                "bad-text", f"The text still has {MASK} in it. Say where the secret is kept."
            )
        return self.supersede(note.id, text, if_revision=note.revision)

    def _accept(self, shown: Note, *, pin: bool) -> Note:
        with self._writing("Approve") as gate:
            note = self._at_revision(gate.store.find(shown.id), shown.revision)
            if note.status == shown.status:
                note = gate.accept(note)
            if pin and note.status == "active":
                note = gate.amend(note, note.but(pinned=True), "user")
            gate.message = f"{'Release' if shown.status == 'quarantined' else 'Approve'} {note.id}"
        return self._stored(note)

    def _keep(self, kept: Note, dropped: Note) -> Note:
        with self._writing(f"Keep {kept.id} and retract {dropped.id}") as gate:
            gate.withdraw(gate.store.find(dropped.id), "user", reason="conflict", successor=kept.id)
        return self._stored(kept)


def _kind(note: Note) -> str:
    return (
        "withheld" if note.file else "request" if note.action and note.status == "proposed" else note.status
    )


def _held_item(store: Store, note: Note) -> Item:
    from stilltrue.gate.fields import masked

    target = store.index.note(note.supersedes) if note.supersedes else None
    note = note.but(conflicts_with=tuple(filter(store.index.file_of, note.conflicts_with)))
    return Item(_kind(note), masked(note) if note.status == "quarantined" else note, target, note.revision)
