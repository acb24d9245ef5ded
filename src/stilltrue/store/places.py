"""The index's table of what each note is about: files, folders, symbols and commands.

A key is a kind and a name. Paths in keys and patterns are in lower case.
"""

import json
from collections.abc import Collection, Iterator

from stilltrue.store.index_read import COLUMNS, Catalog, Row, marks

# Key, pattern and weight, then the note's id, revision and origin, and whether it has `paths`.
Place = tuple[str, str, float, str, str, str, bool]
# A note's id, a file or glob that it is about, and whether that is one of its `paths`.
NoteFile = tuple[str, str, bool]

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
_MOST_ROWS, _MOST_RECENT = 2000, 200


def under(catalog: Catalog, keys: Collection[str]) -> list[Place]:
    """Of the notes in scope, heaviest first."""
    scopes = catalog.settings.scopes
    return catalog.db.execute(
        "SELECT key, pattern, weight, id, revision, origin, paths != '[]' FROM places CROSS JOIN notes USING (num)"
        f" WHERE key IN ({marks(keys)}) AND places.scope IN ({marks(scopes)})"
        f" ORDER BY weight DESC, num DESC LIMIT {_MOST_ROWS}",
        (*keys, *scopes),
    ).fetchall()


def most_general_first(catalog: Catalog) -> Iterator[Row]:
    """The unpinned notes without `paths`: those about no file, then those that name one.

    Of each kind, what was said in a session or saved by hand is before what was imported, and the newest is first.
    """
    scopes = catalog.settings.scopes
    is_placed = f"EXISTS (SELECT 1 FROM places WHERE places.num = notes.num AND key NOT GLOB '{COMMAND}*')"
    for placed in (f"NOT {is_placed}", is_placed):
        for origin in ("origin != 'external'", "origin = 'external'"):
            # The plus keeps SQLite from the index on scopes, with which it would read and sort every row.
            query = (
                f"SELECT {COLUMNS} FROM notes WHERE {origin} AND +scope IN ({marks(scopes)})"
                f" AND NOT pinned AND paths = '[]' AND {placed} ORDER BY num DESC"
            )
            yield from map(Row, catalog.db.execute(query, scopes))


def recent_files(catalog: Catalog) -> list[NoteFile]:
    """The files of the newest notes in scope, as the notes spell them."""
    scopes = catalog.settings.scopes
    rows = catalog.db.execute(
        "SELECT id, paths, text || checks, key, pattern FROM notes CROSS JOIN places USING (num)"
        f" WHERE +notes.scope IN ({marks(scopes)}) AND substr(key, 1, 2) IN ('{FILE}', '{GLOB}')"
        f" ORDER BY num DESC LIMIT {_MOST_RECENT}",
        scopes,
    )
    found = []
    for note_id, paths, text, key, pattern in rows:
        name = pattern.lstrip("/") or key[2:]
        if paths != "[]":
            found += [(note_id, glob, True) for glob in json.loads(paths)]
        elif (start := text.lower().find(name)) >= 0:
            found.append((note_id, text[start : start + len(name)], False))
    return list(dict.fromkeys(found))
