"""Which indexed notes disagree. It is worked out here, so it covers every way in and changes no file."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection

from stilltrue.base.lookahead import Lookahead
from stilltrue.note import Note
from stilltrue.store.index_read import Row
from stilltrue.text.conflicts import conflict_keys, disagree

# Bullet metadata that names another note: a clash that sync met, and a pair that the person chose to keep.
STATED = "conflicts-with"
SETTLED = "kept-with"
_FOUND = "found"
# Only the newest notes under a key are compared, so that a common key cannot make writes quadratic.
_CANDIDATES = 12

SCHEMA = f"""
CREATE TABLE claims(key TEXT, num INTEGER, stance INTEGER, PRIMARY KEY(key, num)) WITHOUT ROWID;
CREATE TABLE links(one TEXT, other TEXT, kind TEXT, PRIMARY KEY(one, other, kind)) WITHOUT ROWID;
CREATE INDEX links_other ON links(other);
CREATE VIEW pairs AS
    SELECT one, other FROM links AS link
    WHERE kind != '{SETTLED}' AND one != other
    AND EXISTS (SELECT 1 FROM notes WHERE id = link.other)
    AND NOT EXISTS (SELECT 1 FROM links WHERE kind = '{SETTLED}'
        AND (one = link.one AND other = link.other OR one = link.other AND other = link.one))
"""
_CLAIMS = """
SELECT key, scope, stance, id, text FROM claims JOIN notes USING (num)
WHERE key IN (SELECT value FROM json_each(?)) ORDER BY num
"""
_RELIST = """
UPDATE notes SET conflicts_with = (SELECT json_group_array(other) FROM
    (SELECT other FROM pairs WHERE one = :id UNION SELECT one FROM pairs WHERE other = :id))
WHERE id = :id
"""


def disagreeing(db: Connection, note: Note) -> list[str]:
    """The ids of the indexed notes in the same scope that say otherwise."""
    return [other for _, other in _disagreements(db, [(note, conflict_keys(note.text))])]


def update(db: Connection, gone: Sequence[Row], new: Mapping[int, Note], lookahead: Lookahead) -> None:
    """Follow a change to the notes table. `new` has the notes by their `num`."""
    old_claims = [(key, row.num) for row in gone for key in conflict_keys(row.text)]
    db.executemany("DELETE FROM claims WHERE key = ? AND num = ?", old_claims)
    old_links = [(row.id, row.id, _FOUND) for row in gone]
    db.executemany("DELETE FROM links WHERE one = ? OR other = ? AND kind = ?", old_links)

    keys = {num: lookahead.call(conflict_keys, note.text) for num, note in new.items()}
    links = [(*pair, _FOUND) for pair in _disagreements(db, [(new[num], keys[num]) for num in new])]
    for note in new.values():
        links += [(note.id, other, kind) for kind, other in note.extra if kind in (STATED, SETTLED)]
    db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", links)
    claims = [(key, num, stance) for num in new for key, stance in keys[num].items()]
    db.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", claims)

    arrived = {note.id for note in new.values()}
    touched = {other for row in gone for other in row.conflicts_with}
    for pair in db.execute("SELECT one, other FROM links").fetchall():
        touched.update(() if arrived.isdisjoint(pair) else pair)
    db.executemany(_RELIST, [{"id": note_id} for note_id in touched])


def _disagreements(db: Connection, keyed: Sequence[tuple[Note, dict[str, int]]]) -> Iterator[tuple[str, str]]:
    """The id of each note, with that of an indexed or an earlier one that says otherwise."""
    claims = defaultdict(list)
    wanted = json.dumps([key for _, keys in keyed for key in keys])
    for key, scope, stance, other, text in db.execute(_CLAIMS, [wanted]):
        claims[key, scope].append((stance, other, text))
    for note, keys in keyed:
        candidates = {}
        for key, stance in keys.items():
            earlier = claims[key, note.scope]
            for other_stance, other, text in earlier[-_CANDIDATES:]:
                if other_stance != stance and other != note.id:
                    candidates[other] = text
            earlier.append((stance, note.id, note.text))
        yield from ((note.id, other) for other, text in candidates.items() if disagree(note.text, text))
