"""What the memory does when a session starts, a prompt is sent, and a turn ends. Light."""

from __future__ import annotations

from stilltrue.base import log, notices
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.errors import StilltrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from stilltrue.config.routing import Settings
    from stilltrue.store.index_read import Catalog

# Session start indexes outside edits up to this size itself, and leaves more to a worker.
_IN_LINE_BYTES = 3_000_000
_LOCK_SECONDS = 2
_MOST_FOLDERS = 8
# Where a harness shows no message, the agent is asked to pass one on. The words are fixed: a notice may quote
# a note that nobody has approved, and an error may quote the config.
_RELAY = (
    "stilltrue {}. Tell the user once, briefly, to run `stilltrue doctor` in their own terminal to see {}."
)
_OFF = _RELAY.format("(the user's saved notes) is off", "why")
_NEWS = _RELAY.format("has messages for the user that this app cannot show", "them")


class Event:
    """One hook call, in no harness's dialect. The first of `folders` is the one that the session runs in."""

    __slots__ = (
        "attachments", "folders", "harness", "headless", "prompt", "session_id", "shows_messages", "source",
        "transcript", "turn",
    )  # fmt: skip

    def __init__(
        self,
        harness: str,
        session_id: str,
        folders: list[str],
        *,
        prompt: str = "",
        attachments: Sequence[str] = (),
        source: str = "",
        transcript: str | None = None,
        turn: str = "",
        headless: bool = False,
        shows_messages: bool = True,
    ) -> None:
        self.harness = harness
        self.session_id = session_id
        self.folders = folders
        self.prompt = prompt
        self.attachments = attachments
        self.source = source
        self.transcript = transcript
        self.turn = turn
        self.headless = headless
        self.shows_messages = shows_messages


class Reply:
    """`context` is for the model, and `message` for the person. `relay` stands in for one that cannot be shown."""

    __slots__ = ("context", "message", "relay")

    def __init__(self, context: str = "", message: str = "", relay: str = "") -> None:
        self.context = context
        self.message = message
        self.relay = relay


def started(event: Event) -> Reply:
    reply = _in_each_folder(event, _started)
    if reply.relay and not (event.shows_messages or event.headless):
        reply.context = f"{reply.relay}\n{reply.context}".rstrip()
    return reply


def prompted(event: Event) -> Reply:
    return _in_each_folder(event, _prompted)


def _in_each_folder(event: Event, serve: Callable[[Event], Reply]) -> Reply:
    """A window with several folders open gets the notes of each, but never those of two profiles."""
    if len(event.folders) < 2:
        return serve(event)
    from stilltrue.recall import frame

    folders = event.folders[:_MOST_FOLDERS]
    try:
        first, *others = [routing.resolve(folder) for folder in folders]
    except StilltrueError as error:
        return _refusal(error)
    replies = []
    for settings in (first, *others) if first.enabled else ():
        if settings.profile == first.profile and settings.folder:
            event.folders = [settings.folder]
            replies.append(serve(event))
    lines = dict.fromkeys(line for reply in replies for line in reply.context.splitlines())
    inner = [line for line in lines if line not in (*frame.OPEN.splitlines(), frame.CLOSE)]
    # What does not fit is cut from the end, so every folder's warnings go first, and then the notes.
    inner.sort(key=lambda line: (not line.startswith("- WARNING"), not line.startswith("- ")))
    context = frame.wrap(inner)
    message = "\n".join(reply.message for reply in replies if reply.message)
    return Reply(context, message, max((reply.relay for reply in replies), default=""))


def _started(event: Event) -> Reply:
    from stilltrue.base import background
    from stilltrue.dream import schedule
    from stilltrue.handlers.session_start import opening
    from stilltrue.learn import pending

    try:
        settings, session = _enter(event)
        if not settings.enabled:
            return Reply()
        session.record(
            "started", source=event.source, workspace=settings.workspace.id if settings.workspace else None
        )
        _on_the_side(lambda: pending.catch_up(settings, session, event))
        catalog = _fresh_catalog(settings)
    except StilltrueError as error:
        return _refusal(error)
    reply = Reply()
    if catalog:
        try:
            reply = opening(settings, session, catalog, event)
        finally:
            catalog.close()
    reply = _with_notices(reply, settings, event, at_start=True)
    background.sync(settings)
    _on_the_side(lambda: schedule.start_if_due(settings))
    return reply


def _on_the_side(chore: Callable[[], object]) -> None:
    """A chore that fails, as on damaged state of its own, must not cost the session its report."""
    try:
        chore()
    except Exception as error:
        log.failure("start hook", error)


def _prompted(event: Event) -> Reply:
    from stilltrue.recall.priming import for_prompt
    from stilltrue.store.index_read import Catalog

    try:
        settings, session = _enter(event)
    except StilltrueError as error:
        return _refusal(error)
    if not settings.enabled:
        return Reply()
    reply = Reply()
    catalog = Catalog.open(settings)
    if catalog:
        try:
            reply = for_prompt(settings, session, catalog, event)
        finally:
            catalog.close()
    return _with_notices(reply, settings, event, at_start=False)


def stopped(event: Event) -> Reply:
    from stilltrue.learn import pending

    settings, session = _enter(event)
    if settings.enabled:
        pending.note_stop(settings, session, event)
    return Reply()


def _enter(event: Event) -> tuple[Settings, Session]:
    settings = routing.resolve(event.folders[0] if event.folders else None)
    return settings, Session(settings.private, event.harness, event.session_id)


def _refusal(error: StilltrueError) -> Reply:
    log.failure("hook", error)
    return Reply(message=f"stilltrue is off: {error.detail}", relay=_OFF)


def _fresh_catalog(settings: Settings) -> Catalog | None:
    import os
    import sqlite3

    from stilltrue.store.backlog import backlog
    from stilltrue.store.index_read import Catalog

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
        from stilltrue.base import background

        background.spawn(settings, "refresh")
    else:
        from stilltrue.memory.context import Base

        try:
            Base(settings.folder or os.path.expanduser("~"), settings.profile)._refresh(_LOCK_SECONDS)
        except StilltrueError as error:
            if error.code == "newer-format":
                raise
            log.failure("refresh", error)
    return Catalog.open(settings)


def _with_notices(reply: Reply, settings: Settings, event: Event, *, at_start: bool) -> Reply:
    """Notices are kept for a session in which the person will see them."""
    if event.shows_messages:
        news = notices.take(settings.private, at_start=at_start)
        reply.message = "\n".join(part for part in (reply.message, news) if part)
    elif at_start and not event.headless and notices.claim_mention(settings.private):
        reply.relay = _NEWS
    return reply
