"""What the hooks say of stale lines in the project's own agent files. Light.

A session is *due* a report at its next prompt if a worker was still reading the files, or a tool call has made a
line stale. The file that says so holds the keys of the lines that its agent has been given.
"""

from __future__ import annotations

import os

from stilltrue.base import fast_json, files, log
from stilltrue.config.harnesses import HARNESSES
from stilltrue.transfer.stale_lines import StaleLines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from stilltrue.base.session import Session
    from stilltrue.config.routing import Settings
    from stilltrue.handlers.event import Event, Reply
    from stilltrue.transfer.stale_lines import Line

_MOST_BYTES = 2000
_NAMED_TO_PERSON = 3


class AgentFileReport:
    """`lines` are for the agent, and `message` for the person. A failure here is logged, and costs nothing else."""

    def __init__(self, settings: Settings, session: Session, event: Event) -> None:
        self.lines: list[str] = []
        self.message = ""
        self._settings = settings
        self._event = event
        self._due = session.due_path
        self._root = settings.workspace.root if settings.workspace else ""
        self._cache = StaleLines(settings, self._root)

    def at_start(self) -> AgentFileReport:
        self._guarded(lambda: self._of_loaded_files(()))
        return self.repeat() if self.lines and HARNESSES[self._event.harness].may_drop_start else self

    def repeat(self) -> AgentFileReport:
        """Give the whole report again at the next prompt, since the agent may not have it."""
        return self._guarded(lambda: self._make_due(()))

    def when_due(self) -> AgentFileReport:
        return self._guarded(lambda: self._of_loaded_files(fast_json.loads(files.read(self._due) or b"[]")))

    def after_tool(self, written: Callable[[], Collection[str]]) -> AgentFileReport:
        """`written` gives the paths that the call may have changed."""
        return self._guarded(lambda: self._of_changes(written))

    def add_to(self, reply: Reply) -> Reply:
        if self.lines:
            from stilltrue.recall import frame

            reply.context = frame.prepend(self.lines, reply.context)
        reply.message = "\n".join(filter(None, (self.message, reply.message)))
        return reply

    def _guarded(self, look: Callable[[], None]) -> AgentFileReport:
        try:
            if self._root:
                look()
        except Exception as error:
            log.failure("agent files", error)
        return self

    def _of_loaded_files(self, given: Collection[str]) -> None:
        from stilltrue.config import agent_files

        harness, root = HARNESSES[self._event.harness], self._root
        files.remove(self._due)
        loaded = agent_files.loaded_from_project(harness, root, self._settings.folder or root)
        if not loaded:
            return
        self._cache.update(loaded, at_start=True)
        real = set(map(os.path.realpath, loaded))
        paths = ((line, os.path.join(root, *line["file"].split("/"))) for line in self._cache.stale())
        stale = [
            line
            for line, path in paths
            if path in real or agent_files.loads_when_touched(harness, path, root)
        ]
        if self._cache.is_pending():
            self._make_due(stale)
        self.lines = _warnings([line for line in stale if line["key"] not in given])
        self._announce(stale)

    def _of_changes(self, written: Callable[[], Collection[str]]) -> None:
        changed = self._cache.changed_paths()
        if not changed:
            return
        before = {line["key"] for line in self._cache.stale()}
        self._cache.update()
        fresh = [line for line in self._cache.stale() if line["key"] not in before]
        if fresh or self._cache.is_pending():
            self._make_due(self._cache.stale())
        if fresh:
            own = [f"{path}/" for path in written()]
            is_own = any(
                f"{path}/".startswith(each) or each.startswith(f"{path}/") for path in changed for each in own
            )
            cause = "You have just made this stale" if is_own else "This has just gone stale"
            self.lines = [
                *_warnings(fresh),
                f"{cause}. Correct the line, so that the fix is in the same commit.",
            ]

    def _make_due(self, given: Sequence[Line]) -> None:
        files.write(self._due, fast_json.dumps([line["key"] for line in given]).encode(), durable=False)

    def _announce(self, stale: Sequence[Line]) -> None:
        from stilltrue.base import notices  # not for the tool hook

        event = self._event
        news = self._cache.take_unannounced(stale) if event.shows_messages or not event.headless else []
        if not news:
            return
        said = [f"stilltrue: {line['place']} is stale: {line['reason']}." for line in news[:_NAMED_TO_PERSON]]
        more = f" So are {len(news) - len(said)} more." if news[len(said) :] else ""
        option = " --fix" if any(line["mendable"] for line in news) else ""
        message = "\n".join(said) + f"{more} Run `stilltrue audit{option}`"
        if event.shows_messages:
            self.message = f"{message}."
        else:
            notices.post(
                self._settings.private, f"{message} in {notices.excerpt(self._root)}.", at_start=True
            )


def _warnings(lines: Sequence[Line]) -> list[str]:
    found: list[str] = []
    room = _MOST_BYTES
    for line in lines:
        warning = f"- WARNING [{line['place']}; stale: {line['reason']}] Do not rely on: {line['excerpt']}"
        room -= len(fast_json.dumps(warning))
        if room < 0:
            return [*found, f"{len(lines) - len(found)} more stale lines: `stilltrue audit` lists them."]
        found.append(warning)
    return found
