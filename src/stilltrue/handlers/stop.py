"""The end of a turn: confirm and show what the agent saved, and leave the transcript for a worker to learn from."""

from __future__ import annotations

from stilltrue.handlers.event import Event, Reply
from stilltrue.learn import pending


def handle(event: Event) -> Reply:
    settings, session = event.enter()
    if not settings.enabled:
        return Reply()
    try:
        if not session.has_claims():
            return Reply()
        from stilltrue.handlers.conversation import agent_notes

        agent_notes.settle(event, settings, session)
        # Context at a stop would start another turn, so a harness that shows no message waits for the next prompt.
        return agent_notes.news(event, session) if event.shows_messages else Reply()
    finally:
        # After the claims: the worker leaves out a turn that a note covers.
        pending.note_stop(settings, session, event)
