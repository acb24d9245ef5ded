"""The review queue, and the person's decisions on what waits: proposals, quarantine and conflicts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from stilltrue.base.days import written
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.policy import UPKEEP
from stilltrue.gate.proposals import changes, effects
from stilltrue.gate.removals import REWORDED
from stilltrue.memory.agent_writes import refuse_private
from stilltrue.memory.context import Context
from stilltrue.memory.notes import NoteCases, reworded
from stilltrue.note import Note, digest
from stilltrue.screen import MASK, screen
from stilltrue.store.conflicts import SETTLED
from stilltrue.store.fields import masked, redacted
from stilltrue.store.private import SHOWN
from stilltrue.store.store import Store

# Release has a key of its own, so that holding down "approve" never lets a flagged text through.
KEYS: dict[str, dict[str, str]] = {
    "proposed": {"a": "approve", "e": "edit", "r": "reject", "p": "pin"},
    # An agent's request to retract or quarantine a note.
    "request": {"a": "approve", "r": "reject"},
    "quarantined": {"l": "release", "e": "edit", "r": "reject"},
    # A flagged line in one of the person's own files. It is edited there.
    "withheld": {"l": "release", "r": "reject"},
    "conflict": {"n": "newer", "o": "older", "b": "both"},
}
# What each choice has done.
DONE = {
    "approve": "Approved",
    "edit": "Edited and approved",
    "reject": "Rejected",
    "pin": "Approved and pinned",
    "release": "Released",
    "newer": "Kept the newer note",
    "older": "Kept the older note",
    "both": "Kept both notes",
}


class Conflict(NamedTuple):
    newer: Note
    older: Note

    def to_json(self) -> dict[str, object]:
        return {"newer": self.newer.to_json(), "older": self.older.to_json()}


class Item(NamedTuple):
    """One thing to decide. Secrets in it are masked, and no check has been run.

    `kind` is a key of `KEYS`. `other` is the older note of a conflict, or the note that a proposal would
    change. `revision` stands for both as they are stored, and is what `decide` takes as `if_revision`.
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
    def text(self) -> str:
        """What is being decided on. A request, or a change that keeps the wording, is about `other` as it now reads."""
        rewords = self.kind == "conflict" or (not self.note.action and changes(self.note, "text"))
        return self.other.text if self.other and not rewords else self.note.text

    @property
    def title(self) -> str:
        return {
            "proposed": "Proposed change" if self.other else "Proposed note",
            "request": f"Request to {self.note.action} this note",
            "quarantined": "Quarantined",
            "withheld": f"Withheld line at {self.note.file}:{self.note.line}",
            "conflict": "Two notes disagree",
        }[self.kind]

    @property
    def is_dated(self) -> bool:
        """False for a conflict in which nothing tells which note is the newer."""
        return bool(self.other and written(self.note) and written(self.other))

    @property
    def effects(self) -> list[str]:
        """What approval would do to `other`, apart from rewording it."""
        is_change = self.kind in ("proposed", "quarantined")
        return effects(self.note, self.other) if self.other and is_change else []

    def to_json(self) -> dict[str, object]:
        other = self.other.to_json() if self.other else None
        return {"kind": self.kind, "note": self.note.to_json(), "other": other}


