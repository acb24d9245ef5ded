"""The write side of the index, a cache of the repo's active notes.

So that a rebuilt index does not turn a conflict round, private state keeps the order of the notes that are in one.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from stilltrue.base import files
from stilltrue.checks.spec import compile_check
from stilltrue.config.routing import Settings
from stilltrue.note import Note, text_hash
from stilltrue.store import conflicts
from stilltrue.store.index_read import COLUMNS, Catalog, Row, marks, version
from stilltrue.store.private import Private
from stilltrue.store.search import write

_SCHEMA = """
CREATE TABLE files(path TEXT PRIMARY KEY, signature TEXT, scope TEXT, problem TEXT, held INTEGER) WITHOUT ROWID;
CREATE TABLE aliases(alias TEXT, file TEXT, scope TEXT, PRIMARY KEY(alias, file)) WITHOUT ROWID;
CREATE TABLE derived(id TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
CREATE TABLE notes(
    num INTEGER PRIMARY KEY, id TEXT UNIQUE, file TEXT, line INTEGER, scope TEXT, text TEXT, heading TEXT,
    origin TEXT, pinned INTEGER, added TEXT, updated TEXT, revision TEXT, tags TEXT, checks TEXT,
    conflicts_with TEXT, rest TEXT, hash TEXT, fingerprint TEXT, underived INTEGER);
CREATE INDEX notes_file ON notes(file);
CREATE INDEX notes_scope ON notes(scope);
CREATE INDEX notes_hash ON notes(hash);
CREATE INDEX notes_underived ON notes(scope) WHERE underived
"""


class Entry(NamedTuple):
    """A note on its way into the index."""

    note: Note
    heading: str
    fingerprint: str
    underived: bool


class Placed(NamedTuple):
    """Where the index last saw a bullet."""

    id: str
    file: str
    line: int
    heading: str
    fingerprint: str


class Index(Catalog):
    __slots__ = ()

    @classmethod
    def existing(cls, settings: Settings, *, to_write: bool) -> Index | None:
        catalog = Catalog.open(settings, to_write=to_write)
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
        for statement in (*_SCHEMA.split(";"), *conflicts.SCHEMA.split(";")):
            db.execute(statement)
        write.create(db)
        db.execute(f"PRAGMA user_version = {version()}")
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

    def notes(self, where: str = "1", values: Sequence[object] = ()) -> list[Note]:
        query = f"SELECT {COLUMNS}, rest FROM notes WHERE {where}"
        return [_note(Row(found), *json.loads(found[-1])) for found in self.db.execute(query, values)]

    def note(self, note_id: str) -> Note | None:
        return next(iter(self.notes("id = ?", (note_id,))), None)

    def placed(self, path: str) -> list[Placed]:
        found = self.db.execute(
            "SELECT id, file, line, heading, fingerprint FROM notes WHERE file = ?", (path,)
        )
        return [Placed(*values) for values in found]

    def file_of(self, note_id: str) -> str | None:
        found = self.db.execute("SELECT file FROM notes WHERE id = ?", (note_id,)).fetchone()
        return found[0] if found else None

    def held_files(self) -> set[str]:
        """The files that must not be committed: they are broken, or hold a withheld line."""
        return {path for (path,) in self.db.execute("SELECT path FROM files WHERE held")}

    def set_file(
        self,
        path: str,
        signature: str,
        scope: str = "",
        aliases: Iterable[str] = (),
        *,
        problem: str = "",
        held: bool = False,
    ) -> None:
        """Record a file as read. An empty signature records that it is gone."""
        self.db.execute("DELETE FROM aliases WHERE file = ?", (path,))
        self.db.execute("DELETE FROM files WHERE path = ?", (path,))
        if signature:
            self.db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (path, signature, scope, problem, held)
            )
            self.db.executemany(
                "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", [(alias, path, scope) for alias in aliases]
            )

    def move(self, lines: Iterable[tuple[int, str]]) -> None:
        self.db.executemany("UPDATE notes SET line = ? WHERE id = ?", lines)

    def exchange(self, leaving: Collection[str], entries: Sequence[Entry]) -> None:
        """Take some notes out and put others in. One that comes back with the same text keeps its age."""
        last: int = self.db.execute("SELECT coalesce(max(num), 0) FROM notes").fetchone()[0]
        gone = [row for note_id in leaving for row in self.rows("id = ?", (note_id,))]
        ages = {(row.id, row.text): row.num for row in gone}
        write.remove(self.db, gone)
        self.db.executemany("DELETE FROM notes WHERE num = ?", [(row.num,) for row in gone])
        records = [
            _record(ages.get((entry.note.id, entry.note.text), number), entry)
            for number, entry in enumerate(entries, last + 1)
        ]
        if records:
            self.db.executemany(f"INSERT INTO notes VALUES ({marks(records[0])})", records)
        write.add(self.db, [Row(record) for record in records])
        conflicts.update(
            self.db, gone, [(record[0], entry.note) for record, entry in zip(records, entries, strict=True)]
        )


def _tuned(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA busy_timeout = 30000")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -65536")  # KiB, taken only as needed: a large import must not spill.
    # A note that is quarantined later must not linger in freed pages.
    db.execute("PRAGMA secure_delete = ON")
    return db


def _record(num: int, entry: Entry) -> tuple[Any, ...]:
    note = entry.note
    return (
        *(num, note.id, note.file, note.line, note.scope, note.text, entry.heading, note.origin, note.pinned),
        *(note.added, note.updated, note.revision, _cell(note.tags)),
        *(
            _cell([compile_check(spec) for spec in note.specs]),
            "[]",
            _cell([note.sources, note.specs, note.extra]),
        ),
        *(text_hash(note.text), entry.fingerprint, entry.underived),
    )


def _cell(values: Sequence[object]) -> str:
    return json.dumps(values) if values else "[]"


def _note(row: Row, sources: list[str], specs: list[str], extra: list[list[str]]) -> Note:
    return Note(
        id=row.id,
        text=row.text,
        origin=row.origin,
        tags=tuple(row.tags),
        workspace=row.scope or None,
        pinned=row.pinned,
        added=row.added,
        updated=row.updated,
        sources=tuple(sources),
        specs=tuple(specs),
        conflicts_with=tuple(row.conflicts_with),
        extra=tuple((key, value) for key, value in extra),
        file=row.file,
        line=row.line,
    )


_KIND = "seniority"


def oldest_first(entries: Sequence[Entry], index: Index, private: Private) -> list[Entry]:
    """The order in which to index notes that arrive together. With no more to go by, a reworded one is newer."""
    ordered = sorted(entries, key=lambda entry: entry.note.updated)
    if not index.db.execute("SELECT 1 FROM notes LIMIT 1").fetchone():
        ranks = private.all(_KIND)
        places = [place for place, entry in enumerate(ordered) if entry.note.id in ranks]
        ranked = sorted((ordered[place] for place in places), key=lambda entry: ranks[entry.note.id])
        for place, entry in zip(places, ranked, strict=True):
            ordered[place] = entry
    return ordered


def remember(index: Index, private: Private) -> None:
    query = "SELECT id, num FROM notes WHERE id IN (SELECT one FROM links UNION SELECT other FROM links)"
    ranks, known = dict(index.db.execute(query)), private.all(_KIND)
    private.delete(_KIND, known.keys() - ranks.keys())
    private.put(_KIND, dict(ranks.items() - known.items()))
