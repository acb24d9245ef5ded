"""The config, data and cache folders."""

from __future__ import annotations

import os
import sys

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


def _override() -> str:
    home = os.environ.get("STILLTRUE_HOME", "").strip()
    return home and os.path.abspath(os.path.expanduser(home))
