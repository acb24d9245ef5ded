"""Holding back a sync that would remove many notes which nobody retracted, until the person decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from stilltrue.base import notices
from stilltrue.errors import StilltrueError
from stilltrue.gate import removals
from stilltrue.gate.gate import Gate
from stilltrue.gate.outside_edits import follow_write
from stilltrue.note import Note, text_hash
from stilltrue.store import scan
from stilltrue.store.records import Tombstone
from stilltrue.store.store import Store

CODE = "mass-removal"
ACCEPT, UNDO = "accept", "undo"


def incoming(
    store: Store, ours: Mapping[str, bytes], merged: Mapping[str, bytes], tombstones: Sequence[Tombstone]
) -> list[Note]:
    """What a merge would remove here, if that is a mass removal."""
    paths = {path for path in {*ours, *merged} if ours.get(path) != merged.get(path)}
    before, after = ({path: side[path] for path in paths & side.keys()} for side in (ours, merged))
    lost = [
        note
        for note in _unconfirmed(store, before, after, tombstones)
        if (served := store.index.notes_with_hash(text_hash(note.text), [note.scope]))
        and all(each.file in paths for each in served)
    ]
    return lost if removals.is_mass(store, lost) else []


def outgoing(store: Store, published: str) -> list[Note]:
    """What a push would remove from the remote, if that is a mass removal."""
    repo = store.repo
    trees = repo.tree(published), repo.tree()
    paths = {path for path, _ in trees[0].items() ^ trees[1].items() if scan.holds_notes(path)}
    before, after = (repo.read_files(tree, paths) for tree in trees)
    waiting = {note.id for note in store.private.notes("proposed")}  # An approval that the person took back.
    lost = [
        note
        for note in _unconfirmed(store, before, after, store.tombstones())
        if note.id not in waiting and not store.index.notes_with_hash(text_hash(note.text), [note.scope])
    ]
    return lost if removals.is_mass(store, lost) else []


def refusal(notes: Sequence[Note], what: str) -> StilltrueError:
    example = f'{notes[0].id} "{notices.excerpt(notes[0].text)}"'
    detail = (
        f"{what} remove {len(notes)} notes that nobody retracted, such as {example}."
        f" To keep them: `stilltrue sync --removals {UNDO}`. To let them go: `stilltrue sync --removals {ACCEPT}`."
    )
    return StilltrueError(CODE, detail, ids=[note.id for note in notes])


def apply_choice(store: Store, notes: Sequence[Note], choice: str) -> None:
    """Carry out the person's choice on notes that are gone here. The caller holds the lock."""
    gate = Gate(store, f"{'Confirm the removal of' if choice == ACCEPT else 'Restore'} {len(notes)} notes")
    for note in notes:
        if choice == UNDO and not store.index.file_of(note.id):
            gate.restore(note.but(status="retracted", conflicts_with=(), file="", line=0), "user")
        elif choice == ACCEPT:
            gate.confirm_removal(note)
    follow_write(store, gate.close())


def _unconfirmed(
    store: Store, before: Mapping[str, bytes], after: Mapping[str, bytes], tombstones: Sequence[Tombstone]
) -> list[Note]:
    losses = removals.compare(removals.served_in(store, before), removals.notes_in(after), tombstones)
    lost = {note.id: note for note, tombstone in losses.gone if not tombstone}
    return sorted(lost.values(), key=lambda note: (note.file, note.line))
