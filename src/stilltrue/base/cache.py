"""The cache folder, and the slow answers that it keeps until their files change."""

from __future__ import annotations

import json
import os
import sys
import zlib
from collections.abc import Callable

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

APP = "stilltrue"


def chosen_home() -> str:
    """The folder that holds all our others, if the person has named one."""
    home = os.environ.get("STILLTRUE_HOME", "").strip()
    return home and os.path.abspath(os.path.expanduser(home))


def folder() -> str:
    """The one that platformdirs gives, which is too slow to load in a hook."""
    if home := chosen_home():
        return os.path.join(home, "cache")
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
        return os.path.join(local, APP, "Cache")
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(default), APP)


class Sources(dict[str, str]):
    """The signature of each file that an answer depends on, whether or not the file exists."""

    def add(self, path: str) -> None:
        """Call it before reading the file, so that a change in between shows."""
        self.setdefault(path, files.signature(path))


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def compiled(name: str, key: list[str | None], build: Callable[[Sources], Any]) -> Any:
    """The JSON value that `build` gives. `key` has all that it depends on besides files."""
    path = os.path.join(folder(), name)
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
    saved = json.dumps({"key": key, "sources": sources, "value": value})
    try:
        files.write(path, saved.encode(), durable=False)
    except OSError:
        pass  # Without the cache, the next run is only slower.
    return value
