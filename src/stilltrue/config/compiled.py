"""Answers that are slow to work out, kept in the cache folder until a file that they came from changes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from stilltrue.base import files, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Sources(dict[str, str]):
    """The signature of each file that an answer depends on, whether or not the file exists."""

    def add(self, path: str) -> None:
        """Call it before reading the file, so that a change in between shows."""
        self.setdefault(path, files.signature(path))


def load(name: str, key: list[str | None], build: Callable[[Sources], Any]) -> Any:
    """The JSON value that `build` gives. `key` has all that it depends on besides files."""
    path = os.path.join(folders.hook_folder(), name)
    # An upgrade replaces this file, and so discards what the last version compiled.
    key = [*key, files.signature(__file__)]
    try:
        kept = json.loads(files.read(path) or b"")
        if kept["key"] == key and all(files.signature(file) == was for file, was in kept["sources"].items()):
            return kept["value"]
    except (OSError, ValueError, KeyError, TypeError):
        pass
    sources = Sources()
    value = build(sources)
    try:
        files.write(
            path, json.dumps({"key": key, "sources": sources, "value": value}).encode(), durable=False
        )
    except OSError:
        pass  # Without the cache, the next run is only slower.
    return value
