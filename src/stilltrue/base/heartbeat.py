"""The hooks' own record: when each last ran and how that went, for `doctor`, and which event it last served."""

from __future__ import annotations

import os
import time
import zlib

from stilltrue.base import cache
from stilltrue.base.database import Database

# For a payload so broken that it does not show who sent it.
UNKNOWN = "unknown"
# A failure that no later run has followed stops being news.
_SECONDS_NEWS = 86400
# Equal payloads are two events if they are further apart than this, or if another came between them.
_SECONDS_APART, _SECONDS_APART_WITH_ID = 3, 60
# `heartbeats` has a hook's latest run that failed, and its latest that did not.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS heartbeats(
    harness TEXT, hook TEXT, failed INTEGER, at REAL, ms REAL, error TEXT, PRIMARY KEY(harness, hook, failed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events(session TEXT PRIMARY KEY, event INTEGER, at REAL) WITHOUT ROWID
"""


class HookRun:
    def __init__(self, hook: str, at: float, ms: float, error: str) -> None:
        self.hook = hook
        self.at = at
        self.ms = ms
        self.error = error


def database() -> Database:
    """One for all profiles, as a hook writes to it before it knows its own. It holds no note and no prompt."""
    return Database(os.path.join(cache.folder(), "hooks.db"), _SCHEMA, disposable=True)


def record(db: Database, harness: str, hook: str, seconds: float, error: str = "") -> None:
    run = (harness, hook, bool(error), time.time(), round(seconds * 1000, 1), error)
    db.write("INSERT OR REPLACE INTO heartbeats VALUES (?, ?, ?, ?, ?, ?)", run)


def claim_event(db: Database, session: str, payload: bytes, *, has_id: bool = False) -> bool:
    """False for a repeat, as comes where two settings files register the hook. In doubt, twice beats not at all."""
    now = time.time()
    db.write("DELETE FROM events WHERE abs(? - at) > ?", (now, _SECONDS_APART_WITH_ID))
    claim = """
    INSERT INTO events VALUES (?1, ?2, ?3) ON CONFLICT(session) DO UPDATE SET event = ?2, at = ?3
    WHERE event != ?2 OR ?3 - at > ?4
    """
    seconds = _SECONDS_APART_WITH_ID if has_id else _SECONDS_APART
    return db.write(claim, (session, zlib.crc32(payload), now, seconds)) != 0


class Pulse:
    """One harness's latest run, and its latest failure."""

    def __init__(self, harness: str) -> None:
        self._harness = harness
        query = "SELECT hook, at, ms, error FROM heartbeats WHERE harness = ? ORDER BY at, failed DESC"
        runs = [HookRun(*row) for row in database().rows(query, (harness,))]
        self.latest = runs[-1] if runs else None
        self.last_error = next((run for run in reversed(runs) if run.error), None)
        last_by_hook = {run.hook: run for run in runs}.values()
        self._failing = [run for run in last_by_hook if run.error and time.time() - run.at < _SECONDS_NEWS]

    def problems(self) -> list[str]:
        return [f"The {run.hook} hook's last run failed: {run.error}" for run in self._failing]

    def acknowledge(self) -> None:
        """Stop counting past failures as problems. The last stays on show."""
        database().write_many(
            "INSERT OR REPLACE INTO heartbeats VALUES (?, ?, 0, ?, ?, '')",
            [(self._harness, run.hook, run.at, run.ms) for run in self._failing],
        )
