"""Reads the search tables, and defines how a posting is packed. Light.

A term has one row for each scope: an array of 32-bit postings, sorted, each a note's strength for the term
above its number. The array's length is the term's frequency and its tail holds the strongest notes, so a
query costs one statement and a bounded loop, where FTS5 would score every note that matches.
"""

from __future__ import annotations

from stilltrue.store.catalog import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from sqlite3 import Connection

# Raise it with any change to the search tables, to terms or to the word lists: indexes are then built again.
VERSION = 2

NUM_BITS = 27
NUM_MASK = (1 << NUM_BITS) - 1
UNIT = 14  # The strength of a term that occurs once in a note of average length.
STRONGEST = 31


def tag_term(tag: str) -> str:
    return "#" + "-".join(tag.casefold().split())


def labels(db: Connection, keys: Collection[str]) -> dict[str, list[str]]:
    """What the vocabulary says of these terms and pairs of terms."""
    rows = db.execute(f"SELECT key, labels FROM search_words WHERE key IN ({marks(keys)})", tuple(keys))
    return {key: listed.split() for key, listed in rows}


def sizes(db: Connection, scopes: Sequence[str] | None) -> dict[str, int]:
    """How many notes each of these scopes holds. None stands for every scope."""
    rows = db.execute("SELECT scope, notes FROM search_sizes WHERE notes > 0")
    return {scope: notes for scope, notes in rows if scopes is None or scope in scopes}


def read(db: Connection, terms: Collection[str], scopes: Collection[str]) -> dict[str, list[memoryview]]:
    """Each term's postings, an array for each scope that has any."""
    found: dict[str, list[memoryview]] = {}
    for term, data in db.execute(
        "SELECT term, postings FROM search_terms"
        f" WHERE term IN ({marks(terms)}) AND scope IN ({marks(scopes)})",
        (*terms, *scopes),
    ):
        found.setdefault(term, []).append(memoryview(data).cast("I"))
    return found


def specific_terms(db: Connection, nums: Collection[int]) -> list[tuple[int, str, str]]:
    """The number, id and telling terms of these notes."""
    statement = f"SELECT num, id, specific FROM search_notes WHERE num IN ({marks(nums)})"
    return db.execute(statement, tuple(nums)).fetchall()
