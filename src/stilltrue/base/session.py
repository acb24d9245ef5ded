"""A profile's `sessions.db`, and what the hooks have recorded in it about each session."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator

from stilltrue.base.database import BUSY_SECONDS, Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

FILE = "sessions.db"
# The kind of record that tells the next prompt that an agent has saved a note: an interrupted turn has no stop.
CLAIMED = "claimed"
# That of a compaction, and the source of an event that tells of one.
COMPACTED = "compacted"
# `sessions` names those that the release served, and `records` has what happened in each. `transcripts`
# belongs to `learn.pending`, and `claims` to `store.claims`. `daily_jobs` has the days on which a daily job was begun.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions(key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS records(num INTEGER PRIMARY KEY, session TEXT, kind TEXT, at REAL, data TEXT);
CREATE INDEX IF NOT EXISTS records_session ON records(session);
CREATE TABLE IF NOT EXISTS notices(num INTEGER PRIMARY KEY, kind TEXT, message TEXT, mentioned INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS transcripts(
    session TEXT PRIMARY KEY, at REAL, source TEXT, stopped_at REAL, read_path TEXT, read_signature TEXT
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS claims(note TEXT UNIQUE, claim TEXT);
CREATE TABLE IF NOT EXISTS daily_jobs(job TEXT, day TEXT, PRIMARY KEY(job, day)) WITHOUT ROWID
"""
# For a worker or a command, which can afford to wait.
PATIENT_SECONDS = 10


def database(private: str, busy_seconds: float = BUSY_SECONDS) -> Database:
    return Database(os.path.join(private, FILE), _SCHEMA, busy_seconds=busy_seconds)


class Session:
    """A record is `{"kind", "at", ...}`. Records hold ids and verdicts, never a prompt or a note's text."""

    def __init__(self, private: str, harness: str, session_id: str) -> None:
        self.harness = harness
        self.id = session_id
        self.key = key_of(harness, session_id)
        self.db = database(private)
        self._records: list[Record] | None = None

    def is_known(self) -> bool:
        """Whether the release served it under this profile. It kept no other record of a session's start."""
        return bool(self.db.rows("SELECT 1 FROM sessions WHERE key = ?", (self.key,)))

    def has_claims(self) -> bool:
        """Whether a note that an agent saved, in this session or another, has yet to be confirmed and shown."""
        return bool(self.db.rows("SELECT 1 FROM claims LIMIT 1"))

    def records(self, kind: str | None = None) -> list[Record]:
        """Oldest first. What other processes record after the first call is not among them."""
        if self._records is None:
            # Sessions that a harness gives no id cannot be told apart, so they remember nothing.
            self._records = _records_of(self.db, self.key) if self.id else []
        return [record for record in self._records if kind in (None, record["kind"])]

    def record(self, kind: str, **values: object) -> None:
        """If this fails, a note may be given twice, which beats not at all."""
        now = round(time.time(), 3)
        self._records = [*self.records(), {"kind": kind, "at": now, **values}]
        self.db.write(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", (self.key, kind, now, json.dumps(values))
        )

    def reread(self) -> None:
        """Let `records` see what other processes have recorded meanwhile."""
        self._records = None


def key_of(harness: str, session_id: str) -> str:
    return f"{harness} {session_id}"


def every_history(private: str) -> Iterator[list[Record]]:
    """The records of each session."""
    db = database(private, PATIENT_SECONDS)
    for (key,) in db.rows("SELECT DISTINCT session FROM records"):
        yield _records_of(db, key)


def forget_before(private: str, moment: float) -> None:
    """Delete the sessions whose last record is older."""
    db = database(private, PATIENT_SECONDS)
    old = db.rows("SELECT session FROM records GROUP BY session HAVING max(at) < ?", (moment,))
    db.write_many("DELETE FROM records WHERE session = ?", old)


def claim_day(db: Database, job: str, day: str) -> bool:
    """True for the first caller on that day."""
    return bool(db.write("INSERT OR IGNORE INTO daily_jobs VALUES (?, ?)", (job, day)))


def _records_of(db: Database, key: str) -> list[Record]:
    rows = db.rows("SELECT kind, at, data FROM records WHERE session = ? ORDER BY num", (key,))
    # One call to the parser for all rows: a long session has thousands.
    values = json.loads(f"[{','.join(data for _, _, data in rows)}]")
    return [{"kind": kind, "at": at, **data} for (kind, at, _), data in zip(rows, values, strict=True)]
