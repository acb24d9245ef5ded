"""Reads the search tables, and defines how a posting is packed.

FTS5's own bm25() scores every note that matches, which is too slow for a prompt. So a note is one FTS5 row for
each strength that its terms have in it, with that strength in the top bits of the rowid: the highest rowids
under a term are its strongest notes, and a query reads only those. A token is the number of a term in one
scope. That keeps scopes apart, and keeps words out of FTS5, which holds on to what is deleted from it.
"""

import json
from collections.abc import Collection, Sequence
from sqlite3 import Connection

from stilltrue.store.index_read import marks

NUM_BITS = 27
NUM_MASK = (1 << NUM_BITS) - 1
UNIT = 14  # The strength of a term that occurs once in a note of average length.
STRONGEST = 31
# A note that is not in English has each word a second time, after this mark: our stemmer may not know its endings.
FOREIGN = "^"


def tag_term(tag: str) -> str:
    return "#" + "-".join(tag.casefold().split())


def labels(db: Connection, keys: Collection[str]) -> dict[str, list[str]]:
    """What the vocabulary says of these terms and pairs of terms."""
    rows = db.execute(f"SELECT key, labels FROM search_words WHERE key IN ({marks(keys)})", tuple(keys))
    return {key: listed.split() for key, listed in rows}


def english_sign(word: str, listed: Collection[str]) -> int:
    """By its labels: 1 for a common word of English, -1 for one of another language, and 0 for any other."""
    if "foreign" in listed:
        return -1
    # Many languages have a word such as "a", "do" or "in".
    return int(len(word) > 2 and ("stop" in listed or "generic" in listed))


def sizes(db: Connection, scopes: Sequence[str] | None) -> dict[str, int]:
    """How many notes each of these scopes holds. None stands for every scope."""
    rows = db.execute("SELECT scope, notes FROM search_sizes WHERE notes > 0")
    return {scope: notes for scope, notes in rows if scopes is None or scope in scopes}


def tokens(db: Connection, terms: Collection[str], scopes: Collection[str]) -> list[tuple[str, int, str]]:
    """Those of `terms` that the scopes have: each with its count of notes and its FTS5 query."""
    return db.execute(
        "SELECT term, sum(notes), group_concat(token, ' OR ') FROM search_terms"
        f" WHERE term IN ({marks(terms)}) AND scope IN ({marks(scopes)}) GROUP BY term",
        (*terms, *scopes),
    ).fetchall()


def foreign_terms(db: Connection, start: str, most: int) -> list[str]:
    """The words of notes in other languages that begin so, without their mark."""
    statement = "SELECT DISTINCT substr(term, 2) FROM search_terms WHERE term BETWEEN ? AND ? LIMIT ?"
    return [term for (term,) in db.execute(statement, (FOREIGN + start, f"{FOREIGN}{start}\U0010ffff", most))]


def strongest(db: Connection, match: str, depth: int) -> list[int]:
    """The top postings for one of the queries that `tokens` gives."""
    # One JSON array is quicker to read than a row for each.
    statement = "SELECT group_concat(rowid) FROM (SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT ?)"
    found: list[int] = json.loads(f"[{db.execute(statement, (match, depth)).fetchone()[0] or ''}]")
    return found


def specific_terms(db: Connection, nums: Collection[int]) -> list[tuple[int, str, str, str]]:
    """The number, id, telling terms and cues of these notes. Commas part the cues, and spaces the terms."""
    statement = f"SELECT num, id, specific, cues FROM search_notes WHERE num IN ({marks(nums)})"
    return db.execute(statement, tuple(nums)).fetchall()
