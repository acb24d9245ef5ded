"""Making the index's tables, and filling those that follow the notes. A command that only reads needs none of it."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from sqlite3 import Connection, connect
from typing import Any, NamedTuple

from stilltrue.base.lookahead import Lookahead
from stilltrue.note import Note, text_hash
from stilltrue.store import conflicts, place_keys
from stilltrue.store.index_read import VERSION, Catalog, Row, marks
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


@cache
def blank_index() -> Connection:
    """The tables and word lists that every index starts as a copy of."""
    db = connect(":memory:", isolation_level=None, check_same_thread=False)
    statements = ("BEGIN IMMEDIATE", _SCHEMA, conflicts.SCHEMA, place_keys.SCHEMA, write.SCHEMA)
    db.executescript(";".join(statements))
    db.executemany("INSERT INTO search_words VALUES (?, ?)", write.compile_labels().items())
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute(f"PRAGMA application_id = {STAMP}")
    db.commit()
    return db


def exchange(
    index: Catalog, lookahead: Lookahead, leaving: Collection[str], entries: Sequence[IndexEntry]
) -> None:
    """Take some notes out and put others in. One that comes back with the same text keeps its age."""
    db = index.db
    highest = (db.execute(f"SELECT max(num) FROM {table}").fetchone() for table in ("notes", "ages"))
    last = max(num or 0 for (num,) in highest)
    gone = [row for note_id in leaving for row in index.rows([note_id])]
    # A note that lost a conflict may be brought back much later, and must not then count as the newer.
    in_conflict = [(row.id, text_hash(row.text), row.num) for row in gone if row.conflicts_with]
    db.executemany("REPLACE INTO ages VALUES (?, ?, ?)", in_conflict)
    ages = {(note_id, hashed): num for note_id, hashed, num in db.execute("SELECT * FROM ages")}
    ages |= {(row.id, text_hash(row.text)): row.num for row in gone}
    new = {
        ages.get((entry.note.id, text_hash(entry.note.text)), num): entry
        for num, entry in enumerate(entries, last + 1)
    }
    records = [_record(num, entry) for num, entry in new.items()]
    db.executemany("DELETE FROM notes WHERE num = ?", [(row.num,) for row in gone])
    if records:
        db.executemany(f"INSERT INTO notes VALUES ({marks(records[0])})", records)
    rows = [Row(record) for record in records]
    write.update(db, gone, rows)
    place_keys.update(db, gone, rows, lookahead)
    conflicts.update(db, gone, {num: entry.note for num, entry in new.items()}, lookahead)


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
