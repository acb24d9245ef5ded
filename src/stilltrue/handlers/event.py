"""A hook call and its reply in no harness's dialect, and the steps that every handler shares."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config import routing
from stilltrue.config.harnesses import CURSOR, HARNESSES
from stilltrue.config.routing import SessionStart, Settings
from stilltrue.errors import StilltrueError
from stilltrue.recall.injected import COMPACTED, Injected
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.delivery import Delivery
    from stilltrue.recall.frame import Frame

# The sources of a start that continues no earlier session.
_FRESH = ("startup", "new")


class ToolCall:
    """A tool call that has ended. `paths` and `command` start from `folder`, and that from the event's own.

    `failed` has earlier commands that the harness told no hook of, by the ids of their calls.
    """

    def __init__(self, call_id: str, paths: list[str], command: str, folder: str, *, edits: bool) -> None:
        self.id = call_id
        self.paths = paths
        self.command = command
        self.folder = folder
        self.edits = edits
        self.failed: dict[str, str] = {}


class Event:
    """One hook call, in no harness's dialect. `folder` is None in an editor window with no folder open.

    `agent` names a subagent, whose prompts never get this far. `pasted` says that the prompt holds a paste.
    """

    def __init__(
        self,
        harness: str,
        session_id: str,
        folder: str | None,
        *,
        prompt: str = "",
        attachments: Sequence[str] = (),
        source: str = "",
        transcript: str | None = None,
        turn: str = "",
        headless: bool | Callable[[], bool] = False,
        agent: str = "",
        pasted: bool = False,
        call: ToolCall | None = None,
    ) -> None:
        self.harness = harness
        self.session_id = session_id
        self.folder = folder
        self.prompt = prompt
        self.attachments = attachments
        self.source = source
        self.transcript = transcript
        self.turn = turn
        self._headless = headless
        self.shows_messages = HARNESSES[harness].shows_messages
        self.agent = agent
        self.pasted = pasted
        self.call = call

    @property
    def headless(self) -> bool:
        """Whether no person is at the harness. Where the harness does not say, the first use is slow."""
        if callable(self._headless):
            self._headless = self._headless()
        return self._headless

    @property
    def known_headless(self) -> bool:
        """For a hook's ordinary path: false if that would take time to find out."""
        return self._headless is True

    @property
    def is_attended(self) -> bool:
        return not (self.agent or self.headless)

    def set_headless(self, headless: bool | Callable[[], bool]) -> None:
        self._headless = headless


class Reply:
    """`context` is for the model, and `message` for the person."""

    def __init__(self, context: str = "", message: str = "") -> None:
        self.context = context
        self.message = message

    def add(self, other: Reply) -> None:
        self.context = "\n".join(filter(None, (self.context, other.context)))
        self.message = "\n".join(filter(None, (self.message, other.message)))


class Report:
    """What a start, a prompt or a tool call reads in one project, and its reply. `with` closes the index.

    Most calls have nothing to say, so the modules that word a reply are imported on first use.
    """

    def __init__(self, event: Event, settings: Settings, session: Session, catalog: Catalog | None) -> None:
        self.event = event
        self.settings = settings
        self.catalog = catalog
        self.table = VerdictTable(settings.private, settings.root)
        self.injected = Injected(session, event.agent, event.turn if event.call else "")
        self._messages: list[str] = []

    def __enter__(self) -> Report:
        return self

    def __exit__(self, *_: object) -> None:
        if self.catalog:
            self.catalog.close()

    @cached_property
    def frame(self) -> Frame:
        from stilltrue.recall.frame import Frame

        return Frame()

    @cached_property
    def delivery(self) -> Delivery | None:
        """None where there is no index."""
        from stilltrue.recall.delivery import Delivery

        return Delivery(self.catalog, self.table, self.injected, self.frame) if self.catalog else None

    @property
    def lacks_start(self) -> bool:
        """A subagent's context, or a compacted one, has had no session start."""
        return self.injected.lacks_instructions or bool(self.catalog and self.injected.lacks_opening)

    def begin(self, said: Reply, *, instruct: bool = False) -> None:
        """Open the reply with what the hook has `said` already, and with how to save if the context lacks that."""
        if said.context:
            self.frame.instruct(said.context)
        self.tell(said.message)
        if instruct or self.injected.lacks_instructions:
            from stilltrue.recall import instructions

            if self.event.is_attended:
                self.frame.instruct(instructions.saving())
            self.injected.mark_instructed()

    def tell(self, message: str) -> None:
        """Add a message for the person."""
        if message:
            self._messages.append(message)
            self.frame.reserve(message)

    def finish(self, **more: object) -> Reply:
        """Record what is given. A context that had no start gets the opening, in what room is left."""
        if self.delivery:
            self.delivery.record(**more)
            if self.injected.lacks_opening:
                from stilltrue.recall.opening import add_opening

                add_opening(self.delivery, is_attended=self.event.is_attended, at_start=True)
        return self.reply()

    def reply(self) -> Reply:
        return Reply(self.frame.text, "\n".join(self._messages))


def enter(event: Event) -> tuple[Settings, Session]:
    """The session, with the project and profile that it began in. The first event that is seen of it fixes them."""
    start = None if event.source in _FRESH else SessionStart.load(event.harness, event.session_id)
    settings = None
    if not start:
        named = filter(None, map(os.environ.get, HARNESSES[event.harness].project_variables))
        first = next(filter(os.path.isdir, named), event.folder) if event.folder else None
        start = SessionStart.under(at_start := routing.resolve(first))
        if event.session_id:
            start.save(event.harness, event.session_id)
        settings = at_start if first == event.folder else None
    settings = settings or start.settings(event.folder, is_window=event.harness == CURSOR.name)
    if start.enabled and not settings["enabled"]:
        # For good, or what is typed now would be learned from the transcript once stilltrue is on again.
        start.enabled = False
        start.save(event.harness, event.session_id)
    return settings, Session(settings.private, event.harness, event.session_id)


def note_compaction(event: Event) -> None:
    """For one that no session start follows: the next prompt or tool call gives the notes again."""
    settings, session = enter(event)
    if settings.enabled:
        session.record(COMPACTED, agent=event.agent)


def refusal(error: StilltrueError) -> Reply:
    from stilltrue.base import log

    log.failure("hook", error)
    return Reply(message=f"stilltrue is off: {error.detail}")
