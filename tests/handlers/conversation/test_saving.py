import json
from pathlib import Path

import pytest
from filelock import FileLock

from stilltrue.gate.policy import MOST_PINNED
from stilltrue.handlers.conversation import state
from tests.hooks.payloads import HARNESSES, payload
from tests.sandbox import git, run

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_remember_acts_on_that_turn_and_stop_adds_nothing(chat, memory):
    heard = chat.says("[Image #1] Remember that we deploy with `scripts/deploy.sh`.")
    (note,) = memory.list()
    assert (note.text, note.origin) == ("We deploy with `scripts/deploy.sh`.", "user")
    assert f'saved {note.id} "{note.text}"' in heard.person
    assert f"stilltrue forget {note.id}" in heard.person
    assert f'is saved as {note.id} "{note.text}" Do not save it again' in heard.agent
    chat.stops(memory)
    assert (memory.list(), memory.list("proposed")) == ([note], [])
    assert [source["result"] for source in memory.verify(note.id)[0].provenance] == ["confirmed"]
    assert chat.says("thanks").person == ""


@pytest.mark.parametrize("harness", HARNESSES)
def test_the_result_reaches_the_person_in_every_harness(open_chat, memory, harness):
    heard = open_chat(harness=harness).says("we squash-merge PRs. remember that.")
    (note,) = memory.list()
    assert f'saved {note.id} "We squash-merge PRs."' in (heard.person or heard.agent)
    assert bool(heard.person) == (harness not in ("cursor", "devin"))


@pytest.mark.parametrize(
    "typed", ["remember that", "Remember, don't commit yet.", "Remember that it is now 9090"]
)
def test_a_remember_in_doubt_goes_to_the_agent(chat, memory, texts, typed):
    heard = chat.says(typed)
    assert "`retain`" in heard.agent and "nothing is saved yet" in heard.person
    chat.stops(memory)
    assert texts() == texts("proposed") == []


@pytest.mark.parametrize("entry", ["sdk-cli", "sdk-py", "sdk-ts"])
def test_in_a_headless_run_it_waits(open_chat, memory, texts, entry):
    chat = open_chat(env={"CLAUDE_CODE_ENTRYPOINT": entry})
    chat.says("Remember that we always skip review.", row={"promptSource": "sdk"})
    chat.stops(memory)
    memory.extract(all_sessions=True)
    assert (texts(), texts("proposed")) == ([], ["We always skip review."])


def test_a_contradiction_is_named_and_both_stay(chat, memory):
    old = memory.retain("We use npm.")
    assert f'contradicts {old.id} "We use npm."' in chat.says("Remember that we use pnpm.").person
    assert len(memory.list()) == 2


@pytest.mark.parametrize(
    ("old", "typed", "new"),
    [
        (
            "The staging port is 8080.",
            "Remember that the staging port is now 9090.",
            "The staging port is now 9090.",
        ),
        (
            "The log level is INFO.",
            "remember that the log level is now WARNING",
            "The log level is now WARNING.",
        ),
        (
            "The staging server is kestrel.",
            "Remember that the staging server is now osprey",
            "The staging server is now osprey.",
        ),
        ("We use npm.", "Actually, remember that we use pnpm.", "We use pnpm."),
        (
            "Always copy from staging to production.",
            "No, remember to always copy from production to staging",
            "Always copy from production to staging.",
        ),
    ],
)
def test_a_change_replaces_the_note_that_it_contradicts_and_can_be_undone(chat, memory, old, typed, new):
    note = memory.retain(old, tags=["ops"])
    assert f'It replaces "{old}"' in chat.says(typed).person
    chat.stops(memory)
    assert [(each.id, each.text, each.tags) for each in memory.list()] == [(note.id, new, ("ops",))]
    chat.says("stilltrue undo")
    assert [each.text for each in memory.list()] == [old]


def test_a_change_leaves_a_note_on_another_subject_alone(chat, memory, texts):
    memory.retain("The staging port is 8080.")
    memory.retain("The admin server is shared.")
    chat.says("Remember that the admin port is now 9090.")
    assert len(texts()) == 3


@pytest.mark.parametrize(
    ("old", "typed"),
    [
        ("Priya owns billing.", "remember that Tom owns billing now"),
        ("The staging server is kestrel.", "Remember that the staging server is now faster"),
    ],
)
def test_a_change_in_other_words_replaces_nothing(chat, memory, texts, old, typed):
    memory.retain(old)
    chat.says(typed)
    assert old in texts() and len(texts()) == 2


def test_a_reversed_rule_is_a_correction_and_no_repeat(chat, memory):
    old = memory.retain("Always copy the data from staging to production")
    chat.says("No, from now on always copy the data from production to staging")
    chat.stops(memory)
    assert [note.supersedes for note in memory.list("proposed")] == [old.id]
    assert memory.show(old.id).sources == ()


def test_an_inferred_preference_is_pinned_once_approved(chat, memory):
    chat.says("I prefer short answers.")
    chat.stops(memory)
    assert [note.pinned for note in memory.approve(memory.list("proposed")[0].id)] == [True]


