import json
import os

from stilltrue import worker
from stilltrue.base import log
from tests.dream.looking import commits, texts, work
from tests.learn.transcripts import Claude
from tests.sandbox import cli, eventually, git, run


def start(project, session):
    payload = {
        "session_id": session,
        "cwd": str(project),
        "hook_event_name": "SessionStart",
        "source": "startup",
    }
    return run("stilltrue-session-start", stdin=json.dumps(payload)).stdout


def age(repo):
    os.utime(repo / ".stilltrue" / "format", (1e9, 1e9))


def spawned(monkeypatch):
    """The jobs that session start asks for. That nothing was started cannot be waited for."""
    jobs = []
    monkeypatch.setattr("stilltrue.base.background.spawn", lambda settings, *names: jobs.extend(names))
    return jobs


def test_a_session_start_sets_off_a_detached_dream_and_the_next_one_tells_of_it(memory, add, repo, project):
    add("Use pnpm.", "Always use pnpm.")
    age(repo)

    start(project, "first")

    assert eventually(memory.dream_history)[0].summary() == "1 merged"
    assert eventually(lambda: "Today's dream: 1 merged" in start(project, os.urandom(4).hex()))
    assert log.last() == ""


def test_there_is_one_dream_a_day_and_none_on_a_stores_first(add, project, clock, monkeypatch):
    add("Use pnpm.")
    jobs, dreams = spawned(monkeypatch), []

    for number, clock.days in enumerate((0, 0, 1, 1, 2)):
        work(project, f"session-{number}")
        dreams.append(jobs.count("dream"))

    assert dreams == [0, 0, 1, 1, 2]


def test_the_setting_turns_it_off(add, repo, project, monkeypatch):
    add("Use pnpm.")
    age(repo)
    cli("config", "set", "dream", "false")
    jobs = spawned(monkeypatch)

    work(project, "first")

    assert "dream" not in jobs


def test_a_machine_does_not_dream_again_after_another_has_that_day(memory, add, repo, home):
    add("Use pnpm.", "Always use pnpm.")
    memory.dream()
    add("Keep commits small.", "Always keep commits small.")
    laptop = cli("config", "path", "--profile", "laptop")["repo"]
    git(home, "clone", "-q", repo, laptop)

    worker.main("laptop", "", "dream")

    assert commits(laptop) == commits(repo) and log.last() == ""


def test_a_session_that_no_hook_reported_is_mined_once(memory, project):
    Claude(project).types("Remember that we deploy on Tuesdays only.")

    assert memory.dream(dry_run=True).changes and memory.list(status="proposed") == []
    (change,) = memory.dream().changes

    assert change.action == "propose" and "Tuesdays" in change.text
    assert [note.id for note in memory.list(status="proposed")] == [change.id] and texts(memory) == []
    assert memory.dream().changes == []
