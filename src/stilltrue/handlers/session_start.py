"""Session start: bring the index up to date, give the memory, and start the background jobs."""

import os
import sqlite3
from collections.abc import Callable

from stilltrue.base import background, days, log, notices
from stilltrue.base.plural import counted
from stilltrue.base.session import COMPACTED
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config import built_in_memory
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.dream import schedule
from stilltrue.errors import StilltrueError
from stilltrue.handlers import staleness
from stilltrue.handlers.event import Event, Reply
from stilltrue.handlers.report import Report
from stilltrue.learn import pending
from stilltrue.recall.injected import STARTED
from stilltrue.store import branch, git_locks, scan
from stilltrue.store.index_lag import index_lag
from stilltrue.store.index_read import Catalog
from stilltrue.store.waiting import count_waiting, has_shared

# Where a harness shows no message, the agent is asked to pass one on. The words are fixed: a notice may quote
# a note that nobody has approved, and an error may quote the config.
_RELAY = (
    "stilltrue {}. Tell the user once, briefly, to run `stilltrue doctor` in their own terminal to see {}."
)
_OFF = _RELAY.format("(the user's saved notes) is off", "why")
_NEWS = _RELAY.format("has messages for the user that this app cannot show", "them")
# For each second of `start_timeout`: the lag that is made up in under half of it.
_LAG_A_SECOND = 100_000
# Long enough for one ordinary write by another process to end.
_LOCK_SECONDS = 0.25


def handle(event: Event) -> Reply:
    try:
        settings, session = event.enter()
        if not settings.enabled:
            return Reply()
        # No start follows such a compaction, so the next prompt or tool call gives the notes again.
        if event.source == COMPACTED:
            session.record(COMPACTED, agent=event.agent)
            return Reply()
        session.record(STARTED, source=event.source)
        if session.has_claims() and not event.headless:
            from stilltrue.handlers.conversation import agent_notes

            _try_chore(lambda: agent_notes.settle(event, settings, session, at_start=True))
        _try_chore(lambda: pending.catch_up(settings, session, event))
        _try_chore(lambda: _retire_merged(settings))
        catalog = fresh_catalog(settings)
    except StilltrueError as error:
        log.failure("start hook", error)
        needs_relay = not (event.shows_messages or event.headless)
        return Reply(_OFF if needs_relay else "", f"stilltrue is off: {error.detail}")
    said = Reply()
    if event.shows_messages and not event.headless:
        said.message = notices.take(session.db, at_start=True)
    elif not event.headless and notices.claim_mention(settings.private, days.today()):
        said.context = _NEWS
    with Report(event, settings, session, catalog) as report:
        reply = opened(report, said)
    background.sync(settings)
    _try_chore(lambda: _offer_built_in(settings, report.table))
    _try_chore(lambda: schedule.start_once_a_day(settings))
    return reply


def opened(report: Report, said: Reply) -> Reply:
    """What is `said` already, then how to save, what is stale, and the memory itself."""
    event = report.event
    report.injected.look_for_compaction(event.transcript, at_start=True)
    report.injected.start(has_index=bool(report.catalog))
    report.begin(said)
    if report.delivery:
        report.delivery.save_loaded_words()
    staleness.at_start(report)
    if count := count_waiting(report.settings):
        report.frame.say(f"{counted(count, 'note')} awaiting the person's review.")
        if event.source != "compact":
            report.tell(f"stilltrue: {counted(count, 'note')} to review: type `stilltrue review`.")
    # What a harness may have dropped comes again when it matters.
    return report.finish(unsure=HARNESSES[event.harness].may_drop_start)


def fresh_catalog(settings: Settings) -> Catalog | None:
    """The index, brought up to date if that is quick. A worker does the rest."""
    _warn_if_writes_fail(settings)
    catalog = None
    try:
        catalog = Catalog.open(settings)
        work = index_lag(settings, catalog)
    except sqlite3.DatabaseError as error:
        log.failure("index", error)
        work = index_lag(settings, None) or 1
    if not work:
        return catalog
    if catalog:
        catalog.close()
    is_blocked = os.path.exists(scan.blocked_path(settings.private))
    if is_blocked or work > _LAG_A_SECOND * settings["start_timeout"] or not _refresh(settings):
        background.spawn(settings, "refresh")
    try:
        return Catalog.open(settings)
    except sqlite3.DatabaseError:
        return None  # The worker is to rebuild it.


def _warn_if_writes_fail(settings: Settings) -> None:
    """A worker that cannot save has only the log to say so."""
    git_dir = os.path.join(settings.repo, ".git")
    if lock := git_locks.blocks_commits(git_dir, branch.in_head_file(git_dir)):
        notices.post(settings.private, f"stilltrue: {git_locks.advice(lock)}", notices.IMPORTANT)
    if not branch.may_be_away(settings.repo):
        return
    from stilltrue.store.repo import Repo

    try:
        if obstacle := Repo(settings.repo, settings.private).obstacle():
            notices.post(settings.private, f"stilltrue: {obstacle}", notices.IMPORTANT)
    except StilltrueError as error:
        notices.post(settings.private, f"stilltrue: no note can be saved: {error.detail}", notices.IMPORTANT)


def _refresh(settings: Settings) -> bool:
    """False if another process is writing."""
    from stilltrue.memory.context import Context, refresh_index

    try:
        refresh_index(Context.for_hook(settings, _LOCK_SECONDS))
    except StilltrueError as error:
        if error.code == "newer-format":
            raise
        if error.code == "busy":
            return False
        if error.data.get("pending"):
            notices.post(settings.private, f"stilltrue: {error.detail}", notices.IMPORTANT)
        log.failure("refresh", error)
    return True


def _retire_merged(settings: Settings) -> None:
    """Shared notes whose lines have been merged leave the memory."""
    if settings.workspace and has_shared(settings):
        from stilltrue.memory.context import Context
        from stilltrue.memory.sharing import retire_merged

        retire_merged(Context.for_hook(settings, _LOCK_SECONDS))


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
