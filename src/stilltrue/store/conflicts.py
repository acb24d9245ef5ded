"""Which indexed notes disagree. It is worked out here, so it covers every way in and changes no file."""

import json
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from stilltrue.note import Note
from stilltrue.store.index_read import Row

# Bullet metadata that names another note: a clash that sync met, and a pair that the person chose to keep.
STATED = "conflicts-with"
SETTLED = "kept-with"
_FOUND = "found"
# Only the newest notes under a key are compared, so that a common key cannot make writes quadratic.
_CANDIDATES = 12
_LARGE_BATCH = 1000

SCHEMA = f"""
CREATE TABLE claims(
    scope TEXT, key TEXT, num INTEGER, stance INTEGER, PRIMARY KEY(scope, key, num)
) WITHOUT ROWID;
CREATE TABLE links(one TEXT, other TEXT, kind TEXT, PRIMARY KEY(one, other, kind)) WITHOUT ROWID;
CREATE INDEX links_other ON links(other);
CREATE VIEW pairs AS
    SELECT one, other FROM links AS link
    WHERE kind != '{SETTLED}' AND one != other
    AND EXISTS (SELECT 1 FROM notes WHERE id = link.other)
    AND NOT EXISTS (SELECT 1 FROM links WHERE kind = '{SETTLED}'
        AND (one = link.one AND other = link.other OR one = link.other AND other = link.one))
"""


def disagreeing(db: Connection, note: Note, keys: Mapping[str, int] | None = None) -> list[str]:
    """The ids of the indexed notes in the same scope that say otherwise."""
    from stilltrue.text.conflicts import conflict_keys, disagree

    candidates: dict[str, str] = {}
    for key, stance in (conflict_keys(note.text) if keys is None else keys).items():
        candidates.update(
            db.execute(
                "SELECT id, text FROM"
                " (SELECT num, stance FROM claims WHERE scope = ? AND key = ? ORDER BY num DESC LIMIT ?)"
                " JOIN notes USING (num) WHERE stance != ?",
                (note.scope, key, _CANDIDATES, stance),
            )
        )
    return [other for other, text in candidates.items() if other != note.id and disagree(note.text, text)]


def update(db: Connection, gone: Sequence[Row], new: Sequence[tuple[int, Note]]) -> None:
    """Follow a change to the notes table. `new` holds each note with its `num`."""
    # Imported here, so that a command that only reads does not load the word lists.
    from stilltrue.text.conflicts import conflict_keys

    touched: set[str] = set()
    for row in gone:
        touched.update(row.conflicts_with)
        claims = [(row.scope, key, row.num) for key in conflict_keys(row.text)]
        db.executemany("DELETE FROM claims WHERE scope = ? AND key = ? AND num = ?", claims)
        db.execute(
            "DELETE FROM links WHERE one = :id OR other = :id AND kind = :kind",
            {"id": row.id, "kind": _FOUND},
        )
    # Most keys have never been claimed with another stance, and a large batch gains by knowing which.
    stances = _stances(db) if len(new) > _LARGE_BATCH else None
    for num, note in new:
        contested = keys = conflict_keys(note.text)
        if stances is not None:
            contested = {
                key: stance
                for key, stance in keys.items()
                if stances.setdefault((note.scope, key), stance) != stance
            }
            stances.update({(note.scope, key): None for key in contested})
        named = [(note.id, value, key) for key, value in note.extra if key in (STATED, SETTLED)]
        found = [
            (note.id, other, _FOUND) for other in (disagreeing(db, note, contested) if contested else ())
        ]
        if named or found:
            db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", named + found)
            touched.update([note.id], (other for _, other, _ in named + found))
        if keys:
            db.executemany(
                "INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)",
                [(note.scope, key, num, stance) for key, stance in keys.items()],
            )
    arrived = {note.id for _, note in new}
    for pair in db.execute("SELECT one, other FROM links WHERE kind = ?", (STATED,)).fetchall():
        if pair[1] in arrived:
            touched.update(pair)
    for note_id in touched:
        others = db.execute(
            "SELECT other FROM pairs WHERE one = :id UNION SELECT one FROM pairs WHERE other = :id",
            {"id": note_id},
        )
        db.execute(
            "UPDATE notes SET conflicts_with = ? WHERE id = ?",
            (json.dumps([other for (other,) in others]), note_id),
        )


def _stances(db: Connection) -> dict[tuple[str, str], int | None]:
    """By scope and key, the stance that all its claims share, or None if they differ."""
    found = db.execute("SELECT scope, key, min(stance), max(stance) FROM claims GROUP BY scope, key")
    return {(scope, key): low if low == high else None for scope, key, low, high in found}
