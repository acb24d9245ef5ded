"""Deciding what a dream does, and doing it."""

from stilltrue.dream import duplicates
from stilltrue.dream.journal import Journal, Step
from stilltrue.dream.retire import Staleness, expiry
from stilltrue.gate.gate import Gate
from stilltrue.gate.policy import MACHINES, UPKEEP
from stilltrue.gate.removals import REWORDED
from stilltrue.note import Note
from stilltrue.store.conflicts import SETTLED, STATED
from stilltrue.store.records import DREAMT
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store


def open_to_dreams(store: Store, journal: Journal) -> list[Note]:
    """The active notes, less those with a change that waits for the person, or that the person has decided on."""
    notes = sorted(store.index.notes(), key=lambda note: (note.file, note.line))
    spared = {note.supersedes for note in store.private.notes() if note.status != "retracted"}
    for note in notes:
        if others := [other for key, other in note.extra if key in (SETTLED, STATED)]:
            spared.update((note.id, *others))
    # What a dream once took away is back only because the person brought it back.
    for entry in journal.entries:
        for step in entry.steps:
            back = store.index.notes_with_hash(step.hash) if step.action in ("merge", "retire") else []
            spared.update(note.id for note in back if entry.undone or note.id == step.id)
    # Undo reads from history, so a file that is not committed cannot be touched.
    committed = store.repo.tree().keys() - store.index.withheld_files()
    return [note for note in notes if note.file in committed and note.id not in spared]


class Plan:
    """What a dream would do now. Nothing is written until `carry_out`."""

    def __init__(self, store: Store, journal: Journal, staleness: Staleness) -> None:
        self.steps: list[Step] = []
        self._notes = {note.id: note for note in open_to_dreams(store, journal)}
        # The notes that stay where another goes, as they are to be written.
        self._kept: dict[str, Note] = {}
        reworded, staying = store.private.all(REWORDED), {}
        for note in self._notes.values():
            is_ours = note.origin in MACHINES and not (note.pinned or note.id in reworded)
            if is_ours and (reason := expiry(note) or staleness.overdue(note)):
                self.steps.append(Step.on(note, "retire", reason))
            elif not note.conflicts_with:
                staying[note.id] = note
        for merge in duplicates.merges(staying.values(), store.index.headings()):
            self._keep(merge.keeper)
            for note, reason in merge.folded:
                self.steps.append(Step.on(staying.pop(note.id), "merge", reason, merge.keeper.id))
        # A bullet that states no id would take that of an exact copy which goes, so it gets its own written in.
        for step in [step for step in self.steps if step.action != "keep"]:
            for copy in store.index.notes_with_hash(step.hash, [self._notes[step.id].scope]):
                if copy.id in staying and copy.id not in self._kept:
                    self._keep(copy)

    def carry_out(self, gate: Gate) -> None:
        kept = {note.id: gate.rewrite(note) for note in self._kept.values()}
        for step in self.steps:
            if step.action == "retire":
                gate.withdraw(self._notes[step.id], UPKEEP, reason=DREAMT + step.reason)
            elif step.action == "merge":
                gate.fold(self._notes[step.id], kept[step.into], DREAMT + step.reason)

    def _keep(self, note: Note) -> None:
        self._kept[note.id] = note
        self.steps.append(Step.on(note, "keep", "stays where another goes"))


def pack(repo: Repo) -> None:
    """The caller holds the lock. Unlike `git gc`, a repack locks no ref, so one that is killed blocks nothing."""
    if repo.exists():
        repo.git("repack", "-q", "-d", "-n", "--geometric=2")
