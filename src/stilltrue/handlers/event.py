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

_MOST_FOLDERS = 8
# Where a harness shows no message, the agent is asked to pass one on. The words are fixed: a notice may quote
# a note that nobody has approved, and an error may quote the config.
_RELAY = (
    "stilltrue {}. Tell the user once, briefly, to run `stilltrue doctor` in their own terminal to see {}."
)
_OFF = _RELAY.format("(the user's saved notes) is off", "why")
NEWS = _RELAY.format("has messages for the user that this app cannot show", "them")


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
    """One hook call, in no harness's dialect. The first of `folders` is the one that the session runs in.

    `agent` names a subagent, whose prompts never get this far. `pasted` says that the prompt holds a paste.
    """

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
        agent: str = "",
        pasted: bool = False,
        call: ToolCall | None = None,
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
        self.agent = agent
        self.pasted = pasted
        self.call = call


class Reply:
    """`context` is for the model, and `message` for the person. `relay` stands in for one that cannot be shown."""

    def __init__(self, context: str = "", message: str = "", relay: str = "") -> None:
        self.context = context
        self.message = message
        self.relay = relay


def in_each_folder(event: Event, serve: Callable[[Event], Reply]) -> Reply:
    """A window with several folders open gets the notes of each, but never those of two profiles."""
    if len(event.folders) < 2:
        return serve(event)
    from stilltrue.recall import frame

    folders = event.folders[:_MOST_FOLDERS]
    try:
        first, *others = [routing.resolve(folder) for folder in folders]
    except StilltrueError as error:
        return refusal(error)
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


def enter(event: Event) -> tuple[Settings, Session]:
    settings = routing.resolve(event.folders[0] if event.folders else None)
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
    return Reply(message=f"stilltrue is off: {error.detail}", relay=_OFF)
