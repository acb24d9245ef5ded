"""The index's tables of what each note is about, and of the files that its checks rest on.

A key is a kind and a name. Paths in keys and patterns are in lower case.
"""

from __future__ import annotations

from stilltrue.store.index_read import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from sqlite3 import Connection

    from stilltrue.store.index_read import Catalog

    Place = tuple[str, str, float, str, str, str]

# A file by its name. The pattern is how its path ends, and starts with `//` if it is the whole path.
FILE = "f:"
FOLDER = "d:"
# A glob by the folders before its first wildcard or, if it has none, by its ending, as `*.sql`.
GLOB = "g:"
SYMBOL = "s:"
COMMAND = "c:"

SCHEMA = """
CREATE TABLE places(
    key TEXT, scope TEXT, num INTEGER, pattern TEXT, weight REAL, PRIMARY KEY(key, scope, num, pattern)
) WITHOUT ROWID;
CREATE INDEX places_num ON places(num);
CREATE TABLE watched(scope TEXT, path TEXT, num INTEGER, PRIMARY KEY(scope, path, num)) WITHOUT ROWID;
CREATE INDEX watched_num ON watched(num)
"""
_MOST_ROWS = 2000


def under(catalog: Catalog, keys: Collection[str]) -> list[Place]:
    """Key, pattern, weight, and the note's id, revision and origin, for the notes in scope, heaviest first."""
    scopes = catalog.settings.scopes
    return catalog.db.execute(
        "SELECT key, pattern, weight, id, revision, origin FROM places CROSS JOIN notes USING (num)"
        f" WHERE key IN ({marks(keys)}) AND places.scope IN ({marks(scopes)})"
        f" ORDER BY weight DESC, num DESC LIMIT {_MOST_ROWS}",
        (*keys, *scopes),
    ).fetchall()


def watched(catalog: Catalog, among: Collection[str] | None = None) -> list[str]:
    """The paths that a check in scope rests on."""
    scopes = catalog.settings.scopes
    query = f"SELECT DISTINCT path FROM watched WHERE scope IN ({marks(scopes)})"
    if among is not None:
        query += f" AND path IN ({marks(among)})"
    return [path for (path,) in catalog.db.execute(query, (*scopes, *(among or ())))]


def resting_on(catalog: Catalog, paths: Sequence[str]) -> dict[str, list[str]]:
    """By a note's id, those of these paths that its checks rest on."""
    scopes, found = catalog.settings.scopes, dict[str, list[str]]()
    query = f"SELECT id FROM watched CROSS JOIN notes USING (num) WHERE watched.scope IN ({marks(scopes)}) AND path = ?"
    for path in paths:
        for (note_id,) in catalog.db.execute(query, (*scopes, path)):
            found.setdefault(note_id, []).append(path)
    return found


def remove(db: Connection, nums: Sequence[int]) -> None:
    for table in ("places", "watched"):
        db.executemany(f"DELETE FROM {table} WHERE num = ?", [(num,) for num in nums])


def add(
    db: Connection, places: Iterable[tuple[str, str, int, str, float]], files: Iterable[tuple[str, str, int]]
) -> None:
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", places)
    db.executemany("INSERT OR IGNORE INTO watched VALUES (?, ?, ?)", files)
