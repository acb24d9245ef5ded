"""The hooks' side of learning: say which session has something new, and leave the reading to a worker.

The `transcripts` table has a row for each recent session. It holds nothing that was said.
"""

from __future__ import annotations

import json
import os
import time

from stilltrue.base import background, files
from stilltrue.base.database import Database
from stilltrue.base.session import PATIENT_SECONDS, Session, database
from stilltrue.config import caller
from stilltrue.config.routing import Settings
from stilltrue.store.scan import blocked_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from stilltrue.handlers.event import Event

_MOST_WATCHED = 40
_WATCHED_SECONDS = 7 * 86400
# Session start waits this long for the notes of a stop that was at most `_FRESH_SECONDS` ago.
_WAIT_SECONDS = 3
_FRESH_SECONDS = 8
_WATCH = """
INSERT INTO transcripts(session, at, source, stopped_at) VALUES (?, ?, ?, ?) ON CONFLICT(session)
DO UPDATE SET at = excluded.at, source = excluded.source, stopped_at = coalesce(excluded.stopped_at, stopped_at)
"""


class WatchedSession:
    """`facts` say where its transcript is and how it was run. `stopped_at` is set while a stop waits for a worker."""

    def __init__(self, db: Database, row: tuple[Any, ...]) -> None:
        self._db = db
        self._key, source, self.stopped_at, self._read_path, self._read_signature = row
        self.facts: dict[str, Any] = json.loads(source)

    def has_news(self) -> bool:
        """Whether the transcript may hold what has not been read."""
        path = json.loads(self._read_path) if self._read_path else self.facts["transcript"]
        return bool(self.stopped_at) or not path or (self._read_signature or "") != signature_of(path)

    def mark_read(self, path: str, signature: str) -> None:
        self._db.write(
            "UPDATE transcripts SET read_path = ?, read_signature = ? WHERE session = ?",
            (json.dumps(path), signature, self._key),
        )

    def release(self) -> None:
        """Let a session start that waits for this stop go on. A later stop still waits."""
        self._db.write(
            "UPDATE transcripts SET stopped_at = NULL WHERE session = ? AND stopped_at = ?",
            (self._key, self.stopped_at),
        )


def note_stop(settings: Settings, session: Session, event: Event) -> None:
    _watch(settings, session, event, stopped_at=time.time())
    # The prompt hook cannot rebuild an index that is lost or damaged, and a session may last for days.
    background.spawn(settings, "learn", "refresh", "model-paced")


def catch_up(settings: Settings, session: Session, event: Event) -> None:
    """Have the turns that had no stop read, and wait a moment if a stop is being read just now."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while has_fresh_stop(settings) and time.monotonic() < deadline:
        time.sleep(0.02)
    if settings.has_model or any(each.has_news() for each in _watched(session.db)):
        background.spawn(settings, "learn", "model")
    _watch(settings, session, event)


def watched(settings: Settings) -> list[WatchedSession]:
    """The recent sessions and any with a waiting stop, oldest first. The others are left to dreams."""
    return _watched(database(settings.private, PATIENT_SECONDS))


def has_fresh_stop(settings: Settings) -> bool:
    if os.path.exists(blocked_path(settings.private)):
        return False  # Its worker cannot write for now.
    query = "SELECT 1 FROM transcripts WHERE ? - stopped_at BETWEEN 0 AND ?"
    return bool(database(settings.private).rows(query, (time.time(), _FRESH_SECONDS)))


def signature_of(transcript: str) -> str:
    """A database's new rows are in its write-ahead log."""
    return files.signature(transcript) + files.signature(transcript + "-wal")


def _watched(db: Database) -> list[WatchedSession]:
    if db.exists():
        db.write(
            "DELETE FROM transcripts WHERE stopped_at IS NULL"
            " AND (at < ? OR session NOT IN (SELECT session FROM transcripts ORDER BY at DESC LIMIT ?))",
            (time.time() - _WATCHED_SECONDS, _MOST_WATCHED),
        )
    query = "SELECT session, source, stopped_at, read_path, read_signature FROM transcripts ORDER BY at"
    return [WatchedSession(db, row) for row in db.rows(query)]


def facts_of(settings: Settings, event: Event, *, headless: bool) -> dict[str, Any]:
    return {
        "harness": event.harness,
        "session": event.session_id,
        "transcript": event.transcript and os.path.abspath(os.path.expanduser(event.transcript)),
        "folder": settings.folder,
        "headless": headless,
        "by_agent": caller.is_agent(in_hook=True),
    }


def _watch(settings: Settings, session: Session, event: Event, stopped_at: float | None = None) -> None:
    # To find out whether a run is headless can be slow, so a stop takes the answer of the session's start.
    query = "SELECT source FROM transcripts WHERE session = ?"
    earlier = [json.loads(row[0])["headless"] for row in session.db.rows(query, (session.key,)) if stopped_at]
    headless = (event.known_headless or any(earlier)) if stopped_at else event.headless
    facts = facts_of(settings, event, headless=headless)
    session.db.write(_WATCH, (session.key, time.time(), json.dumps(facts), stopped_at))
