"""Whether this machine's calendar can be believed. A clock that has jumped makes every note look old."""

from __future__ import annotations

from itertools import pairwise

from stilltrue.base import days
from stilltrue.dream.usage import Usage
from stilltrue.store.store import Store

_STATE = ("dream", "days")
_JUMP_DAYS = 60
# After a jump or a long absence, the date is believed once it has been seen to go on for this many days.
_PROOF_DAYS = 7


class Clock:
    """It goes by the days of the repo's commits, and of this machine's sessions and dreams."""

    def __init__(self, store: Store, usage: Usage) -> None:
        self._store, today = store, days.today()
        times = store.repo.git("log", "--topo-order", "--format=%ct").split() if store.repo.head() else []
        committed = [days.day_of(int(seconds)) for seconds in reversed(times)]
        self._dreamt = {day for day in store.private.get(*_STATE, []) if day < today} | {today}
        recent = sorted(
            self._dreamt.union(day for day in (*committed, *usage.days_of_work()) if "" < day < today)
        )[-_PROOF_DAYS:]
        self.has_jumped = any(_is_jump(*pair) for pair in pairwise(recent))
        # The days on which the clock was far behind: a note of such a day is not as old as it says.
        self.false_days = {
            after for before, after in pairwise(committed) if before <= today and _is_jump(after, before)
        }

    def record_today(self) -> None:
        self._store.private.put(_STATE[0], {_STATE[1]: sorted(self._dreamt)[-_PROOF_DAYS:]})


def _is_jump(earlier: str, later: str) -> bool:
    return days.shifted(earlier, _JUMP_DAYS) < later
