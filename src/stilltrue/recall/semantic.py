"""Search by meaning, for those who turn it on. The model is all-MiniLM-L6-v2, and without it nothing is found."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from stilltrue.base import background, files
from stilltrue.base.decoding import well_formed
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.store.index_read import Catalog
from stilltrue.store.search import vectors

HUB_NAME = "Xenova/all-MiniLM-L6-v2"
_HUB_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_FILES = ("onnx/model.onnx", "tokenizer.json")
_LIBRARIES = ("onnxruntime", "tokenizers")
_INSTALL = "Install stilltrue again with its extra: in its checkout, `pip install '.[semantic]'`."
_MOST_TOKENS = 256
_MOST_CHARACTERS = 2000
_MODEL_BATCH = 32
_BATCH = 256
_NEEDS_SEMANTIC = "`semantic_prompt` does nothing until `semantic` is true too."


class Model:
    """`signature` changes with the model's file, so that vectors of two models are never compared."""

    def __init__(self, folder: str, signature: str) -> None:
        import onnxruntime
        import tokenizers

        self.signature = signature
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(_weights(folder), options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer = tokenizers.Tokenizer.from_file(os.path.join(folder, "tokenizer.json")).compile()
        self._shape = {"padding": tokenizers.Padding(), "truncation": tokenizers.Truncation(_MOST_TOKENS)}

    def embed(self, texts: Sequence[str]) -> Any:
        """A matrix with a unit vector for each text."""
        import numpy

        clean = [well_formed(text[:_MOST_CHARACTERS]) for text in texts]
        encoded = self._tokenizer.encode_batch(clean, **self._shape)
        ids = numpy.array([item.ids for item in encoded], "int64")
        mask = numpy.array([item.attention_mask for item in encoded], "int64")
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        pooled = (states * mask[:, :, None]).sum(axis=1)
        return pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True)


_cached_model = lru_cache(maxsize=1)(Model)


def problem(settings: Settings, *, fetch: bool = False) -> str | None:
    """Why search goes by words alone although `semantic` is on. `fetch` first downloads the usual model."""
    if not settings["semantic"]:
        return _NEEDS_SEMANTIC if settings["semantic_prompt"] else None
    try:
        _load(settings, may_fetch=fetch)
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
    # Texts of like length go together, since a batch is padded to its longest.
    missing = sorted(vectors.missing(db, encoder.signature, _BATCH), key=lambda note: len(note[1]))
    for start in range(0, len(missing), _MODEL_BATCH):
        batch = missing[start : start + _MODEL_BATCH]
        embedded = encoder.embed([text for _, text in batch]).astype("float16")
        vectors.save(db, encoder.signature, zip(batch, (each.tobytes() for each in embedded), strict=True))
    return len(missing)


def _encoder(settings: Settings) -> Model | None:
    try:
        return _load(settings) if settings["semantic"] else None
    except StilltrueError:
        return None  # `doctor` names the cause.


def _load(settings: Settings, *, may_fetch: bool = False) -> Model:
    """Raises StilltrueError("no-model"), with what to do. A model that the person has named is never fetched."""
    folder = os.path.join(settings.cache, "models.d", "all-MiniLM-L6-v2")
    if named := settings["semantic_model"]:
        folder = os.path.join(os.path.dirname(settings.config), os.path.expanduser(named))
    elif may_fetch:
        fetch(folder)
    _need(*_LIBRARIES)
    try:
        return _cached_model(folder, files.signature(_weights(folder)))
    except Exception as error:  # Both libraries raise bare exceptions for a missing or damaged file.
        raise StilltrueError(
            "no-model",
            f"The model.onnx and tokenizer.json in {folder} do not load ({error}). Put them there, or delete that "
            "folder, leave `semantic_model` empty and run `stilltrue config set semantic true` to fetch them.",
        ) from error


def _weights(folder: str) -> str:
    """The ONNX file: at the top of the folder, or where the hub's layout has it."""
    top = os.path.join(folder, "model.onnx")
    return top if os.path.isfile(top) else os.path.join(folder, "onnx", "model.onnx")


def fetch(folder: str) -> None:
    """Download the model. This is the only network request that recall ever makes."""
    _need(*_LIBRARIES, "huggingface_hub")
    if os.path.isfile(_weights(folder)) and os.path.isfile(os.path.join(folder, "tokenizer.json")):
        return
    from huggingface_hub import hf_hub_download

    try:
        for name in _HUB_FILES:
            hf_hub_download(HUB_NAME, name, revision=_HUB_REVISION, local_dir=folder)
    except Exception as error:  # The hub's client has no common base for its failures.
        raise StilltrueError(
            "no-model",
            f"Could not fetch {HUB_NAME} ({type(error).__name__}: {error}). Try again, or name a folder "
            "that holds it with `stilltrue config set semantic_model FOLDER`.",
        ) from error


def _need(*libraries: str) -> None:
    missing = [name for name in libraries if not find_spec(name)]
    if missing:
        raise StilltrueError("no-model", f"It needs {' and '.join(missing)}. {_INSTALL}")
