"""What hooks read of the index. They take no lock."""

from __future__ import annotations

import json
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from sqlite3 import Connection

from stilltrue.config.routing import Settings

TYPE_CHECKING = False  # Every hook loads this module, and `typing` is slow to load.
if TYPE_CHECKING:
    from typing import Any

# Raise it when a query here or in `search` would fail on the last release's index. A hook checks only this number,
# as it cannot rebuild; any other change is found by `index_stamp`.
VERSION = 5001
# How a full or read-only disk shows.
_NO_ROOM = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
# The key of a bullet's metadata that names a file which the note was imported from, and follows.
FROM = "from"
COLUMNS = (
    "num, id, file, line, scope, text, heading, origin, pinned, added, updated, revision,"
    " tags, checks, conflicts_with, paths, cues, unchecked"
)

# A key of the table `places` is one of these kinds, and a name. Paths in keys and patterns are in lower case.
# A file by its name. The pattern is how its path ends, and starts with `//` if it is the whole path.
FILE = "f:"
FOLDER = "d:"
# A glob by the folders before its first wildcard or, if it has none, by its ending, as `*.sql`.
GLOB = "g:"
SYMBOL = "s:"
COMMAND = "c:"
# Key, pattern and weight, then the note's id, revision and origin, and whether it has `paths`.
Place = tuple[str, str, float, str, str, str, bool]
_MOST_PLACES, _MOST_RECENT = 2000, 200


class Row:
    """An active note, as far as the hooks need it."""

    __slots__ = tuple(COLUMNS.replace("cues", "when").split(", "))  # WHEN is a keyword of SQL
    num: int
    id: str
    file: str
    line: int
    scope: str
    text: str
    heading: str
    origin: str
    pinned: bool
    added: str
    updated: str
    revision: str
    tags: list[str]
    checks: list[str]
    conflicts_with: list[str]
    paths: list[str]
    when: list[str]
    unchecked: list[str]

    def __init__(self, values: Sequence[Any]) -> None:
        self.num, self.id, self.file, self.line, self.scope, self.text, self.heading, self.origin = values[:8]
        self.pinned = bool(values[8])
        self.added, self.updated, self.revision = values[9:12]
        self.tags, self.checks, self.conflicts_with, self.paths, self.when, self.unchecked = [
            [] if cell == "[]" else json.loads(cell) for cell in values[12:18]
        ]

    @property
    def age(self) -> tuple[str, int]:
        """Greater for the newer note."""
        return self.updated or self.added, self.num


