"""Session start: bring the index up to date, report on the notes, and start the background jobs."""

from __future__ import annotations

from collections.abc import Callable

from stilltrue.base import background, days, log, notices
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.dream import schedule
from stilltrue.errors import StilltrueError
from stilltrue.handlers import merged_shares, start_report
from stilltrue.handlers.event import Event, Reply, enter, refusal
from stilltrue.handlers.fresh_index import fresh_catalog
from stilltrue.handlers.staleness import StaleReport
from stilltrue.learn import pending
from stilltrue.recall.injected import UNREPORTED

# Where a harness shows no message, the agent is asked to pass one on. The words are fixed: a notice may quote
# a note that nobody has approved, and an error may quote the config.
_RELAY = (
    "stilltrue {}. Tell the user once, briefly, to run `stilltrue doctor` in their own terminal to see {}."
)
_OFF = _RELAY.format("(the user's saved notes) is off", "why")
_NEWS = _RELAY.format("has messages for the user that this app cannot show", "them")


def handle(event: Event) -> Reply:
    needs_relay = not (event.shows_messages or event.headless)
    try:
        settings, session = enter(event)
        if not settings.enabled:
            return Reply()
        session.record(
            "started",
            source=event.source,
            folder=settings.folder,
            workspace=settings.workspace.id if settings.workspace else None,
        )
        _try_chore(lambda: pending.catch_up(settings, session, event))
        _try_chore(lambda: merged_shares.retire(settings))
        catalog = fresh_catalog(settings)
    except StilltrueError as error:
        return Reply(_OFF if needs_relay else "", refusal(error).message)
    table = VerdictTable(settings.private, settings.root)
    reply, stale = Reply(), StaleReport(settings, session, event, table, catalog)
    try:
        stale_notes = stale.at_start()
        if catalog:
            reply = start_report.build(session, event, catalog, table, stale_notes, stale.lines)
    finally:
        if catalog:
            catalog.close()
    if not reply.context:
        _try_chore(lambda: session.record(UNREPORTED))
    reply = stale.add_to(reply)
    if event.shows_messages:
        reply.message = "\n".join(filter(None, (reply.message, notices.take(session.db, at_start=True))))
    elif needs_relay and notices.claim_mention(settings.private, days.today()):
        reply.context = f"{_NEWS}\n{reply.context}".rstrip()
    background.sync(settings)
    _try_chore(lambda: schedule.start_once_a_day(settings))
    return reply


def _try_chore(chore: Callable[[], object]) -> None:
    """A chore that fails, as on damaged state of its own, must not cost the session its report."""
    try:
        chore()
    except Exception as error:
        log.failure("start hook", error)
