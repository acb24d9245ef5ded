"""Deciding what a dream does, and doing it."""

from __future__ import annotations

from collections.abc import Iterable

from stilltrue.dream import duplicates, retire
from stilltrue.dream.duplicates import Merge
from stilltrue.dream.journal import Journal, Step
from stilltrue.dream.retire import STALE_DAYS, Staleness
from stilltrue.gate.gate import Gate
from stilltrue.gate.policy import MACHINES, UPKEEP
from stilltrue.gate.removals import REWORDED
from stilltrue.note import Note, text_hash
from stilltrue.store.conflicts import SETTLED, STATED
from stilltrue.store.records import DREAMT
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store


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
    """What a dream would do now. Nothing is written until `carry_out`."""

    def __init__(self, store: Store, journal: Journal, staleness: Staleness) -> None:
        self.steps: list[Step] = []
        self._reworded = store.private.all(REWORDED)
        self._notes = {note.id: note for note in open_to_dreams(store, journal)}
        self._remaining = dict(self._notes)
        self._kept: dict[str, Note] = {}
        headings = store.index.headings()

        self._retire(retire.expired(self._retirable()))
        # A temporary note expires even if it is in a conflict. Other conflicts are left to the person.
        self._remaining = {note.id: note for note in self._remaining.values() if not note.conflicts_with}
        self._retire(
            (note, f"stale in every checkout for {STALE_DAYS} days")
            for note in self._retirable()
            if staleness.overdue(note)
        )
        for merge in duplicates.merges(self._remaining.values(), headings):
            self._merge(merge)
        self._give_copies_ids(store)

    def carry_out(self, gate: Gate) -> None:
        for note in self._kept.values():
            self._notes[note.id] = gate.rewrite(note)
        for step in self.steps:
            if step.action == "retire":
                gate.withdraw(self._notes[step.id], UPKEEP, reason=DREAMT + step.reason)
            elif step.action == "merge":
                gate.fold(self._notes[step.id], self._notes[step.into], DREAMT + step.reason)

    def _retirable(self) -> list[Note]:
        """The notes that may be retired: never one that a person wrote, imported or pinned."""
        return [
            note
            for note in self._remaining.values()
            if note.origin in MACHINES and not (note.pinned or note.id in self._reworded)
        ]

    def _retire(self, found: Iterable[tuple[Note, str]]) -> None:
        for note, reason in found:
            self.steps.append(Step.on(note, "retire", reason))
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

    def _merge(self, merge: Merge) -> None:
        self._keep(merge.keeper, merge.merged)
        for note, reason in merge.folded:
            self.steps.append(Step.on(note, "merge", reason, merge.keeper.id))
            del self._remaining[note.id]


def pack(repo: Repo) -> None:
    """The caller holds the lock. Unlike `git gc`, a repack locks no ref, so one that is killed blocks nothing."""
    if repo.exists():
        repo.git("repack", "-q", "-d", "-n", "--geometric=2")
