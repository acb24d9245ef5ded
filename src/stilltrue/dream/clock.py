"""Whether this machine's date can be believed. After a jump every note would look old."""

from __future__ import annotations

from itertools import groupby, pairwise

from stilltrue.base import days
from stilltrue.dream.usage import Usage
from stilltrue.store.store import Store

_KIND, _KEY = "dream", "days"
_JUMP_DAYS = 60
_DAYS_COMPARED = 7


def has_jumped(store: Store, usage: Usage) -> bool:
    """Whether any of the last seven days with a commit, a session or a dream is far from the one before it."""
    today = days.today()
    times = store.repo.git("log", "--reverse", "--format=%ct").split() if store.repo.head() else []
    committed = [day for seconds in times if (day := days.day_of(int(seconds))) <= today]
    latest = max(committed, default="")
    since = {
        day for day in (*store.private.get(_KIND, _KEY, []), *usage.days_of_work()) if latest < day < today
    }
    recent = [day for day, _ in groupby([*committed, *sorted(since), today])][-_DAYS_COMPARED:]
    return any(days.shifted(min(pair), _JUMP_DAYS) < max(pair) for pair in pairwise(recent))


def record_today(store: Store) -> None:
    today = days.today()
    earlier = [day for day in store.private.get(_KIND, _KEY, []) if day < today]
    store.private.put(_KIND, {_KEY: [*earlier, today][-_DAYS_COMPARED:]})
