"""Which notes a person is looking for. Unlike recall it ranks nothing: a note has every word or is left out."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from stilltrue.note import Note
from stilltrue.store.index_read import Catalog, marks
from stilltrue.text.fold import fold


def tags_in_use(catalog: Catalog) -> list[str]:
    query = "SELECT DISTINCT value FROM notes, json_each(tags) WHERE tags != '[]' ORDER BY value"
    return [tag for (tag,) in catalog.db.execute(query)]


def _listed(cell: str) -> Any:
    return [] if cell == "[]" else json.loads(cell)


class Selection:
    """Words match any part of a note's text, id or tags, whatever their case and accents."""

    def __init__(
        self,
        words: str = "",
        scopes: Sequence[str] | None = None,
        origin: str = "",
        tag: str = "",
        pinned: bool = False,
    ) -> None:
        self._words = set(fold(words).split())
        self._scopes = scopes
        self._origin = origin
        self._tag = fold(tag)
        self._pinned = pinned

    def ids(self, catalog: Catalog) -> list[str]:
        """Those of the active notes that it selects, newest first."""
        return [note_id for (note_id,) in self._newest_first(catalog.db, "id")]

    def checks(self, catalog: Catalog) -> list[tuple[list[str], str, str, list[str]]]:
        """As `ids`, but the compiled checks, scope, id and unchecked terms of each."""
        return [
            (_listed(checks), scope, note_id, _listed(unchecked))
            for checks, scope, note_id, unchecked in self._newest_first(
                catalog.db, "checks, scope, id, unchecked"
            )
        ]

    def _newest_first(self, db: sqlite3.Connection, columns: str) -> sqlite3.Cursor:
        clauses, values = ["pinned" if self._pinned else "1"], list[object]()
        if self._scopes is not None:
            clauses.append(f"scope IN ({marks(self._scopes)})")
            values += self._scopes
        if self._origin:
            clauses.append("origin = ?")
            values.append(self._origin)
        if self._words or self._tag:
            # SQLite's own LIKE and lower() know only ASCII.
            db.create_function("selected", 3, lambda id, text, tags: self._reads(id, text, _listed(tags)))
            clauses.append("selected(id, text, tags)")
        where, order = " AND ".join(clauses), "max(added, updated) DESC, num DESC"
        return db.execute(f"SELECT {columns} FROM notes WHERE {where} ORDER BY {order}", values)

    def admits(self, note: Note) -> bool:
        """For a note that is not in the index, and is already known to be in scope."""
        return (
            self._origin in ("", note.origin)
            and (note.pinned or not self._pinned)
            and self._reads(note.id, note.text, note.tags)
        )

    def _reads(self, note_id: str, text: str, tags: Sequence[str]) -> bool:
        if self._tag and self._tag not in map(fold, tags):
            return False
        whole = fold(" ".join((note_id, text, *tags)))
        return all(word in whole for word in self._words)
