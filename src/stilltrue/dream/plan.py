"""Deciding what a dream does, and doing it."""

from __future__ import annotations

from collections.abc import Iterable

from stilltrue.base import days
from stilltrue.dream import duplicates, retire, suggestions
from stilltrue.dream.duplicates import Merge, is_protected
from stilltrue.dream.journal import DreamChange, Journal, Step
from stilltrue.dream.retire import STALE_DAYS, Staleness
from stilltrue.dream.usage import Usage
from stilltrue.gate.gate import Gate
from stilltrue.gate.policy import MACHINES, UPKEEP
from stilltrue.gate.removals import REWORDED
from stilltrue.note import Note, text_hash
from stilltrue.store.conflicts import SETTLED, STATED
from stilltrue.store.records import DREAMT
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store

# The person has to read each, so no more than this wait at a time.
_MOST_REQUESTS = 5


def open_to_dreams(store: Store, journal: Journal) -> list[Note]:
    """The active notes, less those with a change that waits for the person, or that the person has decided on."""
    notes = store.index.notes_by_place()
    # What a dream once took away is back only because the person brought it back.
    restored = {(step.id, step.hash) for step in journal.steps("merge", "retire")}
    undone = journal.undone_hashes()
    awaited = {note.supersedes for note in store.private.notes() if note.status != "retracted"}
    paired = {
        one
        for note in notes
        for key, other in note.extra
        if key in (SETTLED, STATED)
        for one in (note.id, other)
    }
    # Undo reads from history, so a file that is not committed cannot be touched.
    committed = store.repo.tree().keys() - store.index.withheld_files()
    return [
        note
        for note in notes
        if note.file in committed
        and not (note.id in awaited or note.id in paired)
        and not (restored and ((hashed := text_hash(note.text)) in undone or (note.id, hashed) in restored))
    ]


class Plan:
    """What a dream would do now. Nothing is written until `carry_out` and `file_requests`."""

    def __init__(self, store: Store, journal: Journal, usage: Usage, staleness: Staleness) -> None:
        self.steps: list[Step] = []
        # The notes of the person's that they are asked to retract, each with the reason.
        self.requests: list[tuple[Note, str]] = []
        self._reworded = store.private.all(REWORDED)
        requests = [
            note for note in store.private.notes() if note.action == "retract" and note.origin == "inferred"
        ]
        self._asked = {note.supersedes for note in requests}
        self._room = _MOST_REQUESTS - sum(note.status == "proposed" for note in requests)
        self._notes = {note.id: note for note in open_to_dreams(store, journal)}
        self._remaining = dict(self._notes)
        self._kept: dict[str, Note] = {}
        headings = store.index.headings()
        history = retire.NoteHistory(store.repo)

        self._retire(retire.expired(self._unprotected(), history))
        # A temporary note expires even if it is in a conflict. Other conflicts are left to the person.
        self._remaining = {note.id: note for note in self._remaining.values() if not note.conflicts_with}
        self._retire(
            (note, f"stale in every checkout for {STALE_DAYS} days")
            for note in self._unprotected()
            if note.specs and staleness.overdue(note, max(usage.last(note.id), days.written(note)))
        )
        for merge in duplicates.merges(self._remaining.values(), headings):
            self._merge(merge, usage)
        self._retire(retire.unused(self._unprotected(), usage, history))
        self._give_copies_ids(store)

    def carry_out(self, gate: Gate) -> None:
        for note in self._kept.values():
            self._notes[note.id] = gate.rewrite(note)
        for step in self.steps:
            if step.action == "retire":
                gate.withdraw(self._notes[step.id], UPKEEP, reason=DREAMT + step.reason)
            elif step.action == "merge":
                gate.fold(self._notes[step.id], self._notes[step.into], DREAMT + step.reason)

    def file_requests(self, gate: Gate) -> list[DreamChange]:
        return [
            change
            for note, reason in self.requests
            for change in suggestions.ask_to_retract(gate, note, reason, f"upkeep:{reason}")
        ]

    def _unprotected(self) -> list[Note]:
        """The notes that may be retired for age or disuse."""
        return [
            note for note in self._remaining.values() if not (is_protected(note) or note.id in self._kept)
        ]

    def _retire(self, found: Iterable[tuple[Note, str]]) -> None:
        """What a person wrote or imported is only ever proposed, and only once."""
        for note, reason in found:
            if note.origin in MACHINES and note.id not in self._reworded:
                self.steps.append(Step.on(note, "retire", reason))
                del self._remaining[note.id]
            elif note.id not in self._asked and len(self.requests) < self._room:
                self.requests.append((note, reason))
                del self._remaining[note.id]

    def _keep(self, note: Note, written: Note) -> None:
        self._kept[note.id] = written
        self.steps.append(Step.on(note, "keep", "stays where another goes"))

    def _give_copies_ids(self, store: Store) -> None:
        """A bullet that states no id would take that of an exact copy which goes, so it gets its own written in."""
        gone = {(self._notes[step.id].scope, step.hash) for step in self.steps if step.action != "keep"}
        for scope, hashed in sorted(gone):
            for note in store.index.notes_with_hash(hashed, [scope]):
                if note.id in self._remaining and note.id not in self._kept:
                    self._keep(note, note)

    def _merge(self, merge: Merge, usage: Usage) -> None:
        self._keep(merge.keeper, merge.merged)
        for note, reason in merge.folded:
            self.steps.append(Step.on(note, "merge", reason, merge.keeper.id))
            usage.touch(merge.keeper.id, max(usage.last(note.id), min(days.written(note), days.today())))
            del self._remaining[note.id]


def pack(repo: Repo) -> None:
    """The caller holds the lock. Unlike `git gc`, a repack locks no ref, so one that is killed blocks nothing."""
    if repo.exists():
        repo.git("repack", "-q", "-d", "-n", "--geometric=2")
