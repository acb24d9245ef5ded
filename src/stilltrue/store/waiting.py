"""What waits for review, read from private state by the hooks, which cannot afford to import `Note`."""

import os
import sqlite3

from stilltrue.config.routing import Settings
from stilltrue.store.index_read import Catalog, marks


def waiting(settings: Settings) -> list[tuple[str, ...]]:
    """The id, status and origin of each proposed or quarantined note in scope."""
    return _read(
        settings,
        "SELECT id, status, json_extract(note, '$.origin') FROM held"
        f" WHERE status IN ('proposed', 'quarantined') AND scope IN ({marks(settings.scopes)})",
    )


def corrections(catalog: Catalog) -> dict[str, str]:
    """By a note's id, the id of a proposal to reword or withdraw it."""
    found = _read(
        catalog.settings,
        "SELECT json_extract(note, '$.supersedes') AS target, id, json_extract(note, '$.action'),"
        " json_extract(note, '$.text') FROM held"
        f" WHERE status = 'proposed' AND scope IN ({marks(catalog.settings.scopes)}) AND target IS NOT NULL",
    )
    texts = {row.id: row.text for row in catalog.rows({target for target, *_ in found})} if found else {}
    return {target: key for target, key, action, text in found if action or text != texts.get(target)}


def has_shared(settings: Settings) -> bool:
    """Whether a note in scope waits for its line in an agent file to be merged."""
    query = "SELECT key FROM state WHERE kind = 'shared' AND json_extract(value, '$[0]') IN"
    return bool(_read(settings, f"{query} ({marks(settings.scopes)})"))


def _read(settings: Settings, query: str) -> list[tuple[str, ...]]:
    """No rows if the file cannot be read just now: a hook does not wait."""
    path = os.path.join(settings.private, "state.db")
    if not os.path.exists(path):
        return []
    db = sqlite3.connect(path, timeout=0.2)
    try:
        return db.execute(query, settings.scopes).fetchall()
    except sqlite3.Error:
        return []
    finally:
        db.close()
