"""When each note was last given to an agent, or recalled, on this machine."""

import time
from typing import Any

from stilltrue.base import days, session
from stilltrue.checks.result import STALE
from stilltrue.recall.injected import INJECTED, RECALLED
from stilltrue.store.store import Store

_USED = "used"
# Longer than extraction looks back, as it tells by these rows which profile a session ran under.
_SESSION_DAYS = 45


def last_used(store: Store) -> dict[str, str]:
    """The day, by id."""
    found: dict[str, str] = store.private.all(_USED)
    for history in session.every_history(store.settings.private):
        for record in history:
            for note_id in _used_in(record):
                found[note_id] = max(found.get(note_id, ""), days.day_of(record["at"]))
    return found


def clear_old_sessions(store: Store) -> None:
    """What their records say of each note's use is kept."""
    store.private.put(_USED, last_used(store))
    moment = time.time() - _SESSION_DAYS * days.DAY
    session.forget_before(store.settings.private, moment)


def _used_in(record: dict[str, Any]) -> list[str]:
    if record["kind"] == INJECTED:
        # A warning that a note is stale is no use of it.
        return [note_id for note_id, given in record["notes"].items() if STALE not in given]
    return record["notes"] if record["kind"] == RECALLED else []
