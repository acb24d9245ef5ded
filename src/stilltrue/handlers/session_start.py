"""Session start: bring the index up to date, report on the notes, and start the background jobs. Light."""

from __future__ import annotations

import os
import sqlite3

from stilltrue.base import background, log
from stilltrue.dream import schedule
from stilltrue.errors import StilltrueError
from stilltrue.handlers import start_report
from stilltrue.handlers.event import Reply, enter, in_each_folder, refusal, with_notices
from stilltrue.learn import pending
from stilltrue.store.backlog import backlog
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from stilltrue.config.routing import Settings
    from stilltrue.handlers.event import Event

# Session start indexes outside edits up to this size itself, and leaves more to a worker.
_IN_LINE_BYTES = 3_000_000
_LOCK_SECONDS = 2


def handle(event: Event) -> Reply:
    reply = in_each_folder(event, _in_folder)
    if reply.relay and not (event.shows_messages or event.headless):
        reply.context = f"{reply.relay}\n{reply.context}".rstrip()
    return reply


def _in_folder(event: Event) -> Reply:
    try:
        settings, session = enter(event)
        if not settings.enabled:
            return Reply()
        session.record(
            "started", source=event.source, workspace=settings.workspace.id if settings.workspace else None
        )
        _try_chore(lambda: pending.catch_up(settings, session, event))
        catalog = _fresh_catalog(settings)
    except StilltrueError as error:
        return refusal(error)
    reply = Reply()
    if catalog:
        try:
            reply = start_report.build(settings, session, catalog, event)
        finally:
            catalog.close()
    reply = with_notices(reply, settings, event, at_start=True)
    background.sync(settings)
    _try_chore(lambda: schedule.start_if_due(settings))
    return reply


def _try_chore(chore: Callable[[], object]) -> None:
    """A chore that fails, as on damaged state of its own, must not cost the session its report."""
    try:
        chore()
    except Exception as error:
        log.failure("start hook", error)


def _fresh_catalog(settings: Settings) -> Catalog | None:
    catalog = None
    try:
        catalog = Catalog.open(settings)
        waiting = backlog(settings, catalog)
    except sqlite3.DatabaseError as error:
        log.failure("index", error)
        waiting = backlog(settings, None) or 1
    if not waiting:
        return catalog
    if catalog:
        catalog.close()
    if waiting > _IN_LINE_BYTES:
        background.spawn(settings, "refresh")
    else:
        from stilltrue.memory.context import Context, refresh_index

        try:
            refresh_index(
                Context(settings.folder or os.path.expanduser("~"), settings.profile), _LOCK_SECONDS
            )
        except StilltrueError as error:
            if error.code == "newer-format":
                raise
            log.failure("refresh", error)
    return Catalog.open(settings)
