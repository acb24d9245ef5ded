"""Session start: bring the index up to date, give the memory, and start the background jobs."""

from __future__ import annotations

from collections.abc import Callable

from stilltrue.base import background, days, log, notices
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config import built_in_memory
from stilltrue.config.routing import Settings
from stilltrue.dream import schedule
from stilltrue.errors import StilltrueError
from stilltrue.handlers.event import Event, Reply, enter, refusal
from stilltrue.handlers.fresh_index import HOOK_LOCK_SECONDS, fresh_catalog
from stilltrue.handlers.report import Report
from stilltrue.learn import pending
from stilltrue.store.waiting import has_shared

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
        if session.has_claims() and not event.headless:
            from stilltrue.handlers.conversation import agent_notes

            _try_chore(lambda: agent_notes.settle(event, settings, session, at_start=True))
        _try_chore(lambda: pending.catch_up(settings, session, event))
        _try_chore(lambda: _retire_merged(settings))
        catalog = fresh_catalog(settings)
    except StilltrueError as error:
        return Reply(_OFF if needs_relay else "", refusal(error).message)
    said = Reply()
    if event.shows_messages and not event.headless:
        said.message = notices.take(session.db, at_start=True)
    elif needs_relay and notices.claim_mention(settings.private, days.today()):
        said.context = _NEWS
    try:
        table = VerdictTable(settings.private, settings.root)
        reply = Report(event, settings, session, table, catalog, said).at_start()
    finally:
        if catalog:
            catalog.close()
    background.sync(settings)
    _try_chore(lambda: _offer_built_in(settings, table))
    _try_chore(lambda: schedule.start_once_a_day(settings))
    return reply


def _retire_merged(settings: Settings) -> None:
    """Shared notes whose lines have been merged leave the memory."""
    if not (settings.workspace and has_shared(settings)):
        return
    from stilltrue.memory.context import Context
    from stilltrue.memory.sharing import retire_merged

    context = Context(settings.workspace.root, settings.profile).under(settings)
    context.lock_seconds, context.in_hook = HOOK_LOCK_SECONDS, True
    retire_merged(context)


def _offer_built_in(settings: Settings, table: VerdictTable) -> None:
    offered = table.state(built_in_memory.OFFERED) or {}
    if settings.workspace and built_in_memory.signatures(settings.workspace) != offered:
        background.spawn(settings, "built-in-memory")


def _try_chore(chore: Callable[[], object]) -> None:
    """A chore that fails, as on damaged state of its own, must not cost the session its report."""
    try:
        chore()
    except Exception as error:
        log.failure("start hook", error)
