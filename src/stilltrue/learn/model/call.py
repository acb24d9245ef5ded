"""Which model may read what, and one call to it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from stilltrue.base import files, log
from stilltrue.config import harnesses
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError, explain
from stilltrue.learn import sessions
from stilltrue.learn.model import prompts, usage
from stilltrue.learn.model.plain import CALLS, capture
from stilltrue.note import Note
from stilltrue.screen import mask, screen
from stilltrue.store import fields

FAILED = "model-failed"

_LONGEST_CAUSE = 200
_LIKELY_DELAY = "most likely a rate limit or a spent quota: an HTTP 429 is retried in silence"


class TextModel(NamedTuple):
    """A harness run as a plain model, or the person's own command. `own_sessions`: it reads no other harness's.

    `setting` is how the names of its `_command` and `_timeout` settings start.
    """

    harness: str = ""
    command: str = ""
    own_sessions: bool = False
    setting: str = "model"

    @property
    def title(self) -> str:
        return CALLS[self.harness].title if self.harness else f"`{self.setting}_command`"

    def may_see(self, note: Note) -> bool:
        """An active note is given to every harness anyway. Any other may hold words typed in another one."""
        if fields.is_hidden(note) or not note.text or screen(note.text):
            return False
        if note.status == "active" or not self.own_sessions:
            return True
        return bool(note.sources) and all(source.startswith(f"{self.harness}:") for source in note.sources)


def for_session(settings: Settings, harness: str) -> TextModel | None:
    """The model that may read what was typed in this harness, in the folder of these settings."""
    # A model that runs a stilltrue command must not start itself again.
    if not settings.has_model or os.environ.get("STILLTRUE_INSIDE"):
        return None
    if settings["model_command"]:
        return TextModel(command=settings["model_command"])
    if settings["model"] in CALLS:
        return TextModel(settings["model"])
    return TextModel(harness, own_sessions=True) if harness in CALLS else None


def for_notes(settings: Settings) -> TextModel | None:
    """Under `model = "harness"`, that of the workspace's latest session, which is given these notes anyway."""
    if not settings.has_model or settings["model_command"] or settings["model"] != "harness":
        return for_session(settings, "")
    latest = reversed(sessions.of_workspace(settings, None))
    return next(filter(None, (for_session(settings, each.harness) for each in latest)), None)


@contextmanager
def locked(settings: Settings, *, optional: bool = False) -> Iterator[bool]:
    """One caller at a time, so that nothing is sent twice. Of `optional` ones, one waits and the rest get False."""
    files.make_folder(settings.private)
    line = FileLock(os.path.join(settings.private, "model-next.lock"), mode=0o600)
    try:
        if optional:
            line.acquire(0)
    except Timeout:
        yield False
        return
    with FileLock(os.path.join(settings.private, "model.lock"), mode=0o600):
        line.release()
        yield True


def ask(settings: Settings, model: TextModel, purpose: str, prompt: str, key: str) -> list[dict[str, Any]]:
    """The objects of the answer that have `key`, not yet judged. Raises StilltrueError(FAILED)."""
    usage.count(settings, purpose, len(prompt))
    try:
        found = _answer(settings, model, prompt)
        wanted = [each for each in found if key in each]
        if found and not wanted:
            raise ValueError("answered with JSON of another kind")
    except (ValueError, OSError) as error:
        cause = f"could not be run: {explain(error).detail}" if isinstance(error, OSError) else error
        failure = StilltrueError(FAILED, f"{model.title} {cause}".rstrip(".!") + ".")
        usage.set_error(settings, failure.detail)
        log.write("model", failure.detail)
        raise failure from None
    usage.set_error(settings, None)
    return wanted


def _answer(settings: Settings, model: TextModel, prompt: str) -> list[dict[str, Any]]:
    """The JSON objects that a model prints for a prompt. Raises ValueError with what it did instead."""
    timeout = settings[f"{model.setting}_timeout"]
    # An empty folder, so that a harness loads no project's instructions, hooks or servers.
    folder = os.path.realpath(os.path.join(settings.cache, settings.profile, "model"))
    files.make_folder(folder)
    # A harness refuses to start inside another's session, or takes on that session's project.
    inherited = harnesses.every(lambda row: (*row.agent_variables, *row.project_variables))
    env = {name: value for name, value in os.environ.items() if name not in inherited}
    env.update(STILLTRUE_INSIDE="1", PWD=folder)
    if model.command:
        status, answer, complaint = capture(model.command, folder, env, timeout, prompt)
    else:
        plain = CALLS[model.harness]
        if not (program := shutil.which(plain.program)):
            raise ValueError(f"was not found: there is no `{plain.program}` on the PATH")
        env.update(plain.variables)
        # Even with no tools, a harness attaches the file that an @path names. JSON has another spelling of the sign.
        prompt = prompt.replace("@", "\\u0040")
        with plain.arguments(program, folder) as arguments:
            status, answer, complaint = capture([program, *arguments], folder, env, timeout, prompt)
    if status is None:
        raise ValueError(f"took over {timeout:g} s ({_LIKELY_DELAY}){_cause(complaint)}")
    if status:
        raise ValueError(f"exited {status}{_cause(answer) or _cause(complaint)}")
    if (found := prompts.objects_in(answer)) is None:
        raise ValueError("did not answer in JSON")
    return found


def _cause(output: str) -> str:
    """A short output is the cause. Of a long one, the last line that is no stack trace, nor an echo of our rows."""
    lines = [line.strip() for line in output.splitlines() if line[:1].isalnum()]
    cause = " ".join(lines) if len(output) <= _LONGEST_CAUSE else "".join(lines[-1:])
    return cause and f": {mask(cause)[:_LONGEST_CAUSE]}"
