"""The config, data and cache folders, and the slow answers that the last one keeps until their files change."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

APP = "stilltrue"
_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA")


def folders() -> dict[str, str]:
    home = _override()
    if home:
        return {kind: os.path.join(home, kind) for kind in ("config", "data", "cache")}
    import platformdirs

    found = platformdirs.PlatformDirs(APP, appauthor=False)
    return {"config": found.user_config_dir, "data": found.user_data_dir, "cache": found.user_cache_dir}


def hook_folder() -> str:
    """Where the routing cache and the log are: the usual cache folder, found without platformdirs."""
    home = _override()
    if home:
        return os.path.join(home, "cache")
    if sys.platform == "win32":
        return os.path.join(
            os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"), APP, "Cache"
        )
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(default), APP)


def fingerprint() -> list[str]:
    """All that `folders` depends on."""
    home = _override()
    return [home] if home else [os.environ.get(name, "") for name in _VARIABLES]


class Sources(dict[str, str]):
    """The signature of each file that an answer depends on, whether or not the file exists."""

    def add(self, path: str) -> None:
        """Call it before reading the file, so that a change in between shows."""
        self.setdefault(path, files.signature(path))


def compiled(name: str, key: list[str | None], build: Callable[[Sources], Any]) -> Any:
    """The JSON value that `build` gives. `key` has all that it depends on besides files."""
    path = os.path.join(hook_folder(), name)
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


def _override() -> str:
    home = os.environ.get("STILLTRUE_HOME", "").strip()
    return home and os.path.abspath(os.path.expanduser(home))
