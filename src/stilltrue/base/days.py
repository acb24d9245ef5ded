"""A day, written as a note's dates are: YYYY-MM-DD in local time."""

from __future__ import annotations

import time
from datetime import date, datetime, timedelta

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.note import Note

DAY = 86400
_FORMAT = "%Y-%m-%d"


def day_of(seconds: float) -> str:
    """Empty for a time that no calendar has, as a record from elsewhere may hold."""
    try:
        local = time.localtime(seconds)
    except (ValueError, OverflowError, OSError):
        return ""
    return time.strftime(_FORMAT, local) if 1000 <= local.tm_year <= 9999 else ""


def today() -> str:
    return day_of(time.time())


def timestamp(seconds: float) -> str:
    """A moment as JSON gives it: ISO 8601, with the local offset."""
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def shifted(day: str, days: int) -> str:
    try:
        return (date.fromisoformat(day) + timedelta(days)).isoformat()
    except (ValueError, OverflowError):
        return day


def written(note: Note) -> str:
    """When a note got its present text; empty for a hand-written one that does not say."""
    return max(note.added, note.updated)
