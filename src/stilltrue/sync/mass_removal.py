"""Holding back a sync that would remove many notes which nobody retracted, until the person decides."""

from collections import Counter
from collections.abc import Sequence

from stilltrue.base import notices
from stilltrue.errors import StilltrueError
from stilltrue.gate import removals
from stilltrue.gate.gate import Gate
from stilltrue.gate.outside_edits import follow_write
from stilltrue.note import Note, text_hash
from stilltrue.store.fields import retracted
from stilltrue.store.records import REMOVED, Tombstone
from stilltrue.store.store import Store
from stilltrue.sync.merge import Files

CODE = "mass-removal"
ACCEPT, UNDO = "accept", "undo"
# A removal is a mass one from this many notes, or from this few if they are most of a workspace's.
_MANY, _FEW = 10, 5


def check_incoming(
    store: Store, ours: Files, merged: Files, tombstones: Sequence[Tombstone], choice: str | None
) -> list[Note]:
    """What a merge would remove here, if that is a mass removal. The caller applies the choice after the merge."""
    paths = {path for path in {*ours, *merged} if ours.get(path) != merged.get(path)}
    before, after = ({path: side[path] for path in paths & side.keys()} for side in (ours, merged))
    lost = [
        note
        for note in _unconfirmed(store, before, after, tombstones)
        if (served := _served(store, note)) and all(each.file in paths for each in served)
    ]
    return _if_mass(store, lost, choice, "Nothing was merged: the remote's changes")


def check_outgoing(store: Store, published: str, choice: str | None) -> None:
    """Apply the choice to what a push would remove from the remote, if that is a mass removal."""
    before, after = store.repo.differing((published, "HEAD"))
    waiting = {note.id for note in store.private.notes("proposed")}  # An approval that the person took back.
    lost = _unconfirmed(store, before, after, store.tombstones())
    lost = [note for note in lost if note.id not in waiting and not _served(store, note)]
    apply_choice(store, _if_mass(store, lost, choice, "Nothing was pushed: this machine's changes"), choice)


def apply_choice(store: Store, notes: Sequence[Note], choice: str | None) -> None:
    """Carry out the person's choice on notes that are gone here. The caller holds the lock."""
    if not notes:
        return
    gate = Gate(store, f"{'Confirm the removal of' if choice == ACCEPT else 'Restore'} {len(notes)} notes")
    for note in notes:
        if choice == ACCEPT:
            gate.confirm_removal(note)
        elif not store.index.file_of(note.id):
            gate.restore(retracted(note, REMOVED), "user")
    follow_write(store, gate.close())


def _if_mass(store: Store, lost: list[Note], choice: str | None, changes: str) -> list[Note]:
    ids, counts = {note.id for note in lost}, Counter(note.scope for note in lost)
    is_mass = len(lost) >= _MANY or any(
        count >= _FEW and count > sum(note.id not in ids for note in store.index.notes([scope]))
        for scope, count in counts.items()
    )
    if not is_mass:
        return []
    if choice:
        return lost
    example = f'{lost[0].id} "{notices.excerpt(lost[0].text)}"'
    detail = (
        f"{changes} would remove {len(lost)} notes that nobody retracted, such as {example}."
        f" To keep them: `stilltrue sync --removals {UNDO}`. To let them go: `stilltrue sync --removals {ACCEPT}`."
    )
    raise StilltrueError(CODE, detail, ids=[note.id for note in lost])


def _served(store: Store, note: Note) -> list[Note]:
    return store.index.notes_with_hash(text_hash(note.text), [note.scope])


def _unconfirmed(store: Store, before: Files, after: Files, tombstones: Sequence[Tombstone]) -> list[Note]:
    served, remaining = removals.served_in(store, before), removals.notes_in(after).values()
    losses = removals.compare(served, remaining, tombstones)
    lost = {note.id: note for note, tombstone in losses.gone if not tombstone}
    return sorted(lost.values(), key=lambda note: (note.file, note.line))
