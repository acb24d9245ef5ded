"""What hooks read of private state: what waits for the person. They take no lock."""

import os
import sqlite3

from stilltrue.config.routing import Settings
from stilltrue.store.index_read import Catalog, marks


def corrections(catalog: Catalog) -> dict[str, str]:
    """By a note's id, the id of a proposal to reword or withdraw it."""
    found = _read_state(
        catalog.settings,
        "SELECT json_extract(note, '$.supersedes') AS target, id, json_extract(note, '$.action'),"
        " json_extract(note, '$.text') FROM held WHERE status = 'proposed' AND target IS NOT NULL",
    )
    texts = {row.id: row.text for row in catalog.rows({target for target, *_ in found})} if found else {}
    return {target: key for target, key, action, text in found if action or text != texts.get(target)}


def count_waiting(settings: Settings) -> int:
    """Of the proposed and quarantined notes in scope."""
    return len(_read_state(settings, "SELECT id FROM held WHERE status IN ('proposed', 'quarantined')"))


def has_shared(settings: Settings) -> bool:
    """Whether a note in scope waits for its line in an agent file to be merged."""
    return bool(
        _read_state(settings, "SELECT json_extract(value, '$[0]') AS scope FROM state WHERE kind = 'shared'")
    )


def _read_state(settings: Settings, query: str) -> list[tuple[str, ...]]:
    """The rows whose `scope` is read here. A file that cannot be read just now has none: a hook does not wait."""
    path = os.path.join(settings.private, "state.db")
    if not os.path.exists(path):
        return []
    db = sqlite3.connect(path, timeout=0.2)
    try:
        return db.execute(f"{query} AND scope IN ({marks(settings.scopes)})", settings.scopes).fetchall()
    except sqlite3.Error:
        return []
    finally:
        db.close()
