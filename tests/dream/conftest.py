import json
import re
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
    """Imports texts or records, as an agent's unless `origin` says otherwise, and returns their notes."""

    def add(*records, into=memory, origin="agent", **fields):
        lines = [{**fields, **({"content": each} if isinstance(each, str) else each)} for each in records]
        (home / "new.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        notes = into.import_notes(home / "new.jsonl").notes
        for path in {Path(into.paths()["repo"], note.file) for note in notes if note.file}:
            stamps = "|".join(note.id for note in notes)
            path.write_bytes(
                re.sub(
                    rf"(id: (?:{stamps});.*?origin: )external".encode(),
                    rb"\1" + origin.encode(),
                    path.read_bytes(),
                )
            )
        into.list()
        return [note.but(origin=origin) for note in notes]

    return add
