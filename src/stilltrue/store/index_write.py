"""The write side of the index, a cache of the repo's active notes."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from stilltrue.base import files
from stilltrue.config.routing import Settings
from stilltrue.note import Note, text_hash
from stilltrue.store import conflicts, places
from stilltrue.store.index_read import COLUMNS, VERSION, Catalog, Row, marks
from stilltrue.store.index_stamp import STAMP
from stilltrue.store.search import write

_SCHEMA = """
CREATE TABLE files(path TEXT PRIMARY KEY, signature TEXT, scope TEXT, problem TEXT, withheld INTEGER) WITHOUT ROWID;
CREATE TABLE aliases(alias TEXT, file TEXT, scope TEXT, PRIMARY KEY(alias, file)) WITHOUT ROWID;
CREATE TABLE derived(id TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
CREATE TABLE ages(id TEXT PRIMARY KEY, hash TEXT, num INTEGER) WITHOUT ROWID;
CREATE TABLE notes(
    num INTEGER PRIMARY KEY, id TEXT UNIQUE, file TEXT, line INTEGER, scope TEXT, text TEXT, heading TEXT,
    origin TEXT, pinned INTEGER, added TEXT, updated TEXT, revision TEXT, tags TEXT, checks TEXT,
    conflicts_with TEXT, paths TEXT, cues TEXT, unchecked TEXT, rest TEXT, hash TEXT,
    fingerprint TEXT, underived INTEGER);
CREATE INDEX notes_file ON notes(file, scope, pinned);
CREATE INDEX notes_scope ON notes(scope);
CREATE INDEX notes_pinned ON notes(scope) WHERE pinned;
CREATE INDEX notes_unchecked ON notes(scope) WHERE unchecked != '[]';
CREATE INDEX notes_hash ON notes(hash);
CREATE INDEX notes_underived ON notes(scope) WHERE underived
"""


class IndexEntry(NamedTuple):
    """A note on its way into the index."""

    note: Note
    heading: str
    fingerprint: str
    # The names and values that no check covers. Readers have no time to find them in the text.
    unchecked: Sequence[str]
    underived: bool


class BulletPosition(NamedTuple):
    """Where the index last saw a bullet."""

    id: str
    line: int
    heading: str
    fingerprint: str


class Index(Catalog):
    __slots__ = ()

    @classmethod
    def existing(cls, settings: Settings, *, to_write: bool) -> Index | None:
        catalog = Catalog.open(settings, to_write=to_write)
        if catalog and catalog.is_outdated():
            catalog.close()
            return None
        return cls(_tuned(catalog.db), settings) if catalog else None

    @classmethod
    def create(cls, settings: Settings) -> Index:
        """A new, empty index in place of whatever is there. The caller holds the lock."""
        cls.delete(settings)
        files.claim(settings.index)
        db = _tuned(sqlite3.connect(settings.index, isolation_level=None))
        db.execute("PRAGMA journal_mode = WAL")
        return cls._with_tables(db, settings)

    @classmethod
    def empty(cls, settings: Settings) -> Index:
        """An index in memory, so that reading a store that does not exist creates none."""
        return cls._with_tables(sqlite3.connect(":memory:", isolation_level=None), settings)

    @classmethod
    def _with_tables(cls, db: sqlite3.Connection, settings: Settings) -> Index:
        db.execute("BEGIN IMMEDIATE")
        for statement in (*_SCHEMA.split(";"), *conflicts.SCHEMA.split(";"), *places.SCHEMA.split(";")):
            db.execute(statement)
        write.create(db)
        db.execute(f"PRAGMA user_version = {VERSION}")
        db.execute(f"PRAGMA application_id = {STAMP}")
        db.execute("COMMIT")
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

    def notes_by_place(self) -> list[Note]:
        return self._notes("1 ORDER BY file, line")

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

    def notes_with_checks(self) -> list[Note]:
        return self._notes("checks != '[]'")

    def notes_in_conflict(self) -> list[Note]:
        """Oldest wording first."""
        return self._notes("conflicts_with != '[]' ORDER BY max(added, updated), num")

    def disagreeing(self, note: Note) -> list[str]:
        """The ids of the notes in the same scope that say otherwise."""
        return conflicts.disagreeing(self.db, note)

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
                self.db.executemany(
                    "UPDATE notes SET underived = 0 WHERE id = ?", [(row.id,) for row in rows]
                )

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
        self,
        path: str,
        signature: str,
        scope: str = "",
        aliases: Iterable[str] = (),
        *,
        problem: str = "",
        withheld: bool = False,
    ) -> None:
        """Record a file as read. An empty signature records that it is gone."""
        self.db.execute("DELETE FROM aliases WHERE file = ?", (path,))
        self.db.execute("DELETE FROM files WHERE path = ?", (path,))
        if signature:
            self.db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (path, signature, scope, problem, withheld)
            )
            self.db.executemany(
                "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", [(alias, path, scope) for alias in aliases]
            )

    def move(self, lines: Iterable[tuple[int, str]]) -> None:
        self.db.executemany("UPDATE notes SET line = ? WHERE id = ?", lines)

    def exchange(self, leaving: Collection[str], entries: Sequence[IndexEntry]) -> None:
        """Take some notes out and put others in. One that comes back with the same text keeps its age."""
        highest = (self.db.execute(f"SELECT max(num) FROM {table}").fetchone() for table in ("notes", "ages"))
        last = max(num or 0 for (num,) in highest)
        gone = [row for note_id in leaving for row in self.rows([note_id])]
        ages = {(row.id, text_hash(row.text)): row.num for row in gone}
        # A note that lost a conflict may be brought back much later, and must not then count as the newer.
        in_conflict = [(row.id, text_hash(row.text), row.num) for row in gone if row.conflicts_with]
        self.db.executemany("REPLACE INTO ages VALUES (?, ?, ?)", in_conflict)
        ages = {(id, hashed): num for id, hashed, num in self.db.execute("SELECT * FROM ages")} | ages
        write.remove(self.db, gone)
        self.db.executemany("DELETE FROM notes WHERE num = ?", [(row.num,) for row in gone])
        records = [
            _record(ages.get((entry.note.id, text_hash(entry.note.text)), number), entry)
            for number, entry in enumerate(entries, last + 1)
        ]
        if records:
            self.db.executemany(f"INSERT INTO notes VALUES ({marks(records[0])})", records)
        rows = [Row(record) for record in records]
        write.add(self.db, rows)
        # Its patterns are slow to compile, and a command that only reads needs none.
        from stilltrue.store import place_keys

        place_keys.update(self.db, gone, rows)
        conflicts.update(
            self.db, gone, [(record[0], entry.note) for record, entry in zip(records, entries, strict=True)]
        )

    def _notes(self, where: str, values: Sequence[object] = ()) -> list[Note]:
        query = f"SELECT {COLUMNS}, rest FROM notes WHERE {where}"
        return [_note(Row(found), *json.loads(found[-1])) for found in self.db.execute(query, values)]


def _tuned(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -65536")  # KiB, taken only as needed: a large import must not spill.
    # A note that is quarantined later must not linger in freed pages.
    db.execute("PRAGMA secure_delete = ON")
    return db


def _record(num: int, entry: IndexEntry) -> tuple[Any, ...]:
    note = entry.note
    return (
        *(num, note.id, note.file, note.line, note.scope, note.text, entry.heading, note.origin, note.pinned),
        *(note.added, note.updated, note.revision),
        *map(_cell, (note.tags, note.specs, (), note.paths, note.when, entry.unchecked)),
        *(_cell([note.sources, note.extra]), text_hash(note.text), entry.fingerprint, entry.underived),
    )


def _cell(values: Sequence[object]) -> str:
    return json.dumps(values) if values else "[]"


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
