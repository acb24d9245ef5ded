"""Starting the day's dream from a session start, in place of cron or a daemon. Light."""

from __future__ import annotations

import os

from stilltrue.base import background, days, files
from stilltrue.store.scan import FORMAT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings


def start_if_due(settings: Settings) -> None:
    """Of all the sessions that start on one day, the first gets the dream."""
    try:
        if settings["dream"] and _claim_today(settings) and not _is_new(settings):
            background.spawn(settings, "dream")
    except OSError:
        pass  # On a full disk the session must still get its report.


def _claim_today(settings: Settings) -> bool:
    return files.claim(os.path.join(_folder(settings), days.today()))


def close_day(settings: Settings) -> None:
    """Note that today has had its dream, however it was started."""
    _claim_today(settings)
    for name in os.listdir(_folder(settings)):
        if name != days.today():
            files.remove(os.path.join(_folder(settings), name))


def _is_new(settings: Settings) -> bool:
    """Whether this is the store's first day, when all that it holds is fresh and the person is still looking."""
    mark = os.path.join(settings.repo, FORMAT)
    if os.path.exists(mark) and days.day_of(os.path.getmtime(mark)) < days.today():
        return False
    return len(os.listdir(_folder(settings))) < 2


def _folder(settings: Settings) -> str:
    return os.path.join(settings.private, "dreamt")
