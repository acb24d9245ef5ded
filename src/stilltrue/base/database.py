"""SQLite files that hooks share. A busy, damaged or read-only one never breaks a hook."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence

from stilltrue.base import files, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BUSY_SECONDS = 0.25
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """A file of data that can be made again. It is opened on first use, and replaced if it is damaged.

    `schema` is a script of `CREATE ... IF NOT EXISTS`, run when a table is missing, so that modules can share a file.
    """

    def __init__(self, path: str, schema: str) -> None:
        self.path = path
        self._schema = schema
        self._connection: sqlite3.Connection | None = None

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """The rows of a query, or of a write with `RETURNING`. Empty on a failure."""
        return self._attempt(lambda db: db.execute(sql, values).fetchall()) or []

    def write(self, sql: str, values: Sequence[object] = ()) -> int | None:
        """How many rows changed, or None on a failure."""
        return self.write_many(sql, [values])

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int | None:
        """`write` for each row, in one transaction."""
        listed = list(rows)

        def run(db: sqlite3.Connection) -> int:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return db.executemany(sql, listed).rowcount

        return self._attempt(run) if listed else 0

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    __del__ = close

    def _attempt(self, action: Callable[[sqlite3.Connection], Any]) -> Any:
        try:
            try:
                return action(self._open())
            except sqlite3.DatabaseError as error:
                self._repair(error)
                return action(self._open())
        except (sqlite3.Error, OSError, UnicodeEncodeError) as error:
            log.write(os.path.basename(self.path), f"{type(error).__name__}: {error}")
            return None

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            if not os.path.exists(self.path):
                files.claim(self.path)  # For the owner alone; SQLite gives its log the same mode.
            db = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            self._connection = db
            # One fsync can take longer than a whole hook may.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        return self._connection

    def _repair(self, error: sqlite3.DatabaseError) -> None:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            self.close()
            for suffix in ("-wal", "-shm", ""):
                files.remove(self.path + suffix)
        elif not str(error).startswith("no such table"):  # SQLite has no code of its own for this.
            raise error
        _use_wal(self._open())
        self._open().executescript(f"BEGIN IMMEDIATE; {self._schema}; COMMIT")


def _use_wal(db: sqlite3.Connection) -> None:
    """Changing the journal mode does not wait for other connections, so this does."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.002)