class ReviewCases(NoteCases):
    def screen(self, text: str) -> list[str]:
        """Why the gate would quarantine a text; empty if it would not. Nothing is stored."""
        return screen(text)

    def mark_shown(self, notes: Sequence[Note]) -> None:
        """Record that the person has read these proposals, so that `approve` need not show them."""
        shown = {note.id: note.revision for note in notes if note.status == "proposed"}
        if shown and not self._context.agent:
            with self._context.store() as store:
                store.private.put(SHOWN, shown)

    def approve(self, *ids: str, show: Callable[[list[Note], bool], None] | None = None) -> list[Note]:
        """Let proposed notes take effect, all of them or none. A replacement returns the note that it changed.

        `show` is first given those that the person has not read, and whether one was changed unseen. It may raise.
        """
        self._context.person_only("Approving a note")
        with self._context.reading() as store:
            found, shown = [*map(store.find, ids)], store.private.all(SHOWN)
        unread = [note for note in found if note.status == "proposed" and shown.get(note.id) != note.revision]
        if show and unread:
            show(unread, any(note.id in shown for note in unread))
        with self._context.writing("Approve") as gate:
            revisions = {note.id: note.revision for note in found}
            notes = [self._context.at_revision(gate.store.find(id), seen) for id, seen in revisions.items()]
            for note in notes:
                if note.status not in ("proposed", "active"):
                    command = "quarantine --release" if note.status == "quarantined" else "restore"
                    detail = f"Note {note.id} is {note.status}. Run `stilltrue {command} {note.id}`."
                    raise StilltrueError("wrong-status", detail)
            notes = [gate.accept(note) if note.status == "proposed" else note for note in notes]
            gate.store.private.delete(SHOWN, revisions)
            gate.message = f"Approve {', '.join(note.id for note in notes)}"
        return [self._context.stored(note) for note in notes]

    def quarantine(self, id: str, *, reason: str = "") -> Note:
        """Take a note out of use until the person releases it."""
        refuse_private(self._context, [reason])
        with self._context.changing("Quarantine", id) as (gate, note):
            note = gate.withdraw(note, self._context.origin, "quarantine", reason)
        return self._context.stored(note)

    def release(self, id: str) -> Note:
        """Make a quarantined note active, exactly as it is. Any later change is screened again."""
        self._context.person_only("Releasing a note from quarantine")
        with self._context.changing("Release", id) as (gate, note):
            if note.status != "quarantined":
                detail = f"Note {note.id} is {note.status}, not quarantined. See `stilltrue quarantine`."
                raise StilltrueError("wrong-status", detail)
            note = gate.accept(note)
        return self._context.stored(note)

    def inspect(self, id: str) -> Note:
        """A note for the person who reviews it: with its text even if quarantined, and secrets masked."""
        self._context.person_only("Reading a quarantined note")
        [note] = self._context.find(id)
        return masked(note) if note.status == "quarantined" else self._context.checked([note])[0]

    def conflicts(self, *, all_workspaces: bool = False) -> list[Conflict]:
        """The pairs of active notes that disagree."""
        with self._context.reading() as store:
            days = store.private.all(REWORDED)
            notes = [_with_day(note, days.get(note.id)) for note in store.index.notes_in_conflict()]
        earlier: dict[str, Note] = {}
        pairs = []
        for note in sorted(notes, key=written):
            if all_workspaces or note.scope in self._context.settings.scopes:
                pairs += [Conflict(note, earlier[other]) for other in note.conflicts_with if other in earlier]
            earlier[note.id] = note
        return pairs

    def keep_both(self, id: str, other: str) -> Note:
        """Settle a conflict by saying that both notes hold. To keep one, retract the other."""
        return self.decide(id, "both", other=other)

    def queue(self, *, all_workspaces: bool = False) -> list[Item]:
        """What waits for the person: proposals, then quarantined notes, then conflicts."""
        self._context.person_only("Reviewing notes")
        scopes = None if all_workspaces else self._context.settings.scopes
        with self._context.reading() as store:
            waiting = [*store.notes("proposed", scopes), *store.notes("quarantined", scopes)]
            items = [_waiting_item(store, note) for note in waiting]
        pairs = self.conflicts(all_workspaces=all_workspaces)
        return items + [Item("conflict", newer, older, _revision(newer, older)) for newer, older in pairs]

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
        `text`, unless the screen flags that. With the item's `revision` as `if_revision`, nothing is done
        if the note on either side has changed since.
        """
        context = self._context
        context.person_only("Reviewing notes")
        with context.changing(choice.capitalize(), id, if_revision) as (gate, note):
            older = gate.store.find(other) if other and choice in KEYS["conflict"].values() else None
            is_open = older.id in note.conflicts_with and note.status == "active" if older else _waits(note)
            if not is_open:
                detail = f"Note {note.id} has been settled already. Nothing changed."
                raise StilltrueError("wrong-status", detail)
            if not older and choice not in (allowed := KEYS[_kind(note)].values()):
                raise StilltrueError("usage", f"For note {note.id}, choose one of: {', '.join(allowed)}.")
            second = older or _target(gate.store, note)
            if if_revision and if_revision not in (note.revision, _revision(note, second)):
                changed = older.id if older else note.supersedes or note.id
                detail = f"Note {changed} has changed. Read it, then try again."
                raise StilltrueError("stale-revision", detail)
            if older:
                note = _settle_conflict(gate, choice, note, older)
            else:
                note = _settle_waiting(context, gate, choice, note, text or "")
        return redacted(note) if choice == "reject" else context.stored(note)

    def quote_source(self, id: str) -> str | None:
        """The words that a note was learnt from, with secrets masked, if its transcript is still there."""
        from stilltrue.learn import provenance

        self._context.person_only("Reading a transcript")
        return provenance.quote(self._context.settings, self._context.find(id)[0])


def _settle_waiting(context: Context, gate: Gate, choice: str, note: Note, text: str) -> Note:
    if choice == "reject":
        return gate.withdraw(note, "user")
    if choice == "edit":
        if MASK in text:
            raise StilltrueError("bad-text", f"The text still has {MASK}. Say where the secret is kept.")
        note = gate.amend(note, reworded(context, gate, note, text), "user")
        if note.status == "quarantined":
            return note
    note = gate.accept(note)
    if choice == "pin" and note.status == "active":
        note = gate.amend(note, note.but(pinned=True), "user")
    return note


def _settle_conflict(gate: Gate, choice: str, newer: Note, older: Note) -> Note:
    if choice == "both":
        gate.message = f"Keep both {newer.id} and {older.id}"
        extra = tuple(dict.fromkeys([*newer.extra, (SETTLED, older.id)]))
        return gate.amend(newer, newer.but(extra=extra), UPKEEP)
    kept, dropped = (newer, older) if choice == "newer" else (older, newer)
    gate.message = f"Keep {kept.id} and retract {dropped.id}"
    gate.withdraw(dropped, "user", reason="conflict", successor=kept.id)
    return kept


def _with_day(note: Note, reworded_on: object) -> Note:
    is_later = isinstance(reworded_on, str) and reworded_on > written(note)
    return note.but(updated=reworded_on) if is_later else note


def _waits(note: Note) -> bool:
    return note.status in ("proposed", "quarantined")


def _kind(note: Note) -> str:
    if note.file:
        return "withheld"
    return "request" if note.action and note.status == "proposed" else note.status


def _target(store: Store, note: Note) -> Note | None:
    return store.index.note(note.supersedes) if note.supersedes else None


def _revision(note: Note, other: Note | None) -> str:
    """That a change's target is gone is also part of what was shown, as are a waiting note's paths and cues."""
    cues = (note.paths, note.when) if _waits(note) else ()
    return f"{note.revision}.{digest(other and other.revision, *cues)}"


def _waiting_item(store: Store, note: Note) -> Item:
    target = _target(store, note)
    shown = note.but(conflicts_with=tuple(filter(store.index.file_of, note.conflicts_with)))
    shown = masked(shown) if note.status == "quarantined" else shown
    return Item(_kind(note), shown, target, _revision(note, target))
