"""The count of calls to the model, which holds the background work to the daily cap, and the last error."""

import time
from contextlib import closing
from typing import Any

from stilltrue.base import days
from stilltrue.config.routing import Settings
from stilltrue.store.private import Private

LESSONS, CUES, PAIRS = "lessons", "cues", "pairs"

_KIND, _KEY = "model", "usage"
_WORKING_DAY = 12 * 3600
_CALLS_WITHOUT_A_PAUSE = 3


def read(settings: Settings) -> dict[str, Any]:
    """Today's `calls` by purpose and `characters`, when each purpose had its `last` call, and the standing `error`."""
    with closing(Private(settings.private)) as private:
        saved = private.get(_KIND, _KEY, {})
    if saved.get("day") == days.today():
        return dict(saved)
    return {"day": days.today(), "calls": {}, "characters": 0, "last": {}, "error": saved.get("error")}


def count(settings: Settings, purpose: str, characters: int) -> None:
    """Called before the call, so that one which is killed counts too. The caller holds the model's lock."""
    usage = read(settings)
    usage["calls"][purpose] = usage["calls"].get(purpose, 0) + 1
    usage["characters"] += characters
    usage["last"][purpose] = time.time()
    _save(settings, usage)


def set_error(settings: Settings, error: str | None) -> None:
    _save(settings, {**read(settings), "error": error and f"{time.strftime('%Y-%m-%d %H:%M')} {error}"})


def has_room(settings: Settings, purpose: str) -> bool:
    """A large import must not use up the calls that the day's lessons need."""
    calls, cap = read(settings)["calls"], settings["model_daily_calls"]
    return bool(sum(calls.values()) < cap and (purpose != CUES or calls.get(CUES, 0) < cap / 2))


def is_time(settings: Settings, purpose: str) -> bool:
    """The pause grows with each call, so that turns gather into batches and the cap lasts a working day."""
    usage = read(settings)
    beyond = usage["calls"].get(purpose, 0) - _CALLS_WITHOUT_A_PAUSE + 1
    pause = 2 * _WORKING_DAY * beyond / settings["model_daily_calls"] ** 2
    return not 0 <= time.time() - usage["last"].get(purpose, 0) < pause


def _save(settings: Settings, usage: dict[str, Any]) -> None:
    with closing(Private(settings.private)) as private:
        private.put(_KIND, {_KEY: usage})
