"""Search by meaning, for those who turn it on. Without the model, each function here finds nothing."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress

from stilltrue.base import background
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.recall import embeddings
from stilltrue.store.index_read import Catalog
from stilltrue.store.search import vectors

_BATCH = 256
_FALLING_BACK = "Semantic search is on but has no model, so search goes by words alone."


def problem(settings: Settings) -> str | None:
    """Why search goes by words alone although `semantic` is on, and what to do about it."""
    if not settings["semantic"]:
        return (
            "`semantic_prompt` does nothing until `semantic` is true too."
            if settings["semantic_prompt"]
            else None
        )
    try:
        embeddings.load(embeddings.folder(settings))
    except StilltrueError as error:
        return f"{_FALLING_BACK} {error.detail}"
    return None


def prepare(settings: Settings, *, fetch: bool) -> str | None:
    """As `problem`, but with `fetch` first download the model, if it is wanted and no folder is named."""
    try:
        if fetch and settings["semantic"] and not settings["semantic_model"]:
            embeddings.fetch(embeddings.folder(settings))
    except StilltrueError as error:
        return f"{_FALLING_BACK} {error.detail}"
    return problem(settings)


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
    found = vectors.in_scopes(catalog.db, encoder.signature, scopes) if encoder else {}
    if not (encoder and found):
        return {}
    import numpy

    matrix = numpy.frombuffer(b"".join(found.values()), "float16").astype("float32").reshape(len(found), -1)
    return dict(zip(found, (matrix @ encoder.embed([text])[0].astype("float32")).tolist(), strict=True))


def _embed_batch(catalog: Catalog) -> int:
    encoder, db = _encoder(catalog.settings), catalog.db
    if not encoder:
        return 0
    missing = vectors.missing(db, encoder.signature, _BATCH)
    if missing:
        embedded = (each.astype("float16").tobytes() for each in encoder.embed([text for _, text in missing]))
        vectors.save(db, encoder.signature, zip(missing, embedded, strict=True))
    return len(missing)


def _encoder(settings: Settings) -> embeddings.Model | None:
    try:
        return embeddings.load(embeddings.folder(settings)) if settings["semantic"] else None
    except StilltrueError:
        return None  # `doctor` names the cause.
