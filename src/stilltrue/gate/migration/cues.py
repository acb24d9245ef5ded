"""A waiting or retracted note had its `paths` and `when` among its `extra` metadata."""

from stilltrue.note import CUE_FIELDS
from stilltrue.store.bullet import read_cues
from stilltrue.store.store import Store


def move_out_of_extra(store: Store) -> None:
    private = store.private
    hashes = private.text_hashes()
    with private.transaction():
        for note in private.notes():
            cues = {name: tuple(read_cues(value)) for name, value in note.extra if name in CUE_FIELDS}
            if cues:
                extra = tuple(pair for pair in note.extra if pair[0] not in CUE_FIELDS)
                private.save_note(note.but(extra=extra, **cues), hashes[note.id])
