"""The end of a turn: leave its transcript for a worker to learn from."""

from __future__ import annotations

from stilltrue.handlers.event import Event, Reply, enter
from stilltrue.learn import pending


def handle(event: Event) -> Reply:
    settings, session = enter(event)
    if settings.enabled:
        pending.note_stop(settings, session, event)
    return Reply()
