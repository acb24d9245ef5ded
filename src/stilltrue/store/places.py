"""The index's table of what each note is about: files, folders, symbols and commands.

A key is a kind and a name. Paths in keys and patterns are in lower case.
"""

from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection

from stilltrue.store.index_read import Catalog, marks

# Key, pattern and weight, then the note's id, revision and origin.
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
CREATE INDEX places_num ON places(num)
"""
_MOST_ROWS = 2000


def under(catalog: Catalog, keys: Collection[str]) -> list[Place]:
    """Of the notes in scope, heaviest first."""
    scopes = catalog.settings.scopes
    return catalog.db.execute(
        "SELECT key, pattern, weight, id, revision, origin FROM places CROSS JOIN notes USING (num)"
        f" WHERE key IN ({marks(keys)}) AND places.scope IN ({marks(scopes)})"
        f" ORDER BY weight DESC, num DESC LIMIT {_MOST_ROWS}",
        (*keys, *scopes),
    ).fetchall()


def remove(db: Connection, nums: Sequence[int]) -> None:
    db.executemany("DELETE FROM places WHERE num = ?", [(num,) for num in nums])


def add(db: Connection, places: Iterable[tuple[str, str, int, str, float]]) -> None:
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", places)
