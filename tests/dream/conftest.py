import json
import time
from pathlib import Path

import pytest

from tests.sandbox import cli


class Clock:
    """Moves this process's calendar on. Git keeps the real time, so every commit looks as if made on day one."""

    def __init__(self, monkeypatch):
        self.days = 0
        now, spell = time.time, time.strftime
        monkeypatch.setattr(time, "time", lambda: now() + self.days * 86400)
        monkeypatch.setattr(
            time, "strftime", lambda form, when=None: spell(form, when or time.localtime(time.time()))
        )


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def repo(project):
    return Path(cli("config", "path")["repo"])


@pytest.fixture
def add(memory, home):
    """Stores texts or records that the person did not state, and returns their notes."""

    def add(*records, into=memory, **fields):
        lines = [{**fields, **({"content": each} if isinstance(each, str) else each)} for each in records]
        (home / "new.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return into.import_notes(home / "new.jsonl").notes

    return add