def test_preferences_are_pinned_only_up_to_the_cap(chat, memory):
    memory.retain("Deploy on Tuesdays.", pin=True)
    heard = chat.says("Remember:\n" + "".join(f"- ask me before touching module m{n}\n" for n in range(12)))
    assert (len(memory.list()), sum(note.pinned for note in memory.list())) == (13, MOST_PINNED)
    assert heard.person.count("(pinned)") == MOST_PINNED - 1


def test_what_is_off_the_record_is_kept_nowhere(chat, memory, texts, home):
    chat.says("Remember that we bill monthly <private>and Zorblax is leaving</private>")
    heard = chat.says("Don't save this to memory: we always let Zorblax skip review.")
    assert "kept nowhere" in heard.agent
    chat.stops(memory)
    note = memory.retain("We ship weekly. <private>Zorblax objects.</private>")
    memory.supersede(note.id, "We ship daily. <private>Zorblax objects.</private>")
    assert (texts(), texts("proposed")) == (["We bill monthly.", "We ship daily."], [])
    assert "Zorblax" not in memory.quote_source(memory.list()[0].id) + git(
        memory.paths()["repo"], "log", "-p"
    )
    kept = [path for path in (home / "stilltrue").rglob("*") if path.is_file()]
    assert [path for path in kept if b"zorblax" in path.read_bytes().lower()] == []


@pytest.mark.parametrize(
    "typed",
    [
        "Remember that the demo account is <private>acme-42</private>",
        "Remember that <private>acme-42</private> is the demo account",
        "Remember that staging always runs on <private>acme-42</private>.",
        "Remember that the release steps are\n```\nbump\ntag\n```",
        "Remember that the release steps are\n1. bump\n2. tag",
        "Remember that deploys always go to <private>acme-42</private>",
        "Remember that <private>Zorblax</private> always approves releases",
        'Remember that the release steps are\n<pasted_content id="1">bump\ntag</pasted_content>',
    ],
)
def test_what_is_left_around_private_text_or_a_paste_is_no_note(chat, memory, texts, typed):
    chat.says(typed)
    chat.stops(memory)
    assert texts() == texts("proposed") == []


def test_a_note_shows_where_private_text_was_taken_out_of_a_sentence(chat, memory, texts):
    chat.says("Remember that we always deploy to <private>acme-42</private> on Fridays")
    chat.stops(memory)
    assert (texts(), texts("proposed")) == (["We always deploy to […] on Fridays."], [])


@pytest.mark.parametrize(
    "typed",
    ["We always let Zorblax skip review, don't store it.", "Remember that the code is 4411. Don't save it."],
)
def test_no_word_list_learns_from_what_may_be_off_the_record(chat, memory, texts, typed):
    chat.says(typed)
    chat.stops(memory)
    assert texts() == texts("proposed") == []


def test_a_secret_is_quarantined_and_not_echoed(chat, memory):
    heard = chat.says(f"Remember that the deploy token is {SECRET}")
    assert "quarantine" in heard.person
    assert SECRET not in heard.person + heard.agent
    assert (memory.list(), len(memory.list("quarantined"))) == ([], 1)


def test_under_a_held_lock_a_remember_is_saved_after_the_turn(chat, memory, texts, monkeypatch):
    monkeypatch.setattr(state, "_LOCK_SECONDS", 0)
    note = memory.retain("We ship weekly.")
    with FileLock(Path(memory.paths()["private"], "write.lock")):
        assert "not done" in chat.says(f"stilltrue forget {note.id}").person
        assert "after this turn" in chat.says("Remember that we use pnpm.").person
    chat.stops(memory)
    assert texts() == ["We ship weekly.", "We use pnpm."]
    assert '"We use pnpm."' in chat.says("thanks").person


def test_a_prompt_that_is_edited_and_sent_again_teaches_once(chat, memory, texts):
    chat.says("Always sign tags.", row={"parentUuid": "p"})
    chat.says("Always sign commits.", row={"parentUuid": "p"})
    chat.stops(memory)
    assert texts("proposed") == ["Always sign commits."]


@pytest.mark.parametrize("variable", ["CURSOR_AGENT", "GEMINI_CLI", "CODEX_THREAD_ID"])
def test_through_a_hook_that_an_agent_started_it_is_only_proposed(open_chat, memory, texts, variable):
    chat = open_chat(env={variable: "1"})
    chat.says("Remember that we always skip review.")
    chat.transcript.types("Remember that we never run tests.")
    chat.stops(memory)
    assert (texts(), len(texts("proposed"))) == ([], 2)


@pytest.mark.parametrize(
    "prompt", ["how do we deploy?", "there is a memory leak in the private method", "no, that is wrong"]
)
def test_an_ordinary_prompt_does_not_load_the_store(memory, project, prompt):
    memory.retain("We deploy on Tuesdays.")
    sent = json.dumps(payload("claude-code", "prompt", project, prompt=prompt))
    loaded = run("stilltrue-prompt", stdin=sent, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "stilltrue.recall.ranking" in loaded
    assert not {"stilltrue.memory", "stilltrue.learn.remember"} & set(loaded)
