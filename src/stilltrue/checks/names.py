"""Finding a name in a project: the role that it has in a file, and the files that may have it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from stilltrue.checks import file_types, source
from stilltrue.checks.source import ABSENT


@lru_cache(maxsize=1024)  # Deriving a check, dating it and running it all ask, and an answer costs a parse.
def role_in(text: str, path: str, symbol: str) -> int:
    words = source.flag_words(symbol) if symbol.startswith("--") else source.parts(symbol)[-1:]
    return source.read(text, path).role(symbol) if any(word in text for word in words) else ABSENT


def candidates(symbol: str, files_with: Callable[..., list[dict[str, bool]]]) -> list[str]:
    """The files that may have a symbol, the likeliest to define it first."""
    *owners, name = source.parts(symbol)
    found: dict[str, bool] = {}
    for files in files_with(*search_words(symbol)):
        found = files | found
    squeezed = re.sub(r"[-_]", "", (owners[-1] if owners else name).lower())

    def rank(path: str) -> tuple[object, ...]:
        stem = file_types.module_names(path)[0].lower().replace("-", "").replace("_", "")
        return not found[path], file_types.is_peripheral(path), stem != squeezed, path.count("/"), path

    return sorted(found, key=rank)


def search_words(symbol: str) -> list[str]:
    """What to search for. A common word, such as `name`, would bring half of the project."""
    if symbol.startswith("--"):
        return [symbol, *(source.flag_words(symbol) if "-" in symbol[2:] else ())]
    if source.is_literal(symbol):
        return [symbol.lstrip("@/.")]
    *owners, name = source.parts(symbol)
    if not owners or owners[-1][0].isupper():
        return owners[-1:] or [name]
    return [next(filter(is_distinctive, (name, owners[-1])), symbol)]


def is_distinctive(symbol: str) -> bool:
    """Whether a name is too particular to be an ordinary word, or another thing's name by chance."""
    return bool(re.search(r"[A-Za-z0-9][-_.:#/]+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|^--|^_", symbol))


def is_within(path: str, place: str) -> bool:
    """Whether a path is the file, or in the folder, that a note named by the end of its path."""
    return f"/{place}" in f"/{path}" if place.endswith("/") else f"/{path}".endswith(f"/{place}")


def is_variable(symbol: str) -> bool:
    """Whether a name is spelled as environment variables are, which a program reads and never defines."""
    return symbol.isupper() and "_" in symbol and symbol.isidentifier()
