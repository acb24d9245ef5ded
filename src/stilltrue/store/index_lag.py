"""Whether a reader can use the index as it is, without the lock."""

import os

from stilltrue.base import files
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.routing import Settings
from stilltrue.store import scan
from stilltrue.store.index_read import Catalog

# What a line, and a note that awaits its checks, cost beside their bytes.
_LINE, _UNDERIVED = 100, 400
_COUNTED_BELOW = 1_000_000


def index_lag(settings: Settings, catalog: Catalog | None) -> int:
    """The work that `gate.outside_edits.refresh` has, as about so many bytes to read; 0 if it has none."""
    if catalog and catalog.is_outdated():
        return index_lag(settings, None) or 1
    known, found = catalog.signatures() if catalog else {}, scan.signatures(settings.repo)
    sizes: dict[str, int] = {}
    for path, signature in known.items() ^ found.items():
        sizes[path] = max(sizes.get(path, 0), int(signature.split(":")[1]) + 1)
    size = sum(sizes.values())
    if size < _COUNTED_BELOW:
        size += _LINE * sum(_lines(os.path.join(settings.repo, path)) for path in sizes)
    size += _UNDERIVED * len(catalog.awaits_checks()) if catalog else 0
    other_work = os.path.exists(scan.journal_path(settings.private)) or (
        known and settings.workspace and not KnownCheckouts(settings.private).is_current(settings.workspace)
    )
    return size or int(bool(other_work))


def _lines(path: str) -> int:
    try:
        return (files.read(path) or b"").count(b"\n") if os.path.isfile(path) else 0
    except OSError:
        return 0
