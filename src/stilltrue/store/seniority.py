"""Which of two notes of one day is the newer. The index knows by order of arrival, and the repo does not say.

So that a rebuilt index does not turn a conflict round, private state keeps the order of the notes that are in one.
"""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.store.index import Entry, Index
from stilltrue.store.private import Private

_KIND = "seniority"


def oldest_first(entries: Sequence[Entry], index: Index, private: Private) -> list[Entry]:
    """The order in which to index notes that arrive together. With no more to go by, a reworded one is newer."""
    ordered = sorted(entries, key=lambda entry: entry.note.updated)
    if not index.db.execute("SELECT 1 FROM notes LIMIT 1").fetchone():
        ranks = private.all(_KIND)
        places = [place for place, entry in enumerate(ordered) if entry.note.id in ranks]
        ranked = sorted((ordered[place] for place in places), key=lambda entry: ranks[entry.note.id])
        for place, entry in zip(places, ranked, strict=True):
            ordered[place] = entry
    return ordered


def remember(index: Index, private: Private) -> None:
    query = "SELECT id, num FROM notes WHERE id IN (SELECT one FROM links UNION SELECT other FROM links)"
    ranks, known = dict(index.db.execute(query)), private.all(_KIND)
    private.delete(_KIND, known.keys() - ranks.keys())
    private.put(_KIND, dict(ranks.items() - known.items()))
