"""The config, data and cache folders."""

import os

from stilltrue.base.cache import APP, chosen_home


def folders() -> dict[str, str]:
    if home := chosen_home():
        return {kind: os.path.join(home, kind) for kind in ("config", "data", "cache")}
    import platformdirs  # Most commands load this module, and find the folders in the cache.

    found = platformdirs.PlatformDirs(APP, appauthor=False)
    return {"config": found.user_config_dir, "data": found.user_data_dir, "cache": found.user_cache_dir}
