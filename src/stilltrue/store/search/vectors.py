"""The notes' embeddings, kept in the index. `model` is the signature of the model that made them."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

from stilltrue.store.index_read import marks


def missing(db: Connection, model: str, limit: int) -> list[tuple[int, str]]:
    """The number and text of the newest notes that have none."""
    return db.execute(
        "SELECT num, text FROM notes WHERE NOT EXISTS"
        " (SELECT 1 FROM search_vectors WHERE num = notes.num AND model = ?) ORDER BY num DESC LIMIT ?",
        (model, limit),
    ).fetchall()


def save(db: Connection, model: str, embedded: Iterable[tuple[tuple[int, str], bytes]]) -> None:
    """Each vector comes with what `missing` gave: no lock is held while the model runs, so a note may have changed."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        db.executemany(
            "INSERT OR REPLACE INTO search_vectors SELECT num, ?, ? FROM notes WHERE num = ? AND text = ?",
            [(model, vector, *note) for note, vector in embedded],
        )


def in_scopes(db: Connection, model: str, scopes: Collection[str]) -> dict[int, bytes]:
    """The vector of each embedded note, by its number."""
    query = "SELECT num, vector FROM search_vectors JOIN notes USING (num) WHERE model = ? AND scope IN"
    return dict(db.execute(f"{query} ({marks(scopes)}) ORDER BY num", (model, *scopes)))
