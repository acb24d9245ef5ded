"""Search by meaning, for those who turn it on. Without the model, each function here finds nothing."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress

from stilltrue.base import background
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.recall import embeddings
from stilltrue.store.index_read import Catalog, marks

_BATCH = 256
_VECTORS = "SELECT num, vector FROM search_vectors JOIN notes USING (num) WHERE scope IN ({}) AND model = ? ORDER BY 1"
_MISSING = """
SELECT num, text FROM notes WHERE NOT EXISTS (SELECT 1 FROM search_vectors WHERE num = notes.num AND model = ?)
ORDER BY num DESC LIMIT ?
"""
# No lock is held while the model runs, so a note may have changed meanwhile.
_SAVE = "INSERT OR REPLACE INTO search_vectors SELECT num, ?, ? FROM notes WHERE num = ? AND text = ?"
_NEEDS_SEMANTIC = "`semantic_prompt` does nothing until `semantic` is true too."


def problem(settings: Settings, *, fetch: bool = False) -> str | None:
    """Why search goes by words alone although `semantic` is on. `fetch` first downloads the usual model."""
    if not settings["semantic"]:
        return _NEEDS_SEMANTIC if settings["semantic_prompt"] else None
    try:
        embeddings.load(settings, may_fetch=fetch)
    except StilltrueError as error:
        return f"Semantic search is on but has no model, so search goes by words alone. {error.detail}"
    return None


def catch_up(catalog: Catalog) -> None:
    """Embed the notes that have no vector: a few hundred now, and any more in the background."""
    if _embed_batch(catalog) == _BATCH:
        background.spawn(catalog.settings, "embed")


def embed_backlog(catalog: Catalog) -> None:
    """Embed every note that has no vector, unless another process is at it."""
    from filelock import FileLock, Timeout

    with suppress(Timeout), FileLock(os.path.join(catalog.settings.private, "embed.lock"), 0, 0o600):
        while _embed_batch(catalog):
            pass


def closeness(catalog: Catalog, text: str, scopes: Collection[str]) -> dict[int, float]:
    """The cosine between a text and each embedded note of these scopes, by the note's number."""
    encoder = _encoder(catalog.settings)
    query = _VECTORS.format(marks(scopes))
    found = dict(catalog.db.execute(query, (*scopes, encoder.signature))) if encoder else {}
    if not (encoder and found):
        return {}
    import numpy

    matrix = numpy.frombuffer(b"".join(found.values()), "float16").astype("float32").reshape(len(found), -1)
    return dict(zip(found, (matrix @ encoder.embed([text])[0].astype("float32")).tolist(), strict=True))


def _embed_batch(catalog: Catalog) -> int:
    encoder, db = _encoder(catalog.settings), catalog.db
    if not encoder:
        return 0
    if missing := db.execute(_MISSING, (encoder.signature, _BATCH)).fetchall():
        vectors = [each.astype("float16").tobytes() for each in encoder.embed([text for _, text in missing])]
        with db:
            db.execute("BEGIN IMMEDIATE")
            for note, vector in zip(missing, vectors, strict=True):
                db.execute(_SAVE, (encoder.signature, vector, *note))
    return len(missing)


def _encoder(settings: Settings) -> embeddings.Model | None:
    try:
        return embeddings.load(settings) if settings["semantic"] else None
    except StilltrueError:
        return None  # `doctor` names the cause.
