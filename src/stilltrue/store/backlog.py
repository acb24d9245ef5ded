"""Whether a reader can use the index as it is, without the lock. Light."""

from __future__ import annotations

import os

from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.store import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings
    from stilltrue.store.index_read import Catalog


def backlog(settings: Settings, catalog: Catalog | None) -> int:
    """Roughly how many bytes `gate.refresh` would read; 0 if it has nothing to do."""
    known, found = catalog.signatures() if catalog else {}, scan.signatures(settings.repo)
    size = sum(int(signature.split(":")[1]) + 1 for _, signature in found.items() - known.items())
    other_work = (
        known.keys() - found.keys()
        or os.path.exists(scan.journal_path(settings.private))
        or (catalog and catalog.awaits_checks())
        or (
            known
            and settings.workspace
            and not KnownCheckouts(settings.private).is_current(settings.workspace)
        )
    )
    return size or int(bool(other_work))
