"""Serve an event once when it arrives twice, as it does where two settings files both register the hook.

Equal payloads are two events if anything else happened between them, or, when they carry no id of their own, if
they are seconds apart.
"""

import time
import zlib

from stilltrue.base.database import Database

_SECONDS_APART = 3
# After this long, a delivery that has not finished was killed.
_SECONDS_RUNNING = 30
_SECONDS_KEPT = 7 * 86400
_CLAIM = """
INSERT INTO deliveries VALUES (?, ?, 0, ?)
ON CONFLICT(session) DO UPDATE SET event = excluded.event, answered = 0, at = excluded.at
WHERE event != excluded.event OR excluded.at - at >= CASE WHEN answered THEN ? ELSE ? END
"""


class Delivery:
    def __init__(self, db: Database, session: str, payload: bytes) -> None:
        self._db = db
        self._key = (zlib.crc32(session.encode()), zlib.crc32(payload))

    def claim(self, has_id: bool) -> bool:
        """False if another process has served this event or is doing so. In doubt, twice beats not at all."""
        limits = (_SECONDS_KEPT, _SECONDS_RUNNING) if has_id else (_SECONDS_APART, _SECONDS_APART)
        return self._db.write(_CLAIM, (*self._key, time.time(), *limits)) != 0

    def mark_answered(self) -> None:
        self._db.write(
            "UPDATE deliveries SET answered = 1, at = ? WHERE session = ? AND event = ?",
            (time.time(), *self._key),
        )

    def release(self) -> None:
        """Let a repeat be served too."""
        self._db.write("DELETE FROM deliveries WHERE session = ? AND event = ?", self._key)


def sweep(db: Database) -> None:
    """Forget the sessions that ended days ago."""
    db.write("DELETE FROM deliveries WHERE at < ?", (time.time() - _SECONDS_KEPT,))
