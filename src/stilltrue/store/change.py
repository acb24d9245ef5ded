"""The edits of one write, collected in memory and then made as one commit. Only the gate builds one."""

import time
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from stilltrue.errors import StilltrueError
from stilltrue.note import Note, text_hash
from stilltrue.store import layout, records
from stilltrue.store.document import Block, Document
from stilltrue.store.private import IGNORED_HOME
from stilltrue.store.records import Tombstone
from stilltrue.store.scan import MAIN, SIDECAR, TOMBSTONES, holds_notes, is_main, spelled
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
        self._stamped: set[str] = set()
        self._reread: set[str] = set()
        self._left: dict[str, str] = {}  # by id, the file that a note is taken out of, or is meant for
        # In these two, None stands for a deletion.
        self._private: dict[str, Note | None] = {}
        self._tombstones: dict[tuple[str, str], Tombstone | None] = {}
        self._hashes: dict[str, str] = {}
        # The notes as this change leaves them, by id, and their ids by text hash.
        self.latest: dict[str, Note] = {}
        self._ids_by_text: dict[str, list[str]] = {}
        self._indexed = cache(store.index.notes_with_hash)
        # Outside a transaction SQLite locks the file for each query, and an import makes several for each note.
        if not store.index.db.in_transaction:
            store.index.db.execute("BEGIN")

    def put(self, note: Note) -> Note:
        """Make a note active: rewrite its bullet, or add one. It moves if its scope, pin or `file` ask for that."""
        document, block = self._find(note) or (None, None)
        path = self._path_for(note, document)
        home = document.path if document else self._ignored_homes.get(note.id, path)
        if home != path and self._store.repo.kept_out((home, path)) == {home}:
            path = self._keep_unshared(note, home)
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
        return self._remember(note.but(file=path))

    def drop(self, note: Note) -> None:
        """Delete a note's bullet."""
        document, block = self._place_of(note)
        document.remove(block)
        del self._places[note.id]
        self._left[note.id] = document.path
        self._stamped.add(note.id)

    def admit_in_place(self, note: Note) -> Note:
        """Accept a withheld line as it stands."""
        document, block = self._place_of(note)
        self._admitted.append(document.fingerprint(block))
        self._reread.add(document.path)
        self.drop_private(note.id)
        return self._remember(note.but(status="active", reasons=()))

    def keep_private(self, note: Note, hashed: str | None = None) -> Note:
        if note.file:
            self._left[note.id] = note.file
        note = note.but(file="", line=0)
        self._private[note.id], self._hashes[note.id] = note, hashed or text_hash(note.text)
        return self._remember(note)

    def drop_private(self, note_id: str) -> None:
        self._private[note_id] = None

    def add_tombstone(self, note: Note, reason: str, successor: str | None = None) -> None:
        hashed, now = text_hash(note.text), round(time.time(), 3)
        self._tombstones[note.id, hashed] = Tombstone(note.id, hashed, note.workspace, reason, successor, now)

    def remove_tombstone(self, tombstone: Tombstone) -> None:
        self._tombstones[tombstone.id, tombstone.hash] = None

    def tombstones(self, hashed: str) -> list[Tombstone]:
        """The stored ones of a text that this change leaves alone."""
        stored = self._stored_tombstones.get(hashed, ())
        return [each for each in stored if (each.id, hashed) not in self._tombstones]

    def current(self, note_id: str) -> Note | None:
        """A note as it is with this change."""
        return self.latest.get(note_id) or self._store.get(note_id)

    def with_text(self, hashed: str, scopes: Sequence[str]) -> list[Note]:
        """As they are with this change. Proposals to change another note, and then retracted notes, come last."""
        stored = [*self._indexed(hashed), *self.private_notes(hashed)]
        if not stored and hashed not in self._ids_by_text:
            return []  # as for nearly every note of an import
        notes = [self.latest[note_id] for note_id in self._ids_by_text.get(hashed, ())]
        notes += [note for note in stored if note.id not in self.latest and note.id not in self._private]
        # A retracted note has no text if that was flagged.
        same = (
            note for note in notes if not note.action and (not note.text or text_hash(note.text) == hashed)
        )
        found = [note for note in same if note.scope in scopes]
        return sorted(found, key=lambda note: (note.status == "retracted", bool(note.supersedes)))

    def private_notes(self, *hashes: str) -> list[Note]:
        """As they are stored."""
        return [] if self._private_hashes.isdisjoint(hashes) else self._store.private.notes_with_hash(*hashes)

    def touched(self) -> list[str]:
        """The ids of the notes that it changes."""
        return sorted({*self._stamped, *self._private})

    def write(self, path: str, data: bytes | None) -> None:
        """Set or delete a whole file. Any note in it that the gate has not seen is screened when it is indexed."""
        self._documents.pop(path, None)
        self._files[path] = data

    def document(self, path: str, workspace: str | None = None) -> Document:
        """A file to edit, with the ids of its blocks filled in. A new one is made for `workspace`, and linked."""
        if path not in self._documents:
            data = self._files[path] if path in self._files else self._read(path)
            if data is None:
                title = "Memory" if is_main(path) else layout.title_for(workspace or "")
                self._documents[path] = Document.create(path, workspace, title)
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
        self._store.index.db.commit()
        contents = {path: document.to_bytes() for path, document in self._documents.items()}
        wanted = {**self._record_files(), **self._files, **contents}
        written = {path: data for path, data in wanted.items() if data != repo.read(path)}
        if written:
            repo.check_open()
            written = {**records.missing_marks(repo), **written}
        # Private state gains first and loses last, so a crash between the steps loses no note.
        withheld = {note.id for note in private.withheld()}
        kept = [note for note in self._private.values() if note]
        self._store.record_homes(self._left)
        with private.transaction():
            private.admit(self._admitted)
            private.save_notes([note for note in kept if note.id not in withheld], self._hashes)
        if written:
            read = {path: self._signatures.get(path, "") for path in filter(holds_notes, written)}
            local = self._withheld_files | repo.kept_out(read)
            committed = {path: data for path, data in written.items() if path not in local}
            repo.commit(message, committed, written, read)
        dropped = {note_id for note_id, note in self._private.items() if not note}
        with private.transaction():
            private.delete_notes(dropped.intersection(private.text_hashes()))
            private.delete(IGNORED_HOME, self._ignored_homes.keys() & self._places.keys())
            private.save_notes([note for note in kept if note.id in withheld], self._hashes)
        return {*written, *self._reread}

    def _remember(self, note: Note) -> Note:
        self.latest[note.id] = note
        self._ids_by_text.setdefault(text_hash(note.text), []).append(note.id)
        return note

    @cached_property
    def _ignored_homes(self) -> dict[str, str]:
        return self._store.private.all(IGNORED_HOME)

    @cached_property
    def _private_hashes(self) -> set[str]:
        return set(self._store.private.text_hashes().values())

    @cached_property
    def _stored_tombstones(self) -> dict[str, list[Tombstone]]:
        tombstones: dict[str, list[Tombstone]] = {}
        for tombstone in self._store.tombstones():
            tombstones.setdefault(tombstone.hash, []).append(tombstone)
        return tombstones

    def _record_files(self) -> dict[str, bytes]:
        repo, contents = self._store.repo, {}
        if self._tombstones:
            stored = records.parse(repo.read(TOMBSTONES))
            kept = [each for each in stored if (each["id"], each["hash"]) not in self._tombstones]
            added = [new._asdict() for new in self._tombstones.values() if new]
            contents[TOMBSTONES] = records.render(kept + added)
        # A bullet that we have rewritten carries its derived checks itself.
        derived = records.parse(repo.read(SIDECAR)) if self._stamped else []
        if any(each["id"] in self._stamped for each in derived):
            contents[SIDECAR] = records.render(each for each in derived if each["id"] not in self._stamped)
        return contents

    def _read(self, path: str) -> bytes | None:
        if problem := self._problems.get(path):
            detail = f"{self._store.repo.path(path)} cannot be changed: {problem}. Correct it first."
            raise StilltrueError("broken-file", detail)
        data = self._store.repo.read(path)
        self._store.repo.check_unedited({path: self._signatures.get(path, "")})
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
        path = self._spelled(note.file or (current.path if current else ""))
        is_allowed = path and (note.pinned or not is_main(path))
        fits = is_allowed and self.document(path, note.workspace).workspace == note.workspace
        return path if fits else self._file_with_room(note.scope)

    def _keep_unshared(self, note: Note, home: str) -> str:
        """A note of a file that git ignores stays there, as its usual place would be pushed."""
        if self.document(home, note.workspace).workspace != note.workspace:
            detail = f"Note {note.id} belongs to {home}, which git ignores, and would move to a file that is synced."
            raise StilltrueError("wrong-status", detail, "Retain its text there, if you mean to share it.")
        return home

    @cached_property
    def _main(self) -> str:
        return next((path for path in self._signatures if is_main(path)), MAIN)

    def _spelled(self, path: str) -> str:
        """A file or folder that the person has put in another letter case is still the one to write to."""
        is_known = not path or path in self._signatures or path in self._documents
        return path if is_known else spelled(self._store.settings.repo, path)

    def _file_with_room(self, scope: str) -> str:
        paths, path, room = self._filling.get(scope) or (layout.files_for(scope), "", 0)
        while room <= 0:
            path = self._spelled(next(paths))
            owner, used = self._store.index.scope_and_size(path)
            is_open = owner in (None, scope) and path not in self._withheld_files
            room = layout.NOTES_PER_FILE - used if is_open else 0
        self._filling[scope] = (paths, path, room - 1)
        return path

    def _link(self, path: str, scope: str) -> None:
        first = self._spelled(next(layout.files_for(scope)))
        parent = self._main if path == first else first
        if not (is_main(path) or parent in self._withheld_files or self._store.repo.kept_out([path])):
            self.document(parent, None if path == first else scope or None).link(path)
