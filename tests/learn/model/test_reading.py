import json
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import days, notices
from stilltrue.config import routing
from stilltrue.learn.model import call, prompts, question
from tests.learn.model.fake import FakeModel
from tests.learn.model.test_lessons import LESSON, SAID
from tests.learn.test_pending import hook
from tests.learn.transcripts import Claude, Codex, Gemini, OpenCode, append
from tests.sandbox import cli, eventually, make_project

PROMPT = prompts.compose(question._INSTRUCTIONS, [{"item": 1, "typed": SAID}])


def proposed():
    return [note.text for note in Memory().list("proposed")]


def configure(text):
    path = Path(Memory().paths()["config"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_real_stop_has_the_model_read_and_a_real_write_gets_cues(project, home):
    fake = FakeModel(home / "fake")
    fake.answers([LESSON])
    fake.answers([{"note": 1, "when": ["refund"]}], "cues")
    cli("config", "set", "model_command", fake.command)
    assert hook("stop", Claude(project).types(SAID)) == {}
    assert eventually(proposed) == [LESSON["text"]]
    note = cli("retain", "Money is kept in cents.")
    assert eventually(lambda: Memory().show(note["id"]).when) == ("refund",)


def test_each_turn_is_sent_once_and_none_from_before_the_model_was_on(project, fake, stop):
    Memory().set_setting("model", "off")
    session = Claude(project).types("an early turn")
    stop(session)
    Memory().set_setting("model_command", fake.command)
    for text in ("a second turn", "a third turn"):
        stop(session.types(text))
    stop(session)
    assert fake.typed() == [["a second turn"], ["a third turn"]]


def test_undoing_the_first_turn_that_could_be_sent_lets_no_earlier_one_go(project, fake, stop):
    Memory().set_setting("model", "off")
    session = OpenCode(project).types("an early turn")
    stop(session)
    Memory().set_setting("model_command", fake.command)
    stop(session.types("a second turn"))
    session.execute("UPDATE message SET session_id = '' WHERE id = ?", session.message)
    stop(session.types("a third turn"))
    assert fake.typed() == [["a second turn"], ["a third turn"]]


def test_earlier_turns_that_a_harness_writes_again_are_still_not_sent(project, fake, stop):
    Memory().set_setting("model", "off")
    session = Gemini(project).types("an early turn")
    stop(session)
    Memory().set_setting("model_command", fake.command)
    again = {"id": session.message, "type": "user", "content": "an early turn"}
    append(session.path, {"$set": {"messages": [again]}})
    stop(session)
    stop(session.types("a second turn"))
    assert fake.typed() == [["a second turn"]]


def test_a_dream_sends_no_prompt_that_only_the_hook_knew_for_a_scripts(project, fake, stop):
    Memory().set_setting("model", "off")
    Memory().set_setting("dream_command", fake.command)
    stop(Claude(project).types("a script's prompt"), headless=True)
    stop(Claude(project).types(SAID))
    Memory().dream()
    assert fake.typed() == [[SAID]]


def test_an_interrupted_extract_leaves_nothing_for_the_worker_to_send_and_loses_no_turn(project, fake):
    def interrupt(_):
        raise KeyboardInterrupt

    session = Claude(project).types("Always sign tags.")
    with pytest.raises(KeyboardInterrupt):
        Memory().extract(session.path, sending=interrupt)
    assert Memory().model_use()["waiting_sessions"] == 0
    Memory().set_setting("model", "off")
    assert [note.text for note in Memory().extract(session.path)] == ["Always sign tags."]


def test_turns_gather_across_sessions_after_the_first_calls(project, fake, stop):
    for number in range(6):
        stop((Claude, Codex)[number % 2](project).types(f"look at ticket {number}"))
    assert list(map(len, fake.typed())) == [1, 1, 1] and Memory().model_use()["waiting_sessions"] == 3
    hook("session-start", Claude(project), source="startup")
    assert eventually(lambda: fake.typed()[3:]) == [[f"look at ticket {number}" for number in (3, 4, 5)]]


def test_the_cap_holds_the_worker_and_agents_until_tomorrow_but_not_the_person(
    project, fake, stop, monkeypatch
):
    Memory().set_setting("model_daily_calls", 1)
    for text in ("the first turn", "the second turn"):
        stop(Claude(project).types(text))
    third = Claude(project).types("the third turn")
    Memory(agent=True).extract(third.path)
    assert len(fake.prompts()) == 1
    Memory().extract(third.path)
    monkeypatch.setattr(days, "today", lambda: "2999-01-01")
    stop(Claude(project).types("the fourth turn"))
    assert fake.typed()[1:] == [["the third turn"], ["the second turn", "the fourth turn"]]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('Not logged in')", "exited 1: Not logged in"),
        ("sys.exit('Set the key.\\nThen try again!')", "exited 1: Set the key. Then try again."),
        ("sys.exit('Starting\\nOver quota\\n' + '    at frame\\n' * 20 + '}')", "exited 1: Over quota"),
        ("import time; time.sleep(90)", "rate limit"),
        ("print('Hello!')", "did not answer in JSON"),
        ("print(prompt)", "did not answer in JSON"),
        ("""print('{"error": "over quota"}')""", "JSON of another kind"),
        ("""print('[{"text": "a", "quote": "b", "when": []}, {"te')""", "did not answer in JSON"),
    ],
)
def test_a_failure_is_named(project, fake, code, cause):
    Memory().set_setting("model_timeout", 1 if "sleep" in code else 60)
    fake.runs(code)
    with pytest.raises(StilltrueError, match=cause):
        call.ask(
            routing.resolve(str(project)), call.TextModel(command=fake.command), "lessons", PROMPT, "text"
        )


