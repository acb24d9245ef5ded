"""Search by meaning, for those who turn it on. Without the model, each function here finds nothing."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from stilltrue.base import background
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.recall import embeddings
from stilltrue.store.index_read import Catalog
from stilltrue.store.search import vectors

_BATCH = 256
_BLOCK = 1024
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
    nums, matrix = _vectors(catalog, encoder, "num", scopes) if encoder else ([], None)
    if not (encoder and nums):
        return {}
    return dict(zip(nums, (matrix @ encoder.embed([text])[0].astype("float32")).tolist(), strict=True))


def similar(catalog: Catalog, least: float = 0.85) -> list[tuple[str, str, float]]:
    """Pairs of notes in one scope with a cosine of at least `least`: two ids and that, closest first."""
    encoder = _encoder(catalog.settings)
    if not encoder:
        return []
    embed_backlog(catalog)
    pairs = []
    for scope in catalog.scopes_in_use():
        ids, matrix = _vectors(catalog, encoder, "id", [scope])
        for start in range(0, len(ids), _BLOCK):
            cosines = matrix[start : start + _BLOCK] @ matrix[start:].T
            for one, other in zip(*(cosines >= least).nonzero(), strict=True):
                if one < other:
                    pairs.append((ids[start + one], ids[start + other], float(cosines[one, other])))
    return sorted(pairs, key=lambda pair: (-pair[2], pair))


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


def _vectors(
    catalog: Catalog, encoder: embeddings.Model, key: str, scopes: Collection[str]
) -> tuple[list[Any], Any]:
    import numpy

    found = vectors.in_scopes(catalog.db, encoder.signature, scopes)
    rows = [(num if key == "num" else note_id, vector) for num, note_id, vector in found]
    flat = numpy.frombuffer(b"".join(vector for _, vector in rows), "float16")
    return [name for name, _ in rows], flat.astype("float32").reshape(len(rows), -1) if rows else flat