class Catalog:
    def __init__(self, db: Connection, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self.adopt_aliases(settings)

    @classmethod
    def open(cls, settings: Settings, *, to_write: bool = False) -> Catalog | None:
        """None if no index of this version exists. A damaged one raises sqlite3.DatabaseError."""
        if not os.path.exists(settings.index):
            return None
        try:
            return cls._over(settings.index, settings)
        except sqlite3.OperationalError as error:
            log = settings.index + "-wal"
            has_log = os.path.exists(log) and os.path.getsize(log) > 0
            if to_write or has_log or error.sqlite_errorcode & 0xFF not in _NO_ROOM:
                raise
        # Even a reader makes two files beside the database. With nothing in the log, it can do without them.
        path = settings.index.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
        return cls._over(f"file:{path}?immutable=1", settings, is_uri=True)

    @classmethod
    def _over(cls, path: str, settings: Settings, *, is_uri: bool = False) -> Catalog | None:
        db = sqlite3.connect(path, timeout=1, isolation_level=None, uri=is_uri)
        try:
            if db.execute("PRAGMA user_version").fetchone()[0] == VERSION:
                return cls(db, settings)
        except sqlite3.Error:
            db.close()
            raise
        db.close()
        return None

    def is_outdated(self) -> bool:
        """Whether other code built it. It can be read meanwhile."""
        from stilltrue.store.index_stamp import STAMP

        return bool(self._cell("PRAGMA application_id") != STAMP)

    def close(self) -> None:
        self.db.close()

    def adopt_aliases(self, settings: Settings) -> None:
        """Let a workspace also cover the files that list it as an alias."""
        if workspace := settings.workspace:
            found = self.db.execute("SELECT scope FROM aliases WHERE alias = ?", (workspace.id,))
            workspace.adopt([scope for (scope,) in found])

    def rows(self, ids: Collection[str]) -> list[Row]:
        """Those of these notes that are active."""
        return self._rows(f"id IN ({marks(ids)})", tuple(ids))

    def in_scope(self) -> list[Row]:
        """This workspace's notes and the global ones."""
        return [*map(Row, self._in_scope(COLUMNS, "1"))]

    def pinned(self) -> list[Row]:
        """Oldest first."""
        return sorted(map(Row, self._in_scope(COLUMNS, "pinned")), key=lambda row: row.num)

    def awaits_checks(self) -> list[Row]:
        """The hand-written or older notes that this checkout has yet to derive checks for."""
        return [*map(Row, self._in_scope(COLUMNS, "underived"))]

    def checks_in_scope(self) -> dict[str, str]:
        """By id, the checks of each note that has any, as JSON."""
        return dict(self._in_scope("id, checks", "checks != '[]'"))

    def newest_first(self, scopes: Sequence[str] | None = None) -> list[Row]:
        """The notes of these scopes, or of all."""
        where = "1" if scopes is None else f"scope IN ({marks(scopes)})"
        return self._rows(f"{where} ORDER BY max(added, updated) DESC, num DESC", scopes or ())

    def places_under(self, keys: Collection[str]) -> list[Place]:
        """Of the notes in scope, heaviest first."""
        scopes = self.settings.scopes
        return self.db.execute(
            "SELECT key, pattern, weight, id, revision, origin, paths != '[]' FROM places CROSS JOIN notes USING (num)"
            f" WHERE key IN ({marks(keys)}) AND places.scope IN ({marks(scopes)})"
            f" ORDER BY weight DESC, num DESC LIMIT {_MOST_PLACES}",
            (*keys, *scopes),
        ).fetchall()

    def most_general_first(self) -> Iterator[Row]:
        """The unpinned notes without `paths`: those about no file, then those that name one.

        Of each kind, what was said or saved by hand is before what was imported, and the newest is first.
        """
        scopes = self.settings.scopes
        is_placed = (
            f"EXISTS (SELECT 1 FROM places WHERE places.num = notes.num AND key NOT GLOB '{COMMAND}*')"
        )
        for placed in (f"NOT {is_placed}", is_placed):
            for origin in ("origin != 'external'", "origin = 'external'"):
                # The plus keeps SQLite from the index on scopes, with which it would read and sort every row.
                query = (
                    f"SELECT {COLUMNS} FROM notes WHERE {origin} AND +scope IN ({marks(scopes)})"
                    f" AND NOT pinned AND paths = '[]' AND {placed} ORDER BY num DESC"
                )
                yield from map(Row, self.db.execute(query, scopes))

    def recent_paths(self) -> list[str]:
        """The `paths` of the newest unpinned notes that have any."""
        has_paths = f"num IN (SELECT num FROM places WHERE key GLOB '{GLOB}*') AND paths != '[]'"
        rows = self._in_scope("paths", f"{has_paths} AND NOT pinned ORDER BY num DESC LIMIT {_MOST_RECENT}")
        return [glob for (paths,) in rows for glob in json.loads(paths)]

    def stamp(self) -> str:
        """A value that changes when any note does, or the scopes that are read."""
        signatures = self._cell("SELECT CAST(group_concat(signature) AS BLOB) FROM files") or b""
        return f"{zlib.crc32(signatures)} {self._cell('SELECT max(num) FROM notes')} {self.settings.scopes}"

    def count(self) -> int:
        """Of every scope."""
        return int(self._cell("SELECT count(*) FROM notes"))

    def count_in_scope(self) -> int:
        scopes = self.settings.scopes
        return int(
            self._cell(f"SELECT total(notes) FROM search_sizes WHERE scope IN ({marks(scopes)})", *scopes)
        )

    def scopes_in_use(self) -> list[str]:
        return [scope for (scope,) in self.db.execute("SELECT scope FROM search_sizes WHERE notes > 0")]

    def fingerprint_of(self, note_id: str) -> str | None:
        found: str | None = self._cell("SELECT fingerprint FROM notes WHERE id = ?", note_id)
        return found

    def followed_files(self, note_id: str) -> list[str]:
        """Those that a note was imported from, as its bullet spells them."""
        rest = self._cell("SELECT rest FROM notes WHERE id = ?", note_id)
        return [value for key, value in json.loads(rest)[-1] if key == FROM] if rest else []

    def signature_of(self, path: str) -> str | None:
        found: str | None = self._cell("SELECT signature FROM files WHERE path = ?", path)
        return found

    def signatures(self) -> dict[str, str]:
        """What `files.signature` gave for each file when it was indexed."""
        return dict(self.db.execute("SELECT path, signature FROM files"))

    def problems(self) -> dict[str, str]:
        """The files that could not be read, each with the cause."""
        return dict(self.db.execute("SELECT path, problem FROM files WHERE problem != ''"))

    def _in_scope(self, columns: str, where: str) -> sqlite3.Cursor:
        scopes = self.settings.scopes
        return self.db.execute(
            f"SELECT {columns} FROM notes WHERE scope IN ({marks(scopes)}) AND {where}", scopes
        )

    def _rows(self, where: str, values: Sequence[object]) -> list[Row]:
        return [Row(found) for found in self.db.execute(f"SELECT {COLUMNS} FROM notes WHERE {where}", values)]

    def _cell(self, query: str, *values: object) -> Any:
        found = self.db.execute(query, values).fetchone()
        return found and found[0]


def marks(values: Collection[object]) -> str:
    """Placeholders for an SQL `IN` list."""
    return ",".join("?" * len(values))
