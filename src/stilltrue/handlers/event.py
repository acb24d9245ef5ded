"""A hook call and its reply, in no harness's dialect."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stilltrue.base.session import Session
from stilltrue.config import session_starts
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings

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

    `agent` names a subagent, whose prompts never get this far.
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
        headless: bool | Callable[[], bool] = False,
        agent: str = "",
        call: ToolCall | None = None,
    ) -> None:
        self.harness = harness
        self.session_id = session_id
        self.folder = folder
        self.prompt = prompt
        self.attachments = attachments
        self.source = source
        self.transcript = transcript
        self._headless = headless
        self.shows_messages = HARNESSES[harness].shows_messages
        self.agent = agent
        self.call = call

    def enter(self) -> tuple[Settings, Session]:
        """Its session, with the project and profile that this began in."""
        harness, is_fresh = HARNESSES[self.harness], self.source in _FRESH
        settings = session_starts.enter(harness, self.session_id, self.folder, is_fresh=is_fresh)
        return settings, Session(settings.private, self.harness, self.session_id)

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
