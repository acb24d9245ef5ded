"""When each harness last ran each hook, and how that went. Hooks write it and `doctor` reads it."""

from __future__ import annotations

import os
import time

from stilltrue.base import folders
from stilltrue.base.database import Database

# For a payload so broken that it does not show who sent it.
UNKNOWN = "unknown"
# A failure that no later run has followed stops being news.
_SECONDS_NEWS = 86400
# `heartbeats` has a hook's latest run that failed, and its latest that did not. `deliveries` has each session's
# latest event, for `stilltrue_hooks.deliveries`.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS heartbeats(
    harness TEXT, hook TEXT, failed INTEGER, at REAL, ms REAL, error TEXT, PRIMARY KEY(harness, hook, failed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS deliveries(session INTEGER PRIMARY KEY, event INTEGER, answered INTEGER, at REAL)
"""


class HookRun:
    def __init__(self, hook: str, at: float, ms: float, error: str) -> None:
        self.hook = hook
        self.at = at
        self.ms = ms
        self.error = error


def database() -> Database:
    """One for all profiles, as a hook writes to it before it knows its own. It holds no note and no prompt."""
    return Database(os.path.join(folders.hook_folder(), "hooks.db"), _SCHEMA)


def record(db: Database, harness: str, hook: str, seconds: float, error: str = "") -> None:
    run = (harness, hook, bool(error), time.time(), round(seconds * 1000, 1), error)
    db.write("INSERT OR REPLACE INTO heartbeats VALUES (?, ?, ?, ?, ?, ?)", run)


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
