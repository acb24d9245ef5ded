"""Dreams count in days, written as a note's dates are."""

from __future__ import annotations

import time
from datetime import date, timedelta

from stilltrue.note import Note

DAY = 86400


def day_of(seconds: float) -> str:
    """Empty for a time that no calendar has, as a record from elsewhere may hold."""
    try:
        return date.fromtimestamp(seconds).isoformat()
    except (ValueError, OverflowError, OSError):
        return ""


def today() -> str:
    return day_of(time.time())


def shifted(day: str, days: int) -> str:
    try:
        return (date.fromisoformat(day) + timedelta(days)).isoformat()
    except (ValueError, OverflowError):
        return day


def start_of(day: str) -> float:
    return time.mktime(date.fromisoformat(day).timetuple())


def written(note: Note) -> str:
    """When a note got its present text; empty for a hand-written one that does not say."""
    return max(note.added, note.updated)


def noon_utc(day: str) -> int:
    """A day as a time that every machine writes alike."""
    return (date.fromisoformat(day) - date(1970, 1, 1)).days * DAY + DAY // 2
