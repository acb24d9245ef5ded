"""Starting the day's dream from a session start, in place of cron or a daemon."""

import os

from stilltrue.base import background, days, session
from stilltrue.base.database import Database
from stilltrue.config.routing import Settings
from stilltrue.store.scan import FORMAT

_JOB = "dream"


def start_once_a_day(settings: Settings) -> None:
    """Of all the sessions that start on one day, the first gets the dream."""
    db = session.database(settings.private)
    if settings["dream"] and session.claim_day(db, _JOB, days.today()) and not _is_new(settings, db):
        background.spawn(settings, "dream")


def close_day(settings: Settings) -> None:
    """Note that today has had its dream, however it was started."""
    db = session.database(settings.private)
    session.claim_day(db, _JOB, days.today())
    db.write("DELETE FROM daily_jobs WHERE job = ? AND day != ?", (_JOB, days.today()))


def _is_new(settings: Settings, db: Database) -> bool:
    """Whether this is the store's first day, when all that it holds is fresh and the person is still looking."""
    mark = os.path.join(settings.repo, FORMAT)
    if os.path.exists(mark) and days.day_of(os.path.getmtime(mark)) < days.today():
        return False
    return not db.rows("SELECT 1 FROM daily_jobs WHERE job = ? AND day != ?", (_JOB, days.today()))
