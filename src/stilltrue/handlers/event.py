"""A hook call and its reply in no harness's dialect, and the steps that every handler shares."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.config.harnesses import CURSOR, HARNESSES
from stilltrue.config.routing import SessionStart, Settings
from stilltrue.errors import StilltrueError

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
        shows_messages: bool = True,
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
        self.shows_messages = shows_messages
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
    return settings, Session(settings.private, event.harness, event.session_id)


def refusal(error: StilltrueError) -> Reply:
    from stilltrue.base import log

    log.failure("hook", error)
    return Reply(message=f"stilltrue is off: {error.detail}")