def test_a_failing_model_loses_no_turn_and_only_doctor_tells(project, fake, stop):
    cause = "exited 1: Not logged in"
    fake.runs("sys.exit('Not logged in')")
    session = Claude(project).types(SAID).types("Always sign tags.")
    stop(session)

    assert proposed() == ["Always sign tags."]
    assert not any("model" in each for each in notices.read(Memory().paths()["private"]))
    assert [each.status for each in Memory().health() if each.area == "model" and cause in each.detail] == [
        "problem"
    ]

    fake.answers([LESSON])
    stop(session)
    assert LESSON["text"] in proposed()
    use = Memory().model_use()
    assert (use["calls"], use["waiting_sessions"], use["last_error"]) == (2, 0, None)
    assert use["characters"] == sum(map(len, fake.prompts()))


def test_what_extract_could_not_send_is_left_to_the_worker(project, fake, stop):
    fake.runs("sys.exit(1)")
    reasons = []
    Memory().extract(Claude(project).types(SAID).path, skipped=reasons.append)
    assert "exited 1" in reasons[0]
    fake.answers([LESSON])
    stop(Claude(project).types("hello there"))
    assert proposed() == [LESSON["text"]]


def test_turns_that_wait_when_the_model_is_turned_off_go_to_the_word_lists(project, fake, stop):
    Memory().set_setting("model_daily_calls", 1)
    for text in ("the first turn", "Always sign tags."):
        stop(Claude(project).types(text))
    assert proposed() == []
    assert fake.command in Memory().set_setting("model", "off")
    stop(Claude(project).types("hello there"))
    assert proposed() == ["Always sign tags."] and len(fake.prompts()) == 1


@pytest.mark.parametrize(
    "opt_out", ['model = "off"', 'model = "OFF"', 'model_command = ""', "enabled = false"]
)
def test_a_workspace_that_opts_out_sends_nothing(project, home, fake, stop, opt_out):
    configure(
        f'model_command = {json.dumps(fake.command)}\n[[workspaces]]\nremote = "example.com/client/*"\n{opt_out}\n'
    )
    closed = make_project(home / "client", remote="https://example.com/client/app")
    Memory(closed).retain("The client launches in May.")
    stop(Claude(closed).types("the client wants the merger page"))
    stop(Claude(project).types(SAID))
    Claude(home / "removed").types("the client again, in a clone that is gone")
    Memory().extract(all_sessions=True)
    Memory(closed).dream()
    assert fake.typed() == [[SAID]] and "client" not in "".join(fake.prompts(None))


@pytest.mark.parametrize(
    ("setting", "readers"),
    [("off", [None, None, None]), ("harness", ["claude-code", "codex", None]), ("gemini", ["gemini"] * 3)],
)
def test_a_session_goes_to_its_own_harness_unless_one_is_named(project, setting, readers):
    Memory().set_setting("model", setting)
    chosen = [
        call.for_session(routing.resolve(str(project)), name) for name in ("claude-code", "codex", "cursor")
    ]
    assert [each and each.harness for each in chosen] == readers


def test_a_harness_is_not_shown_what_was_proposed_from_another_ones_session(project):
    (note,) = Memory().extract(Codex(project).types("Always sign tags.").path)
    assert call.TextModel("codex", own_sessions=True).may_see(note)
    assert not call.TextModel("claude-code", own_sessions=True).may_see(note)


def test_a_harness_that_is_not_installed_is_named(project, home, stop, monkeypatch):
    Memory().set_setting("model", "harness")
    monkeypatch.setattr(
        call.shutil, "which", lambda name, which=call.shutil.which: None if name == "codex" else which(name)
    )
    stop(Codex(project).types("Always sign tags."))
    assert (
        proposed() == ["Always sign tags."] and "no `codex` on the PATH" in Memory().model_use()["last_error"]
    )
