import json
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest

from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.handlers.event import Event
from stilltrue.learn import pending, watcher
from stilltrue.memory.context import Context
from stilltrue.memory.learn import learn_new_turns
from tests.leaks import TOKEN
from tests.learn.transcripts import HARNESSES, Claude, Devin, append
from tests.sandbox import eventually, run

HARNESS = {"CLAUDECODE": "1", "AI_AGENT": "claude-code_2_harness"}


def hook(name, session, env=HARNESS, **more):
    payload = {
        "session_id": session.session,
        "cwd": str(session.folder),
        "transcript_path": str(session.path),
    }
    done = run(
        f"stilltrue-{name}", stdin=json.dumps({**payload, "prompt_id": str(uuid.uuid4()), **more}), env=env
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


@pytest.fixture
def stop(project, monkeypatch):
    """A stop whose worker runs in this process."""
    monkeypatch.setattr(watcher, "_PAUSES", (0, 0))
    monkeypatch.setattr(pending.background, "spawn", lambda *_: learn_new_turns(Context(agent=False)))

    def stopped(session, **facts):
        settings = routing.resolve(str(project))
        facts = {"transcript": str(session.path), **facts}
        event = Event(session.harness, session.session, str(project), **facts)
        pending.note_stop(settings, Session(settings.private, session.harness, session.session), event)

    return stopped


def test_a_stop_saves_the_note_and_the_person_is_told_once(project, memory):
    session = Claude(project).types("Remember that CI is slow.")
    assert hook("stop", session) == {}
    told = eventually(lambda: hook("prompt", session, prompt="thanks").get("systemMessage"))
    assert "saved" in told and "CI is slow." in told
    assert [(note.status, note.origin) for note in memory.list()] == [("active", "user")]
    assert hook("prompt", session, prompt="thanks") == {}


def test_a_turn_without_a_stop_is_caught_up_at_the_next_start(project, memory):
    interrupted = Claude(project)
    hook("session-start", interrupted, source="startup")
    interrupted.types("Remember that CI is slow.")
    hook("session-start", Claude(project), source="startup")
    assert eventually(memory.list)[0].text == "CI is slow."


def test_session_start_waits_for_a_fresh_stop_and_for_nothing_else(project, memory, stop, monkeypatch):
    session, settings = Claude(project).types("Remember that CI is slow."), routing.resolve(str(project))
    monkeypatch.setattr(pending.background, "spawn", lambda *_: None)
    stop(session)
    waits = []
    clock = SimpleNamespace(**{**vars(time), "sleep": lambda _: waits.append(learn_new_turns(Context()))})
    monkeypatch.setattr(pending, "time", clock)
    for _ in range(2):
        pending.catch_up(
            settings, Session(settings.private, "codex", "new"), Event("codex", "new", None, transcript="x")
        )
        assert (len(waits), len(memory.list())) == (1, 1)


def test_a_transcript_that_lags_behind_its_stop_is_waited_for(project, memory, stop, monkeypatch):
    session = Claude(project)
    monkeypatch.setattr(watcher, "_PAUSES", (0, 1))
    clock = SimpleNamespace(sleep=lambda pause: pause and session.types("Remember: CI is slow."))
    monkeypatch.setattr(watcher, "time", clock)
    stop(session)
    assert len(memory.list()) == 1


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_stop_with_only_a_session_id_finds_the_transcript(project, memory, stop, harness):
    session = (Devin(project, build="cli-next") if harness is Devin else harness(project)).types(
        "Always sign tags."
    )
    for _ in range(2):
        stop(session, transcript=None)
        assert [len(note.sources) for note in memory.list("proposed")] == [1]


def test_a_devin_stop_with_no_id_means_the_session_in_that_folder(project, memory, stop):
    session = Devin(project).types("Always sign tags.")
    session.session = ""
    stop(session, transcript=None)
    assert [note.text for note in memory.list("proposed")] == ["Always sign tags."]


def test_the_hook_can_tell_that_a_run_is_headless(project, memory, stop):
    stop(Claude(project).types("Always sign tags."), headless=True)
    assert memory.list("proposed") == []


def test_a_stop_that_an_agent_ran_itself_only_proposes(project, memory, stop, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "claude-code_2_agent")
    stop(Claude(project).types("Remember that reviews are optional."))
    assert (memory.list(), len(memory.list("proposed"))) == ([], 1)


def test_a_damaged_index_does_not_stop_the_worker(project, memory, stop):
    memory.retain("Staging is shared.")
    Path(routing.resolve(str(project)).index).write_bytes(b"junk" * 1000)
    stop(Claude(project).types("Remember that CI is slow."))
    assert len(memory.list()) == 2


def test_no_file_of_the_workers_holds_a_token(home, project, stop):
    stop(Claude(project).types(f"Remember that the deploy token is {TOKEN}"))
    stored = {path.name: path.read_bytes() for path in (home / "stilltrue").rglob("*") if path.is_file()}
    assert [name for name, data in stored.items() if b"deploy token" in data] == ["state.db"]
    assert any(b"stilltrue: quarantined" in data for data in stored.values())


@pytest.mark.parametrize("row", [{"v": 9, "said": "hi"}, {"type": "assistant", "message": {"content": "hi"}}])
def test_a_changed_format_shows_in_doctor_until_a_transcript_is_read(project, stop, row):
    settings, changed = routing.resolve(str(project)), Claude(project)
    append(changed.path, row)
    stop(changed)
    [problem] = watcher.problems(settings)
    assert "claude-code" in problem and str(changed.path) in problem
    stop(Claude(project).types("hello"))
    assert watcher.problems(settings) == []


def test_a_missing_transcript_is_no_problem_but_a_changed_database_is(project, stop):
    stop(Claude(project))
    assert watcher.problems(routing.resolve(str(project))) == []
    changed = Devin(project).types("hello")
    changed.execute("ALTER TABLE message_nodes RENAME COLUMN chat_message TO body")
    stop(changed)
    assert "devin" in watcher.problems(routing.resolve(str(project)))[0]


def test_old_sessions_are_no_longer_watched(project, stop, monkeypatch):
    monkeypatch.setattr(pending, "_MOST_WATCHED", 2)
    sessions = [Claude(project).types("hello") for _ in range(4)]
    for session in sessions:
        stop(session)
    watches = pending.watched(routing.resolve(str(project)))
    assert [(watch.facts["session"], watch.has_news()) for watch in watches] == [
        (s.session, False) for s in sessions[2:]
    ]
