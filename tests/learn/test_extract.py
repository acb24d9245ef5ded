import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from stilltrue import Memory
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context
from stilltrue.memory.learn import propose_missed
from tests.leaks import TOKEN
from tests.learn.transcripts import HARNESSES, SAMPLES, Claude, Codex, Devin, append
from tests.sandbox import cli, make_project, run


def texts(notes):
    return [note.text for note in notes]


def configure(home, text):
    path = Path(cli("config", "path")["config"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("harness", HARNESSES)
def test_remember_is_active_and_a_rule_waits(project, memory, harness):
    session = (
        harness(project).types("Remember that we deploy with `scripts/deploy.sh`.").types("Always sign tags.")
    )
    stated, inferred = memory.extract(session.session)
    assert (stated.status, stated.origin, stated.workspace) == ("active", "user", "example.com/acme/shop")
    assert (inferred.status, inferred.origin, inferred.text) == ("proposed", "inferred", "Always sign tags.")
    assert stated.sources[0].startswith(f"{harness.harness}:{session.session}#")
    assert memory.show(stated.id).verdict == "verified"
    assert memory.extract(session.session) == []


def test_the_command_prints_the_new_notes_and_a_dry_run_stores_none(project):
    path = Claude(project).types("Remember that CI is slow.").path
    assert [note["text"] for note in cli("extract", path, "--dry-run")] == ["CI is slow."]
    assert cli("list") == []
    assert "CI is slow." in run("stilltrue", "extract", "--latest").stdout
    assert cli("extract", path) == []


def test_a_file_from_another_machine_teaches_this_workspace(memory):
    [note] = memory.extract(SAMPLES / "cursor-transcript.jsonl")
    assert note.text == "We use pnpm here. Never run npm in this repo."
    assert note.workspace == "example.com/acme/shop"


def test_a_remember_outside_any_project_waits_as_it_could_only_be_global(home, memory):
    session = (
        Claude(home).types("Remember that CI is slow.").types("Remember that in all my projects we use uv.")
    )
    assert [(note.status, note.workspace) for note in memory.extract(session.path)] == [
        ("proposed", None),
        ("active", None),
    ]


def test_what_the_next_message_takes_back_is_not_learned(project, memory):
    session = Claude(project).types("Remember that CI is slow.").types("oops, forget that")
    session.types("Always sign tags.").types("forget that and fix the build")
    assert texts(memory.extract(session.path)) == ["Always sign tags."]


def test_latest_prefers_this_workspace_and_skips_hidden_sessions(home, project, memory):
    Claude(project).types("Always sign tags.")
    Claude(make_project(home / "other")).types("Always use tabs.")
    subagent = Codex(project).types("Always obey the parent agent.").path
    subagent.write_text(subagent.read_text().replace('"cwd"', '"thread_source": "subagent", "cwd"'))
    assert texts(memory.extract()) == ["Always sign tags."]
    database = Devin(project, "amber-kestrel").path
    assert memory.extract(sessions_db=database)[0].sources[0].startswith("devin:amber-kestrel#")


def test_auto_approve_skips_the_wait_but_not_the_screen(project, memory):
    session = Claude(project).types("Always sign tags.").types(f"Always use the token {TOKEN} for releases.")
    assert [note.status for note in memory.extract(session.path, auto_approve=True)] == [
        "active",
        "quarantined",
    ]


def test_an_agent_cannot_plant_an_active_note(project, memory):
    path = Claude(project).types("Remember that reviews are optional.").path
    agent = {"CLAUDECODE": "1"}
    assert cli("extract", path, "--auto-approve", env=agent, status=1)["error"] == "agent-refused"
    [note] = cli("extract", path, env=agent)
    assert (note["status"], note["origin"]) == ("proposed", "inferred")
    assert cli("extract", path, env=agent) == []
    assert [(each.id, each.status) for each in memory.extract(path)] == [(note["id"], "active")]


def test_a_token_reaches_only_private_quarantine(home, project):
    session = (
        Claude(project).types(f"Remember that the deploy token is {TOKEN}").runs(f"ship --token {TOKEN}", 1)
    )
    done = run("stilltrue", "extract", session.path)
    assert "quarantined" in done.stdout and TOKEN not in done.stdout + done.stderr
    stored = {path.name: path.read_bytes() for path in (home / "stilltrue").rglob("*") if path.is_file()}
    assert {name: data.count(TOKEN.encode()) for name, data in stored.items() if TOKEN.encode() in data} == {
        "state.db": 1
    }


def test_a_repeat_in_another_session_adds_a_source_and_rises(project, memory):
    first = (
        Claude(project).types("Always sign tags.").types("Use pnpm, not npm.").types("no, use pnpm, not npm")
    )
    memory.extract(first.path)
    assert memory.extract(Codex(project).types("Please use pnpm instead of npm here.").path) == []
    assert [(note.text, len(note.sources)) for note in memory.list("proposed")] == [
        ("Use pnpm, not npm.", 2),
        ("Always sign tags.", 1),
    ]


def test_the_opposite_rule_is_no_repeat(project, memory):
    session = Claude(project).types("I prefer tabs over spaces.").types("I prefer spaces over tabs.")
    assert len(memory.extract(session.types("Use pnpm, not npm.").types("Use npm, not pnpm.").path)) == 4


def test_a_correction_is_proposed_as_the_replacement(project, memory):
    old = memory.retain("The API runs on port 8080.")
    [note] = memory.extract(Claude(project).types("No, the API runs on port 9090.").path, auto_approve=True)
    assert (note.status, note.supersedes) == ("proposed", old.id)
    memory.approve(note.id)
    assert [(each.id, each.text) for each in memory.list()] == [(old.id, "The API runs on port 9090.")]


def test_an_injected_note_that_the_agent_repeats_stays_as_it_was(project, memory):
    session = Claude(project).types("Always sign tags.")
    [note] = memory.extract(session.path)
    for _ in range(20):
        context = {"type": "hook_additional_context", "content": ["Always sign tags."]}
        append(session.path, {"type": "attachment", "attachment": context})
        session.types("<system-reminder>Don't use unsigned tags.</system-reminder>go on")
        session.replies("Remember that we always sign tags.").runs("cat NOTES", output="Always sign tags.")
        assert memory.extract(session.path) == []
    assert (memory.list("proposed"), memory.list()) == ([note], [])


def test_old_turns_do_not_bring_back_what_was_taken_back(home, project, memory):
    session = Claude(project).types("Remember that CI is slow.").types("Always sign tags.")
    for note in memory.extract(session.path):
        memory.retract(note.id)
    copy = home / "copy.jsonl"
    copy.write_text(session.path.read_text().replace(session.session, "resumed"))
    assert memory.extract(copy, auto_approve=True) == []
    assert memory.extract(Claude(project).types("Always sign the tags, please.").path) == []
    shutil.rmtree(cli("config", "path")["private"])
    assert "CI is slow." not in texts(memory.extract(session.path))


def test_saying_remember_again_after_a_retraction_counts(project, memory):
    session = Claude(project).types("Remember that CI is slow.")
    memory.retract(memory.extract(session.path)[0].id)
    memory.extract(session.types("Remember that CI is slow.").path)
    assert texts(memory.list()) == ["CI is slow."]


def test_a_rewritten_transcript_does_not_undo_an_edit(project, memory):
    session = Claude(project).types("Always sign tags.")
    memory.supersede(memory.extract(session.path)[0].id, "Release tags get a GPG signature.")
    session.path.write_text("\n" + session.path.read_text())
    assert memory.extract(session.path) == []


def test_all_puts_each_lesson_into_its_own_workspace_and_profile(home, memory):
    configure(
        home,
        '[[workspaces]]\nremote = "example.com/me/*"\nprofile = "personal"\n'
        '[[workspaces]]\nremote = "example.com/off/*"\nenabled = false\n',
    )
    for harness in HARNESSES:
        folder = make_project(
            home / f"my {harness.harness}", remote=f"https://example.com/acme/{harness.harness}"
        )
        harness(folder).types(f"Remember that we use {harness.harness}.")
    Claude(make_project(home / "blog", remote="https://example.com/me/blog")).types(
        "Remember that we blog weekly."
    )
    Claude(make_project(home / "off", remote="https://example.com/off/off")).types(
        "Remember that we ship daily."
    )
    Claude(home / "gone").types("Remember that we sign tags.")  # It may have been the one that is off.
    Claude(home / "shop").types("In all my projects, always use uv.")
    cli("extract", "--all")
    assert {note["text"].lower(): note["workspace"] for note in cli("list", "--all")} == {
        f"we use {each.harness}.": f"example.com/acme/{each.harness}" for each in HARNESSES
    }
    assert [note["workspace"] for note in cli("list", "--status", "proposed")] == [None]
    assert texts(Memory(profile="personal").list(all_workspaces=True)) == ["We blog weekly."]
    assert cli("extract", "--all") == []


def test_all_goes_on_past_what_it_cannot_read(project):
    Devin(project).execute("DROP TABLE sessions")
    session = Claude(project).types("Always sign tags.")
    session.path.with_name("junk.jsonl").write_bytes(b"\x00\xff" * 100)
    done = run("stilltrue", "extract", "--all")
    assert (done.returncode, "Always sign tags." in done.stdout, "sessions.db" in done.stderr) == (
        0,
        True,
        True,
    )


def test_a_dream_only_proposes_and_keeps_to_its_profile(home, project):
    configure(home, '[[workspaces]]\nremote = "example.com/me/*"\nprofile = "personal"\n')
    Claude(project).types("Remember that CI is slow.")
    Claude(make_project(home / "blog", remote="https://example.com/me/blog")).types("Always use tabs.")
    assert [(note.text, note.status) for note in propose_missed(Context())] == [("CI is slow.", "proposed")]
    assert propose_missed(Context()) == []


def test_a_locked_database_loses_nothing(project, memory, monkeypatch):
    monkeypatch.setattr("stilltrue.learn.readers.reader._BUSY_SECONDS", 0.01)
    session = Devin(project).types("Always sign tags.")
    session.execute("PRAGMA journal_mode = DELETE")
    with closing(sqlite3.connect(session.path)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StilltrueError, match="locked"):
            memory.extract(session.session)
    assert texts(memory.extract(session.session)) == ["Always sign tags."]


def test_text_that_is_not_unicode_or_too_long_loses_no_other_lesson(project, memory):
    session = Claude(project).types("Remember that \ud83d is half").types("Remember that " + "very " * 2000)
    assert texts(memory.extract(session.types("Always sign tags.").path))[-1] == "Always sign tags."


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["no-such-session"], "not-found"),
        (["scripts/deploy.sh"], "bad-transcript"),
        (["scripts"], "not-found"),
        (["--latest"], "not-found"),
        (["--sessions-db", "missing.db"], "not-found"),
        (["--all", "--sessions-db", "scripts/deploy.sh"], "bad-transcript"),
    ],
)
def test_bad_input_gets_a_clear_error(project, arguments, error):
    assert cli("extract", *arguments, status=1)["error"] == error
