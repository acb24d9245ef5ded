"""The gate's writes that give no note a new text: a bullet's place, its metadata, prose and other files."""

from __future__ import annotations

from stilltrue.note import Note
from stilltrue.store.change import Changeset
from stilltrue.store.document import Document
from stilltrue.store.store import Store


class Layout:
    """A line that is written through `document` or `write` is not admitted, so it is screened before it is served."""

    def __init__(self, store: Store, change: Changeset) -> None:
        self._store = store
        self._change = change

    def rewrite(self, note: Note) -> Note:
        """Write an active note's bullet again, in the `file` that it names."""
        return self._change.put(self._same_text(note))

    def move_on(self, note: Note) -> Note:
        """Move an active note to the next file of its scope that has room and is not withheld."""
        return self._change.move_on(self._same_text(note))

    def document(self, path: str, workspace: str | None = None) -> Document:
        return self._change.document(path, workspace)

    def write(self, path: str, data: bytes | None) -> None:
        """Set or delete a whole file."""
        self._change.write(path, data)

    def _same_text(self, note: Note) -> Note:
        if [row.text for row in self._store.index.rows([note.id])] != [note.text]:
            raise ValueError(f"note {note.id} is not active with this text, and must pass the screen")
        return note
