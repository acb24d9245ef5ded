"""When the index is built again, and that no hook waits for it."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import stilltrue
from stilltrue import worker
from stilltrue.base import background, session
from stilltrue.config import routing
from stilltrue.handlers import prompt, session_start
from stilltrue.handlers.event import Event
from stilltrue.handlers.session_start import fresh_catalog
from stilltrue.learn import pending
from stilltrue.store import locks, scan
from stilltrue.store.index_write import Index
from tests.sandbox import eventually, write_files


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def is_same_index(memory):
    return bool(change(memory.paths()["index"], "SELECT 1 FROM sqlite_master WHERE name = 'witness'"))


@pytest.fixture
def filled(memory):
    memory.retain("Use small commits")
    change(memory.paths()["index"], "CREATE TABLE witness(x)")
    return memory


@pytest.fixture
def spawned(monkeypatch):
    jobs = []
    monkeypatch.setattr(background, "spawn", lambda _, *names: jobs.extend(names))
    return jobs


@pytest.mark.parametrize("edited", [None, "text/conflicts/rivals.py", "text/terms.py"])
def test_other_word_lists_or_stemming_rebuild_the_index(filled, home, edited):
    shutil.copytree(Path(stilltrue.__file__).parent, home / "next" / "stilltrue")
    if edited:
        with (home / "next" / "stilltrue" / edited).open("a") as source:
            source.write("# changed\n")
    program = "from stilltrue import Memory; print(len(Memory().list()))"
    env = {**os.environ, "PYTHONPATH": str(home / "next")}
    assert subprocess.check_output([sys.executable, "-c", program], env=env).strip() == b"1"
    assert is_same_index(filled) == (edited is None)


@pytest.mark.parametrize(
    "query", ["SELECT nothing FROM notes", "SELECT ?", "INSERT INTO notes SELECT * FROM notes"]
)
def test_a_mistake_in_a_query_is_not_taken_for_damage(filled, monkeypatch, query):
    calls = []
    monkeypatch.setattr(Index, "notes", lambda self, *_: calls.append(1) or self.db.execute(query))
    with pytest.raises(sqlite3.Error):
        filled.list()
    assert len(calls) == 1 and is_same_index(filled)


@pytest.mark.parametrize(
    "bullets", [f"- {'word ' * 1000}\n" * 100, "- Use small commits, and sign them\n" * 10000]
)
def test_session_start_leaves_a_large_edit_to_a_worker(filled, project, spawned, bullets):
    write_files(filled.paths()["repo"], {"big.md": bullets})
    with closing(fresh_catalog(routing.resolve(str(project)))) as catalog:
        assert (catalog.count(), spawned) == (1, ["refresh"])


def test_session_start_serves_the_old_index_while_another_process_writes(filled, project, spawned):
    write_files(filled.paths()["repo"], {"small.md": "- One more\n"})
    settings = routing.resolve(str(project))
    with locks.acquire(settings.private, locks.WRITE, 0), closing(fresh_catalog(settings)) as catalog:
        assert (catalog.count(), spawned) == (1, ["refresh"])
    with closing(fresh_catalog(settings)) as catalog:
        assert (catalog.count(), spawned) == (2, ["refresh"])


@pytest.mark.parametrize("part", ["index", "private"])
def test_session_start_leaves_a_database_that_another_program_has_locked_to_a_worker(
    filled, project, spawned, part
):
    write_files(filled.paths()["repo"], {"small.md": "- One more\n"})
    settings = routing.resolve(str(project))
    path = settings.index if part == "index" else os.path.join(settings.private, "state.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        with closing(fresh_catalog(settings)) as catalog:
            assert (catalog.count(), spawned) == (1, ["refresh"])
    assert len(filled.list()) == 2


def test_session_start_does_not_try_a_lock_that_a_worker_is_waiting_for(filled, project, spawned):
    settings = routing.resolve(str(project))
    write_files(settings.repo, {"small.md": "- One more\n", scan.blocked_path(settings.private): ""})
    with closing(fresh_catalog(settings)) as catalog:
        assert (catalog.count(), spawned) == (1, ["refresh"])
    worker.main(settings.profile, str(project), "refresh")
    assert not os.path.exists(scan.blocked_path(settings.private))


def test_one_worker_waits_for_a_held_lock_and_session_start_does_not_wait_for_it(filled, project):
    settings = routing.resolve(str(project))
    write_files(settings.repo, {"small.md": "- One more\n"})
    arguments = (settings.profile, str(project), "learn", "refresh")
    with locks.acquire(settings.private, locks.WRITE, 0):
        first = subprocess.Popen([sys.executable, "-m", "stilltrue.worker", *arguments])
        eventually(lambda: os.path.exists(scan.blocked_path(settings.private)))
        for _ in range(11):
            worker.main(*arguments)  # Each would hang here if it waited too.
        stop = "INSERT INTO transcripts(session, stopped_at) VALUES ('codex one', ?)"
        assert session.database(settings.private).write(stop, [time.time()])
        assert not pending.has_fresh_stop(settings) and first.poll() is None
    assert first.wait(60) == 0
    assert change(settings.index, "SELECT count(*) FROM notes") == [(2,)]


def test_a_session_that_starts_before_its_index_is_built_gets_the_pins_with_its_first_prompt(
    memory, project, spawned
):
    write_files(
        memory.paths()["repo"], {"MEMORY.md": "- Answer briefly\n", "big.md": "Some prose.\n" * 20_000}
    )
    event = Event("claude-code", "one", str(project), prompt="hello there")
    assert "Answer briefly" not in session_start.handle(event).context and "refresh" in spawned
    memory.list()
    assert ["Answer briefly" in prompt.handle(event).context for _ in range(2)] == [True, False]


@pytest.mark.parametrize("checks", [[], ["file path=README.md"], ["cmd run='make lint'"]])
def test_recall_and_show_agree_on_what_no_check_covers(memory, checks):
    note = memory.retain("Run `make lint` while `RETRY_LIMIT` is 7", checks=checks)
    (found,) = memory.recall("lint")
    assert found.unchecked == memory.show(note.id).unchecked
    assert {"make lint", "RETRY_LIMIT"} <= set(found.unchecked)
