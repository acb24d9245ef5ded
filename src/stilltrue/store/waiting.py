"""What waits for review, read from private state without the weight of `Private`. Light."""

from __future__ import annotations

import _sqlite3 as sqlite3  # The wrapper adds only date adapters, and loads `datetime` for them.
import os

from stilltrue.store.index_read import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings


def waiting(settings: Settings) -> list[tuple[str, str, str]]:
    """The id, status and origin of each proposed or quarantined note in scope; none if that cannot be read."""
    path = os.path.join(settings.private, "state.db")
    if not os.path.exists(path):
        return []
    query = (
        "SELECT id, status, json_extract(note, '$.origin') FROM held"
        f" WHERE status IN ('proposed', 'quarantined') AND scope IN ({marks(settings.scopes)})"
    )
    db = sqlite3.connect(path, timeout=0.2)
    try:
        return db.execute(query, settings.scopes).fetchall()
    except sqlite3.Error:
        return []
    finally:
        db.close()
