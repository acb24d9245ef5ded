"""Whether a reader can use the index as it is, without the lock."""

import os

from stilltrue.config.routing import Settings
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.store import scan
from stilltrue.store.index_read import Catalog

# What a byte to read, and a note that awaits its checks, add to the work.
_BYTE, _UNDERIVED = 2, 400


def index_lag(settings: Settings, catalog: Catalog | None) -> int:
    """A measure of the work that `gate.outside_edits.refresh` has; 0 if it has none."""
    if catalog and catalog.is_outdated():
        return index_lag(settings, None) or 1
    known, found = catalog.signatures() if catalog else {}, scan.signatures(settings.repo)
    sizes: dict[str, int] = {}
    for path, signature in known.items() ^ found.items():
        sizes[path] = max(sizes.get(path, 0), int(signature.split(":")[1]) + 1)
    size = _BYTE * sum(sizes.values())
    size += _UNDERIVED * len(catalog.awaits_checks()) if catalog else 0
    other_work = os.path.exists(scan.journal_path(settings.private)) or (
        known and settings.workspace and not KnownCheckouts(settings.private).is_current(settings.workspace)
    )
    return size or int(bool(other_work))
