from dataclasses import dataclass

import pytest

from stilltrue.config import routing
from stilltrue.learn import pending
from tests.hooks.payloads import context, deliver, payload, take_message
from tests.learn.transcripts import Claude
from tests.sandbox import eventually


@dataclass
class Heard:
    person: str
    agent: str


class Chat:
    """One session, through the real hook executables."""

    def __init__(self, folder, harness="claude-code", session="one", env=None):
        self.folder, self.harness, self.session = folder, harness, session
        self.env = {"DEVIN_PROJECT_DIR": str(folder)} if harness == "devin" else env
        self.transcript = Claude(folder, session)

    def fire(self, hook, **more):
        if self.harness == "claude-code":
            more.setdefault("transcript_path", str(self.transcript.path))
        answer = deliver(hook, payload(self.harness, hook, self.folder, self.session, **more), env=self.env)
        return Heard(take_message(answer), context(answer))

    def says(self, prompt, row=None, **more):
        self.transcript.types(prompt, **(row or {}))
        return self.fire("prompt", prompt=prompt, **more)

    def stops(self, memory):
        self.fire("stop")
        settings = routing.resolve(str(self.folder))
        eventually(lambda: not any(each.stopped_at for each in pending.watched(settings)))


@pytest.fixture
def open_chat(project):
    return lambda folder=project, **options: Chat(folder, **options)


@pytest.fixture
def chat(open_chat):
    return open_chat()


@pytest.fixture
def texts(memory):
    return lambda status="active": [note.text for note in memory.list(status)]
