"""A compaction that no session start follows: the next prompt or tool call gives the notes again."""

from __future__ import annotations

from stilltrue.handlers.event import Event, Reply, enter
from stilltrue.recall.injected import COMPACTED


def handle(event: Event) -> Reply:
    settings, session = enter(event)
    if settings.enabled:
        session.record(COMPACTED, agent=event.agent)
    return Reply()
