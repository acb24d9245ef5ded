"""SQLite files that hooks share. A busy, damaged or read-only one never breaks a hook."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BUSY_SECONDS = 0.25
# With no spill, a writer keeps readers out only while it commits.
_PRAGMAS = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """A file that is opened on first use, and replaced if it is damaged. Failures are logged, never raised.

    `schema` is a script of `CREATE ... IF NOT EXISTS`, run when a table is missing, so that modules can share a file.
    None waits for the disk: a single fsync can take longer than a whole hook may.
    Transactions are short, so there is no write-ahead log, whose two files take longer to set up than a query takes.
    A `disposable` one keeps no journal on disk either, and a crash may cost all its rows.
    """

    def __init__(
        self, path: str, schema: str, *, disposable: bool = False, busy_seconds: float = BUSY_SECONDS
    ) -> None:
        self.path = path
        self._schema = schema
        self._journal = "MEMORY" if disposable else "TRUNCATE"
        self._busy_seconds = busy_seconds
        self._connection: sqlite3.Connection | None = None

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """The rows of a query; none on a failure. It never creates the file."""
        if not self.exists():
            return []
        return self._attempt(lambda db: db.execute(sql, values).fetchall()) or []

    def write(self, sql: str, values: Sequence[object] = ()) -> int | None:
        """How many rows changed, or None on a failure."""
        changed: int | None = self._attempt(lambda db: db.execute(sql, values).rowcount)
        return changed

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int | None:
        """`write` for each row, in one transaction."""
        listed = list(rows)

        def run(db: sqlite3.Connection) -> int:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return db.executemany(sql, listed).rowcount

        return self._attempt(run) if listed else 0

    def compact(self) -> bool:
        """Rewrite the file, so that it keeps nothing of what was deleted."""
        return not self.exists() or self.write("VACUUM") is not None

    def exists(self) -> bool:
        return bool(self._connection) or os.path.exists(self.path)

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
            self._log(f"{type(error).__name__}: {error}")
            if _code(error) == sqlite3.SQLITE_BUSY:
                self._busy_seconds = 0  # Or a hook would wait again for each of its statements.
            self.close()
            return None

    def _log(self, message: str) -> None:
        from stilltrue.base import log  # Not on a hook's ordinary path.

        log.write(os.path.basename(self.path), message)

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            if not os.path.exists(self.path):
                files.claim(self.path)  # For the owner alone; SQLite gives its journal the same mode.
            self._connection = sqlite3.connect(
                self.path, timeout=self._busy_seconds, isolation_level=None, check_same_thread=False
            )
            self._connection.executescript(f"{_PRAGMAS}; PRAGMA journal_mode = {self._journal}")
        return self._connection

    def _repair(self, error: sqlite3.DatabaseError) -> None:
        if _code(error) in _DAMAGED:
            self._log(f"{error}; starting a new one")
            self.close()
            files.remove(self.path)
        elif not str(error).startswith("no such table"):  # SQLite has no code of its own for this.
            raise error
        self._open().executescript(f"BEGIN IMMEDIATE; {self._schema}; COMMIT")


def _code(error: Exception) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
