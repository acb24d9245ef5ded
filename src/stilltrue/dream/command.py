"""Has `dream_command` read the last week's sessions, as any other model reads one."""

from __future__ import annotations

import time

from stilltrue.base.days import DAY
from stilltrue.config.routing import Settings
from stilltrue.learn import sessions
from stilltrue.learn.model.backlog import Waiting
from stilltrue.learn.model.call import TextModel
from stilltrue.learn.model.reading import ModelReading
from stilltrue.store.store import Store

_DAYS_READ = 7


def reading(store: Store) -> ModelReading:
    settings, since = store.settings, time.time() - _DAYS_READ * DAY
    recent = [
        (there, Waiting(transcript))
        for transcript in sessions.missed(settings)
        if transcript.modified >= since
        and _allows(there := sessions.settings_of(transcript, settings.profile, any_model=True), settings)
        and not sessions.ran_under_another_profile(transcript, settings)
    ]
    return ModelReading(store, recent, TextModel(command=settings["dream_command"], setting="dream"))


def _allows(there: Settings, settings: Settings) -> bool:
    """A workspace with dreams off, or with another command, shows this one nothing."""
    return bool(there.enabled and there["dream"] and there["dream_command"] == settings["dream_command"])
