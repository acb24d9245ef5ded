"""Private state: what waits for the person, and what they have approved. Owner-only, and never in git."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from stilltrue.base import files
from stilltrue.errors import TRY_AGAIN, StilltrueError
from stilltrue.note import Note, from_record, text_hash, to_record
from stilltrue.store.index_read import marks

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_VERSION = 1
# Kinds of state, by note id.
SHARED = "shared"  # the project, file and heading that a note was shared to
IGNORED_HOME = "ignored-home"  # the file that a note was taken out of, if git ignores that
SHOWN = "shown"  # a proposal's revision as a terminal last showed it; empty if it has changed unseen
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS held(id TEXT UNIQUE, status TEXT, scope TEXT, hash TEXT, file TEXT, note TEXT);
CREATE INDEX IF NOT EXISTS held_hash ON held(hash);
CREATE INDEX IF NOT EXISTS held_file ON held(file);
CREATE TABLE IF NOT EXISTS admitted(fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS state(kind TEXT, key TEXT, value TEXT, PRIMARY KEY(kind, key)) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
COMMIT;
"""


class Private:
    """The table `held` has the notes that are not active. One with a `file` is a line that is withheld in its file.

    `admitted` has the fingerprints of the lines that passed the gate. `state` has small JSON values, by kind.
    """

    def __init__(self, folder: str, seconds: float = 30) -> None:
        self.path = os.path.join(folder, "state.db")
        self._seconds = seconds
        self._db: sqlite3.Connection | None = None
        self._batching = False

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def notes(self, status: str | None = None) -> list[Note]:
        """Those of one status, or of any. Here and below, oldest first."""
        return self._notes("status = ?", status) if status else self._notes("1")

    def note(self, note_id: str) -> Note | None:
        return next(iter(self._notes("id = ?", note_id)), None)

    def notes_with_prefix(self, prefix: str) -> list[Note]:
        return self._notes("id >= ? AND id < ?", prefix, prefix + "\x7f")

    def notes_with_hash(self, *hashes: str) -> list[Note]:
        return self._notes(f"hash IN ({marks(hashes)})", *hashes)

    def withdrawn_ids(self) -> list[str]:
        """Of the copies that are kept of retracted and quarantined notes."""
        query = "SELECT id FROM held WHERE status != 'proposed' AND file = ''"
        return [name for (name,) in self._read(query)]

    def withheld(self, path: str | None = None) -> list[Note]:
        """The lines that are withheld in place, in one file or in any."""
        return self._notes("file = ?", path) if path else self._notes("file > ''")

    def text_hashes(self) -> dict[str, str]:
        """The text hash of each note, by id. It spares a large write a query for every note."""
        return dict(self._read("SELECT id, hash FROM held"))

    def save_notes(self, notes: Iterable[Note], hashes: Mapping[str, str] = {}) -> None:
        """`hashes` has, by id, those that are not of the note's present text, as when that was erased."""
        rows = []
        for note in notes:
            hashed = hashes.get(note.id) or text_hash(note.text)
            data = json.dumps(to_record(note), ensure_ascii=False)
            rows.append((note.id, note.status, note.scope, hashed, note.file, data))
        self._write(
            "INSERT INTO held VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT(id) DO UPDATE SET status = excluded.status,"
            " scope = excluded.scope, hash = excluded.hash, file = excluded.file, note = excluded.note",
            rows,
        )

    def delete_notes(self, ids: Iterable[str]) -> None:
        self._write("DELETE FROM held WHERE id = ?", [(note_id,) for note_id in ids])

    def is_admitted(self, fingerprint: str) -> bool:
        return bool(self.admitted_among([fingerprint]))

    def admitted_among(self, fingerprints: Sequence[str]) -> set[str]:
        query = "SELECT fingerprint FROM admitted WHERE fingerprint IN (SELECT value FROM json_each(?))"
        return {found for (found,) in self._read(query, (json.dumps(fingerprints),))}

    def has_admitted(self) -> bool:
        """Whether the repo has ever had a note."""
        return bool(self._read("SELECT 1 FROM admitted LIMIT 1"))

    def admit(self, fingerprints: Iterable[str]) -> None:
        self._write("INSERT OR IGNORE INTO admitted VALUES (?)", [(value,) for value in fingerprints])

    def get(self, kind: str, key: str, default: Any = None) -> Any:
        found = self._read("SELECT value FROM state WHERE kind = ? AND key = ?", (kind, key))
        return json.loads(found[0][0]) if found else default

    def all(self, kind: str) -> dict[str, Any]:
        found = self._read("SELECT key, value FROM state WHERE kind = ?", (kind,))
        return {key: json.loads(value) for key, value in found}

    def put(self, kind: str, values: Mapping[str, object]) -> None:
        rows = [(kind, key, json.dumps(value)) for key, value in values.items()]
        self._write("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", rows)

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        self._write("DELETE FROM state WHERE kind = ? AND key = ?", [(kind, key) for key in keys])

    def forget(self, keys: Collection[str], quotes: Collection[bytes], spared: Collection[str]) -> None:
        """Delete the state under these keys, or that holds one of the quotes, but for the `spared` kinds."""
        for kind, key, value in self._read("SELECT kind, key, value FROM state"):
            is_quoting = any(quote in (key + value).encode() for quote in quotes)
            if kind not in spared and (key in keys or is_quoting):
                self.delete(kind, [key])

    def compact(self) -> None:
        """Rewrite the file, so that no free page keeps what was deleted."""
        self._read("VACUUM")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the writes inside one. The database is not touched unless there is a write."""
        outermost, self._batching = not self._batching, True
        try:
            yield
            if outermost and self._db and self._db.in_transaction:
                self._run("COMMIT")
        finally:
            if outermost:
                self._batching = False
                if self._db:
                    self._db.rollback()

    def _notes(self, where: str, *values: object) -> list[Note]:
        found = self._read(f"SELECT note FROM held WHERE {where} ORDER BY rowid", values)
        return [from_record(json.loads(data)) for (data,) in found]

    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return self._run(query, values) if self._db or os.path.exists(self.path) else []

    def _write(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with self.transaction():
                self._run(statement, rows, many=True)

    def _run(self, statement: str, values: Sequence[Any] = (), *, many: bool = False) -> list[Any]:
        try:
            db = self._db or self._connect()
            return (db.executemany if many else db.execute)(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise unusable(self.path, error) from error
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            detail = f"{self.path} is damaged ({error}). Run `stilltrue doctor --fix`; active notes are not affected."
            raise StilltrueError("private-damaged", detail) from error

    def _connect(self) -> sqlite3.Connection:
        files.claim(self.path)
        db = sqlite3.connect(self.path, timeout=self._seconds, isolation_level="IMMEDIATE")
        try:
            db.execute("PRAGMA secure_delete = ON")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            if found > _VERSION:
                detail = f"{self.path} was written by a newer stilltrue. Upgrade this one."
                raise StilltrueError("newer-format", detail)
            if not found:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()
            raise
        self._db = db
        return db


def is_damage(error: sqlite3.Error) -> bool:
    """Whether an error comes from the file, and not from a mistake in a query or from the system."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def unusable(path: str, error: sqlite3.OperationalError) -> StilltrueError:
    if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
        return StilltrueError("busy", f"Another program has {path} locked. Let it finish, and try again.")
    return StilltrueError("io", f"{path} cannot be used: {error}.", TRY_AGAIN)
