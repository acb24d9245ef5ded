"""The edits of one write, collected in memory and then made as one commit. Only the gate builds one."""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from stilltrue.errors import StilltrueError
from stilltrue.note import Note, text_hash
from stilltrue.store import layout, records
from stilltrue.store.document import Block, Document
from stilltrue.store.records import Tombstone
from stilltrue.store.scan import MAIN, SIDECAR, TOMBSTONES, is_main, spelled
from stilltrue.store.store import Store


class Changeset:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._signatures = store.index.signatures()
        self._problems = store.index.problems()
        self._withheld_files = store.index.withheld_files()
        self._documents: dict[str, Document] = {}
        self._places: dict[str, tuple[Document, Block]] = {}
        self._filling: dict[str, tuple[Iterator[str], str, int]] = {}
        self._files: dict[str, bytes | None] = {}
        self._admitted: list[str] = []
        self._private_notes: dict[str, tuple[Note, str]] = {}
        self._dropped_private: set[str] = set()
        self._stamped: set[str] = set()
        self._new_tombstones: list[Tombstone] = []
        self._removed_tombstones: set[tuple[str, str]] = set()
        self._reread: set[str] = set()

    def put(self, note: Note) -> Note:
        """Make a note active: rewrite its bullet, or add one. It moves if its scope, pin or `file` ask for that."""
        document, block = self._find(note) or (None, None)
        path = self._path_for(note, document)
        if document and block and document.path == path:
            document.rewrite(block, note)
        else:
            if document and block:
                document.remove(block)
            document = self.document(path, note.workspace)
            block = document.add(note, block.lines if block else ())
        self._places[note.id] = (document, block)
        self._admitted.append(document.fingerprint(block))
        self._stamped.add(note.id)
        self.drop_private(note.id)
        return note.but(file=path)

    def drop(self, note: Note) -> None:
        """Delete a note's bullet."""
        document, block = self._place_of(note)
        document.remove(block)
        del self._places[note.id]
        self._stamped.add(note.id)

    def admit_in_place(self, note: Note) -> None:
        """Accept a withheld line as it stands."""
        document, block = self._place_of(note)
        self._admitted.append(document.fingerprint(block))
        self._reread.add(document.path)
        self.drop_private(note.id)

    def keep_private(self, note: Note, hashed: str | None = None) -> None:
        """Keep a note in private state."""
        self._private_notes[note.id] = (note.but(file="", line=0), hashed or text_hash(note.text))
        self._dropped_private.discard(note.id)

    def drop_private(self, note_id: str) -> None:
        self._private_notes.pop(note_id, None)
        self._dropped_private.add(note_id)

    def add_tombstone(self, note: Note, reason: str, successor: str | None = None) -> None:
        self._new_tombstones.append(
            Tombstone(note.id, text_hash(note.text), note.workspace, reason, successor, round(time.time(), 3))
        )

    def remove_tombstone(self, tombstone: Tombstone) -> None:
        self._removed_tombstones.add((tombstone.id, tombstone.hash))
        self._new_tombstones = [other for other in self._new_tombstones if other != tombstone]

    def tombstones(self, hashed: str) -> list[Tombstone]:
        return [
            tombstone
            for tombstone in self._tombstones.get(hashed, ())
            if (tombstone.id, tombstone.hash) not in self._removed_tombstones
        ]

    def touched(self) -> list[str]:
        """The ids of the notes that it changes."""
        return sorted({*self._stamped, *self._private_notes, *self._dropped_private})

    def write(self, path: str, data: bytes | None) -> None:
        """Set or delete a whole file. Any note in it that the gate has not seen is screened when it is indexed."""
        self._documents.pop(path, None)
        self._files[path] = data

    def document(self, path: str, workspace: str | None = None) -> Document:
        """A file to edit, with the ids of its blocks filled in. A new one is made for `workspace`, and linked."""
        if path not in self._documents:
            data = self._files[path] if path in self._files else self._read(path)
            if data is None:
                self._documents[path] = Document.create(
                    path, workspace, "Memory" if is_main(path) else layout.title_for(workspace or "")
                )
                self._link(path, workspace or "")
            else:
                self._documents[path] = document = Document(path, data)
                ids = {each.line: each.id for each in self._store.index.positions(path)}
                ids.update({note.line: note.id for note in self._store.private.withheld(path)})
                for block in document.blocks:
                    if path not in self._files and block.line in ids:
                        block.id = ids[block.line]
                        self._places[block.id] = (document, block)
        return self._documents[path]

    def commit(self, message: str) -> set[str]:
        """Make the change, and return the paths that the index must read again."""
        repo, private = self._store.repo, self._store.private
        contents = {path: document.to_bytes() for path, document in self._documents.items()}
        wanted = {**self._record_files(), **self._files, **contents}
        written = {path: data for path, data in wanted.items() if data != repo.read(path)}
        if written:
            repo.check_open()
            written = {**records.missing_marks(repo), **written}
        # Private state gains first and loses last, so a crash between the steps loses no note.
        with private.transaction():
            private.admit(self._admitted)
            for note, hashed in self._private_notes.values():
                if not self._is_withheld(note.id):
                    private.save_note(note, hashed)
        if written:
            committed = {path: data for path, data in written.items() if path not in self._withheld_files}
            repo.commit(message, committed, written)
        with private.transaction():
            private.delete_notes(self._dropped_private.intersection(private.text_hashes()))
            for note, hashed in self._private_notes.values():
                if self._is_withheld(note.id):
                    private.save_note(note, hashed)
        return {*written, *self._reread}

    def _is_withheld(self, note_id: str) -> bool:
        line = self._store.private.note(note_id) if self._withheld_files else None
        return bool(line and line.file)

    @cached_property
    def _tombstones(self) -> dict[str, list[Tombstone]]:
        tombstones: dict[str, list[Tombstone]] = {}
        for tombstone in self._store.tombstones():
            tombstones.setdefault(tombstone.hash, []).append(tombstone)
        return tombstones

    def _record_files(self) -> dict[str, bytes]:
        repo, contents = self._store.repo, {}
        if self._new_tombstones or self._removed_tombstones:
            replaced = self._removed_tombstones | {
                (tombstone.id, tombstone.hash) for tombstone in self._new_tombstones
            }
            kept = [
                record
                for record in records.parse(repo.read(TOMBSTONES))
                if (record["id"], record["hash"]) not in replaced
            ]
            contents[TOMBSTONES] = records.render(
                [*kept, *(tombstone._asdict() for tombstone in self._new_tombstones)]
            )
        # A bullet that we have rewritten carries its derived checks itself.
        derived: list[dict[str, Any]] = records.parse(repo.read(SIDECAR)) if self._stamped else []
        if any(record["id"] in self._stamped for record in derived):
            contents[SIDECAR] = records.render(
                record for record in derived if record["id"] not in self._stamped
            )
        return contents

    def _read(self, path: str) -> bytes | None:
        where = self._store.repo.path(path)
        if path in self._problems:
            raise StilltrueError(
                "broken-file", f"{where} cannot be changed: {self._problems[path]}. Correct it first."
            )
        data = self._store.repo.read(path)
        if self._store.repo.signature(path) != self._signatures.get(path, ""):
            raise StilltrueError("busy", f"{where} was edited during this write. Try again.")
        return data

    def _find(self, note: Note) -> tuple[Document, Block] | None:
        path = self._store.index.file_of(note.id) or note.file
        if note.id not in self._places and path in self._signatures:
            self.document(path)
        return self._places.get(note.id)

    def _place_of(self, note: Note) -> tuple[Document, Block]:
        place = self._find(note)
        if not place:
            raise StilltrueError("busy", f"Note {note.id} is no longer in {note.file}. Try again.")
        return place

    def _path_for(self, note: Note, current: Document | None) -> str:
        if note.pinned and not note.workspace:
            return self._main
        stays = current and current.path == (note.file or current.path)
        path = current.path if current and stays else note.file and self._spelled(note.file)
        fits = (
            path
            and (note.pinned or not is_main(path))
            and self.document(path, note.workspace).workspace == note.workspace
        )
        return path if fits else self._file_with_room(note.scope)

    @cached_property
    def _main(self) -> str:
        return next((path for path in self._signatures if is_main(path)), MAIN)

    def _spelled(self, path: str) -> str:
        """A file or folder that the person has put in another letter case is still the one to write to."""
        is_known = path in self._signatures or path in self._documents
        return path if is_known else spelled(self._store.settings.repo, path)

    def _file_with_room(self, scope: str) -> str:
        paths, path, room = self._filling.get(scope) or (layout.files_for(scope), "", 0)
        while room <= 0:
            path = self._spelled(next(paths))
            owner, used = self._store.index.scope_and_size(path)
            room = (
                layout.NOTES_PER_FILE - used
                if owner in (None, scope) and path not in self._withheld_files
                else 0
            )
        self._filling[scope] = (paths, path, room - 1)
        return path

    def _link(self, path: str, scope: str) -> None:
        first = self._spelled(next(layout.files_for(scope)))
        parent = self._main if path == first else first
        if not is_main(path) and parent not in self._withheld_files:
            self.document(parent, None if path == first else scope or None).link(path)
