"""The index, a cache of the repo's active notes, as the use cases read it and the gate keeps it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from stilltrue.base import files
from stilltrue.config.routing import Settings
from stilltrue.note import Note
from stilltrue.store.index_read import COLUMNS, Catalog, Row, marks


class BulletPosition(NamedTuple):
    """Where the index last saw a bullet."""

    id: str
    line: int
    heading: str
    fingerprint: str


class Index(Catalog):
    __slots__ = ()

    @classmethod
    def opened(cls, settings: Settings, *, locked: bool) -> Index:
        """A missing or outdated one is replaced under the lock. Without it, an empty one in memory stands in."""
        catalog = Catalog.open(settings, to_write=locked)
        if catalog and not catalog.is_outdated():
            return cls(_tuned(catalog.db), settings)
        if catalog:
            catalog.close()
        from stilltrue.store.indexer import blank_index  # It loads every word list and pattern.

        if locked:
            cls.delete(settings)
            files.claim(settings.index)
        db = _tuned(sqlite3.connect(settings.index if locked else ":memory:", isolation_level=None))
        db.execute("PRAGMA journal_mode = WAL")
        blank_index().backup(db)
        return cls(db, settings)

    @staticmethod
    def delete(settings: Settings) -> None:
        for suffix in ("-wal", "-shm", ""):
            files.remove(settings.index + suffix)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def note(self, note_id: str) -> Note | None:
        return next(iter(self._notes("id = ?", (note_id,))), None)

    def notes(self, scopes: Sequence[str] | None = None) -> list[Note]:
        """Those of these scopes, or of all, oldest first."""
        where = "1" if scopes is None else f"scope IN ({marks(scopes)})"
        return self._notes(f"{where} ORDER BY added, num", scopes or ())

    def notes_by_id(self, ids: Sequence[str]) -> list[Note]:
        """In the order of `ids`."""
        found = {note.id: note for note in self._notes(f"id IN ({marks(ids)})", ids)}
        return [found[note_id] for note_id in ids if note_id in found]

    def notes_with_prefix(self, prefix: str) -> list[Note]:
        return self._notes("id >= ? AND id < ?", (prefix, prefix + "\x7f"))

    def notes_with_hash(self, hashed: str, scopes: Collection[str] | None = None) -> list[Note]:
        return [note for note in self._notes("hash = ?", (hashed,)) if scopes is None or note.scope in scopes]

    def notes_in_file(self, path: str) -> list[Note]:
        return self._notes("file = ?", (path,))

    def notes_in_conflict(self) -> list[Note]:
        """Oldest wording first."""
        return self._notes("conflicts_with != '[]' ORDER BY max(added, updated), num")

    def headings(self) -> dict[str, str]:
        """By id, the heading that each note stands under."""
        return dict(self.db.execute("SELECT id, heading FROM notes"))

    def file_scopes(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT path, scope FROM files"))

    def scope_and_size(self, path: str) -> tuple[str | None, int]:
        """The scope is None if there is no such file."""
        query = "SELECT (SELECT scope FROM files WHERE path = :path), count(*) FROM notes WHERE file = :path"
        scope, size = self.db.execute(query, {"path": path}).fetchone()
        return scope, size

    def sidecar_record(self, note_id: str) -> dict[str, Any]:
        """The derived checks of a bullet that does not carry its own; empty if it has none."""
        return dict(json.loads(self._cell("SELECT record FROM derived WHERE id = ?", note_id) or "{}"))

    def set_sidecar(self, records: Iterable[dict[str, Any]]) -> set[str]:
        """Returns the ids whose record is new, changed or gone."""
        found = {record["id"]: json.dumps(record) for record in records}
        known = dict(self.db.execute("SELECT id, record FROM derived"))
        self.db.execute("DELETE FROM derived")
        self.db.executemany("INSERT INTO derived VALUES (?, ?)", found.items())
        return {note_id for note_id, _ in found.items() ^ known.items()}

    def mark_derived(self, rows: Sequence[Row]) -> None:
        if rows:
            with self.transaction():
                ids = [(row.id,) for row in rows]
                self.db.executemany("UPDATE notes SET underived = 0 WHERE id = ?", ids)

    def withhold_file(self, path: str) -> None:
        self.db.execute("UPDATE files SET withheld = 1 WHERE path = ?", (path,))

    def positions(self, path: str) -> list[BulletPosition]:
        found = self.db.execute("SELECT id, line, heading, fingerprint FROM notes WHERE file = ?", (path,))
        return [BulletPosition(*values) for values in found]

    def file_of(self, note_id: str) -> str | None:
        found: str | None = self._cell("SELECT file FROM notes WHERE id = ?", note_id)
        return found

    def withheld_files(self) -> set[str]:
        """The files that must not be committed: they are broken, or hold a withheld line."""
        return {path for (path,) in self.db.execute("SELECT path FROM files WHERE withheld")}

    def set_file(
        self, path: str, signature: str, scope: str = "", aliases: Iterable[str] = (), problem: str = ""
    ) -> None:
        """Record a file as read. An empty signature records that it is gone. One with a `problem` is withheld."""
        self.db.execute("DELETE FROM aliases WHERE file = ?", (path,))
        self.db.execute("DELETE FROM files WHERE path = ?", (path,))
        if signature:
            self.db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (path, signature, scope, problem, bool(problem))
            )
            rows = [(alias, path, scope) for alias in aliases]
            self.db.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", rows)

    def move(self, lines: Iterable[tuple[int, str]]) -> None:
        self.db.executemany("UPDATE notes SET line = ? WHERE id = ?", lines)

    def _notes(self, where: str, values: Sequence[object] = ()) -> list[Note]:
        query = f"SELECT {COLUMNS}, rest FROM notes WHERE {where}"
        return [_note(Row(found), *json.loads(found[-1])) for found in self.db.execute(query, values)]


def _tuned(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -65536")  # KiB, taken only as needed: a large import must not spill.
    # A note that is quarantined later must not linger in freed pages.
    db.execute("PRAGMA secure_delete = ON")
    return db


def _note(row: Row, sources: list[str], extra: list[list[str]]) -> Note:
    return Note(
        id=row.id,
        text=row.text,
        origin=row.origin,
        tags=tuple(row.tags),
        paths=tuple(row.paths),
        when=tuple(row.when),
        workspace=row.scope or None,
        pinned=row.pinned,
        added=row.added,
        updated=row.updated,
        sources=tuple(sources),
        specs=tuple(row.checks),
        conflicts_with=tuple(row.conflicts_with),
        extra=tuple((key, value) for key, value in extra),
        file=row.file,
        line=row.line,
    )
