"""A prompt: give the notes that bear on it, and the messages that wait for the person. Light."""

from __future__ import annotations

import os

from stilltrue.errors import StilltrueError
from stilltrue.handlers.broken_notes import tell_of_broken
from stilltrue.handlers.event import Event, Reply, enter, in_each_folder, refusal, with_notices
from stilltrue.recall.priming import for_prompt
from stilltrue.store.index_read import Catalog


def handle(event: Event) -> Reply:
    return in_each_folder(event, _in_folder)


def _in_folder(event: Event) -> Reply:
    try:
        settings, session = enter(event)
    except StilltrueError as error:
        return refusal(error)
    if not settings.enabled:
        return Reply()
    reply = Reply()
    catalog = Catalog.open(settings)
    if catalog:
        try:
            reply.context = for_prompt(
                session, catalog, event.prompt, event.attachments, event.transcript
            ).context
            tell_of_broken(reply, event, session, catalog)
        finally:
            catalog.close()
    if os.path.exists(session.due_path):
        from stilltrue.handlers.agent_file_report import AgentFileReport

        AgentFileReport(settings, session, event).when_due().add_to(reply)
    return with_notices(reply, settings, event, at_start=False)
