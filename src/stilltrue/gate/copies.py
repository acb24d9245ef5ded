"""Memory files that are copies of others, as file-sync services and people leave them. Reading one doubles notes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping
from functools import cached_property

from stilltrue.note import Note, text_hash
from stilltrue.store.document import Document
from stilltrue.store.records import PURGED
from stilltrue.store.scan import holds_notes
from stilltrue.store.store import Store

COPY_OF = "it is a copy of "
# What is left of a file's name without that of its neighbour. First our own: `notes-2`, and a sync's second version.
_OURS = re.compile(r"-?\d{1,4}|\.clash-\w+")
# "notes (Sam's conflicted copy)", "notes.sync-conflict-20270101-120000": nobody names a topic so.
_GENERATED = re.compile(r"\(|\d{6}")
# "notes copy", "notes.bak", but not "staging-eu".
_UNUSUAL = re.compile(r"[ .]")


class Copies:
    """`documents` are the files that are being read. Only those that are not served yet can be copies."""

    def __init__(self, store: Store, documents: Mapping[str, Document], leaving: Collection[str]) -> None:
        self._store, self._documents, self._leaving = store, documents, leaving
        self._problems = store.index.problems()
        self._served = store.index.signatures().keys() - self._problems.keys()
        self._notes: dict[str, list[Note]] = {}

    def originals(self) -> dict[str, str]:
        """By the path of each copy, the file that it was made from."""
        unserved = (path for path in self._documents.keys() - self._served if self._documents[path].bullets)
        new = sorted(unserved, key=lambda path: (len(path), path))
        is_first_file = len(new) == 1 and not any(map(holds_notes, self._served)) and not self._withdrawn
        if not new or is_first_file:
            return {}
        tracked = self._store.repo.tree()
        others = {path for path in self._served if path in self._documents or path not in self._leaving}
        others |= self._documents.keys() - set(new)
        found = {}
        for path in sorted(new, key=lambda path: path not in tracked):
            original = self._beside(path, others) or (path not in tracked and self._elsewhere(path, others))
            if original:
                found[path] = original
            else:
                others.add(path)
        return found

    def _beside(self, path: str, others: Collection[str]) -> str | None:
        """A neighbour whose name is in this file's. The less a name looks chosen, the less they need to share."""
        folder, name = posixpath.split(path.lower().removesuffix(".md"))
        for other in sorted(others):
            place, stem = posixpath.split(other.lower().removesuffix(".md"))
            rest = name.replace(stem, "", 1)
            if place != folder or rest == name or _OURS.fullmatch(rest):
                continue
            shared = self._shared(
                path, other, stamped=not _UNUSUAL.search(rest) and not _GENERATED.search(rest)
            )
            if shared and (_GENERATED.search(rest) or self._is_most(shared, path)):
                return other
        return None

    def _elsewhere(self, path: str, others: Collection[str]) -> str | None:
        """A file of any name that has the same ids."""
        if not any("id:" in block.lines[0].lower() for block in self._documents[path].bullets):
            return None
        ids = {note.id for note in self._notes_of(path) if note.id}
        earlier = self._problems.get(path, "").removeprefix(COPY_OF)
        owners = {earlier, *map(self._store.index.file_of, ids)}
        if ids:
            owners |= {
                other
                for other in self._documents.keys() & others
                if any(note.id in ids for note in self._notes_of(other))
            }
        likely = (other for other in sorted(others) if other in owners)
        return next(
            (each for each in likely if self._is_most(self._shared(path, each, stamped=True), path)), None
        )

    def _shared(self, path: str, other: str, *, stamped: bool) -> int:
        """How many of a file's notes the other has, or had until they were taken back."""
        texts = {(note.scope, text_hash(note.text)) for note in self._notes_of(other)}
        own = [(note.scope, text_hash(note.text)) for note in self._notes_of(path) if note.id or not stamped]
        return sum(subject in texts or subject in self._withdrawn for subject in own)

    def _is_most(self, shared: int, path: str) -> bool:
        return shared > 0 and shared * 2 >= len(self._notes_of(path))

    def _notes_of(self, path: str) -> list[Note]:
        if path not in self._notes:
            document = self._documents.get(path)
            self._notes[path] = (
                [*map(document.note, document.bullets)] if document else self._store.index.notes_in_file(path)
            )
        return self._notes[path]

    @cached_property
    def _withdrawn(self) -> set[tuple[str, str]]:
        private_notes = {
            (note.scope, text_hash(note.text)) for note in self._store.private.notes("retracted")
        }
        return private_notes | {
            (each.workspace or "", each.hash) for each in self._store.tombstones() if each.reason != PURGED
        }
