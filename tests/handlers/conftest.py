import pytest

from stilltrue.base import log
from stilltrue.handlers import prompt, session_start, tool
from stilltrue.handlers.event import Event, ToolCall
from tests.sandbox import write_files


class Agent:
    """One session's hook calls, in this process."""

    def __init__(self, project, session="one", harness="claude-code", **more):
        self.project = project
        self._event = lambda **own: Event(harness, session, str(self.project), **{**more, **own})

    def start(self, source="startup"):
        return session_start.handle(self._event(source=source)).context

    def prompt(self, text="carry on"):
        return prompt.handle(self._event(prompt=text))

    def read(self, path, **more):
        return self._call(ToolCall("", [path], "", "", edits=False), **more)

    def write(self, path, text):
        write_files(self.project, {path: text})
        return self._call(ToolCall("", [path], "", "", edits=True))

    def ran(self, command):
        return self._call(ToolCall("", [], command, "", edits=False))

    def _call(self, call, **more):
        context = tool.handle(self._event(call=call, **more)).context
        assert log.last() == ""
        return context


@pytest.fixture
def new_agent(project):
    return lambda *args, **more: Agent(project, *args, **more)


@pytest.fixture
def agent(new_agent):
    return new_agent()
