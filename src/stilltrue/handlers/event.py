"""A hook call and its reply in no harness's dialect, and the steps that every handler shares."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from stilltrue.base import log
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.config.harnesses import CURSOR, HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError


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


def enter(event: Event) -> tuple[Settings, Session]:
    settings = routing.resolve(event.folder)
    if folder := _project_around(event, settings):
        settings = routing.resolve(folder)
    return settings, Session(settings.private, event.harness, event.session_id, settings.folder)


def _project_around(event: Event, settings: Settings) -> str | None:
    """Where the session began, if its agent has gone into a submodule or a plain folder's subfolder since."""
    here = settings.workspace
    if not here or event.harness == CURSOR.name:  # It sends the window's folders, which no `cd` changes.
        return None
    outer = locate(os.path.dirname(here.root)) if here.git_dir else None
    # A worktree inside its own project is a checkout of its own.
    if here.git_dir and not (outer and outer.git_dir not in (None, here.git_dir)):
        return None
    privates = [routing.resolve(outer.root).private] if outer else []
    sessions = [Session(each, event.harness, event.session_id) for each in (*privates, settings.private)]
    folders = [session.first_folder() for session in sessions]
    folders += map(os.environ.get, HARNESSES[event.harness].project_variables)
    folder = next(filter(None, folders), None)
    began = locate(folder) if folder else None
    is_inside = began and here.root.startswith(began.root + os.sep) and (began.git_dir or not here.git_dir)
    return folder if is_inside else None


def refusal(error: StilltrueError) -> Reply:
    log.failure("hook", error)
    return Reply(message=f"stilltrue is off: {error.detail}")
