"""The search tables inside the index. Writers call these inside the index's transaction."""

from __future__ import annotations

from stilltrue.recall.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

    from stilltrue.store.catalog import Row

VERSION = 1


def create(db: Connection) -> None:
    db.execute("CREATE VIRTUAL TABLE search USING fts5(terms, tokenize='ascii')")


def add(db: Connection, rows: Sequence[Row]) -> None:
    db.executemany(
        "INSERT INTO search(rowid, terms) VALUES (?, ?)",
        [(row.num, " ".join(terms(" ".join((row.text, row.heading, *row.tags))))) for row in rows],
    )


def remove(db: Connection, rows: Sequence[Row]) -> None:
    db.executemany("DELETE FROM search WHERE rowid = ?", [(row.num,) for row in rows])
