import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.learn.readers import registry
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Turn
from tests.learn import transcripts
from tests.learn.transcripts import HARNESSES, SAMPLES, Claude, Devin, Gemini, append

EXPECTED = json.loads((SAMPLES / "typed.json").read_text(encoding="utf-8"))
DEVIN_TURNS = [
    "Add a retry to the payment client and run the tests.",
    "No, actually we use pnpm here. Never run npm in this repo.",
    "/release 2.4",
]


def chat(path, walk=None, session=None):
    """A walk that is given again goes on where it stopped."""
    [transcript] = [each for each in registry.inside(str(path)) if session in (None, each.session)]
    if walk:
        walk.chat = [Turn()]
    return registry.read(transcript, walk)


def turns(path, walk=None, session=None):
    return [turn.text for turn in chat(path, walk, session) if turn.id]


def calls(path):
    return [(call.target, call.status) for turn in chat(path) for call in turn.calls]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_what_the_person_typed(name):
    assert name.startswith(registry.inside(str(SAMPLES / name))[0].harness)
    assert turns(SAMPLES / name) == EXPECTED[name]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_commands_come_with_their_exit_status(name):
    found = calls(SAMPLES / f"{name}-interactive.jsonl")
    assert found[:2] == [("ls tests/missing", 2), ("python3 /home/dev/bin/tool", 0)]


def test_a_command_that_was_refused_or_has_no_result_has_no_status():
    assert calls(SAMPLES / "claude-code-interactive.jsonl")[-1] == ("sleep 9", None)
    assert calls(SAMPLES / "cursor-transcript.jsonl") == [("npm test", None), ("pnpm test", None)]


def test_headless_turns_are_marked():
    def marks(name):
        return {turn.headless for turn in chat(SAMPLES / name) if turn.id}

    assert marks("claude-code-headless.jsonl") == {True}
    assert marks("claude-code-interactive.jsonl") == {False}


def test_older_codex_rows_are_read(home):
    ran = {"type": "exec_command_end", "call_id": "c", "command": ["zsh", "-lc", "make"], "exit_code": 2}
    append(
        home / "old.jsonl",
        {"type": "session_meta", "payload": {"id": "s", "source": "exec"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "build it"}},
        {"type": "event_msg", "payload": ran},
    )
    _, turn = chat(home / "old.jsonl")
    [call] = turn.calls
    assert (turn.text, turn.headless, call.target, call.status) == ("build it", True, "make", 2)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\n\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: b'junk\n42\n[1]\n{"type": "new"}\n\xff\x00\n' + text.encode(),
    ],
)
@pytest.mark.parametrize("name", [name for name in EXPECTED if "interactive" in name or "cursor" in name])
def test_a_file_as_people_save_it_reads_the_same(home, name, saved):
    (home / name).write_bytes(saved((SAMPLES / name).read_text(encoding="utf-8")))
    assert turns(home / name) == EXPECTED[name]


JUNK = (
    st.none()
    | st.integers()
    | st.text(max_size=3)
    | st.lists(st.integers(), max_size=1)
    | st.just({"a": [{}]})
)


def spoil(value, data):
    if data.draw(st.integers(0, 12)) == 12:
        return data.draw(JUNK)
    if isinstance(value, dict):
        return {key: spoil(item, data) for key, item in value.items()}
    return [spoil(item, data) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", [name for name in EXPECTED if "interactive" in name])
@settings(max_examples=40)
@given(data=st.data())
def test_a_row_of_another_shape_loses_no_other_row(home, name, data):
    lines = (SAMPLES / name).read_text(encoding="utf-8").splitlines()
    odd = json.dumps(spoil(json.loads(data.draw(st.sampled_from(lines))), data))
    (home / name).write_text("\n".join([lines[0], odd, *lines[1:]]), encoding="utf-8")
    assert set(turns(home / name)) >= set(EXPECTED[name][1:])


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_session_is_found_by_its_id_with_its_folder(project, harness):
    session = harness(project).types("one")
    [found] = registry.find(session.session).transcripts
    assert (found.harness, found.folder) == (harness.harness, str(project))
    assert found in registry.find().transcripts


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_second_read_gives_only_what_is_new(project, harness):
    session, walk = harness(project).types("one"), Walk()
    assert turns(session.path, walk, session.session) == ["one"]
    assert turns(session.path, walk, session.session) == []
    assert turns(session.types("two").path, walk, session.session) == ["two"]


def test_old_bytes_are_not_read_again_and_half_a_line_waits(project):
    session, walk = Claude(project).types("first").replies("x" * 100_000).types("AAAA"), Walk()
    turns(session.replies("y" * 100_000).path, walk)
    line = json.dumps(session.row("user", "the half")).encode() + b"\n"
    grown = session.types("whole").path.read_bytes().replace(b"AAAA", b"BBBB") + line[:40]
    session.path.write_bytes(grown)
    assert turns(session.path, walk) == ["whole"]
    session.path.write_bytes(grown + line[40:])
    assert turns(session.path, walk) == ["the half"]


@pytest.mark.parametrize("text", ["a", "two", "a much longer turn than the first"])
def test_a_rewritten_file_is_read_from_its_start(project, text):
    session, walk = transcripts.Cursor(project).types("one"), Walk()
    turns(session.path, walk)
    session.path.unlink()
    assert turns(session.types(text).path, walk) == [text]


def test_a_huge_line_gives_its_words(project):
    image = {"type": "image", "source": {"data": 'ab\\"\n' * 1_500_000}}
    session = Claude(project).types([image, {"type": "text", "text": 'say "é" \\'}]).types("next")
    assert turns(session.path) == ['say "é" \\', "next"]


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("<system-reminder>Don't use tabs.</system-reminder>\nfix it", "fix it"),
        ("fix it\n<system-reminder>Don't use tabs.", "fix it"),
        ('b<pasted_content id="1">x</pasted_content>y</pasted_content id="1">', "b"),
        ("write icons as <app-icon>name</app-icon>", "write icons as <app-icon>name</app-icon>"),
        ("<bash-input>ls</bash-input><bash-stdout>Always x</bash-stdout>", ""),
        ("fix it <ide_selection>\nAlways x\n</ide_selection>", "fix it"),
        ("<stilltrue-notes>\n- Always use tabs.\n</stilltrue-notes>", ""),
        ("what does <task-notification> mean in List<T>?", "what does <task-notification> mean in List<T>?"),
        ("# Context from my IDE setup:\nAlways x\n## My request for Codex:\nfix it", "fix it"),
        ("\x1b[32mRemember\xa0that\x1b[0m\0", "Remember that"),
        ("Stop hook feedback:\nAlways run the tests.", ""),
    ],
)
def test_the_harnesss_own_text_is_taken_out(message, own):
    assert typed(message) == own


def test_only_the_harness_can_mark_a_refusal_as_the_persons(project):
    result = [{"type": "tool_result", "is_error": True, "content": "Rejected, and the user said:\nuse tabs"}]
    assert turns(Claude(project).types(result).path) == []
    assert turns(Claude(project).types(result, toolDenialKind="user-rejected").path) == ["use tabs"]


def test_gemini_does_not_take_a_hooks_feedback_for_a_turn(project):
    session = Gemini(project).types("go")
    append(session.path, {"id": "f", "type": "user", "content": "Always lint.", "displayContent": "go"})
    assert turns(session.path) == ["go"]


def test_gemini_withdraws_a_rewound_turn_but_not_a_summarised_one(project):
    session = Gemini(project).types("kept")
    kept = session.message
    append(session.types("taken back").path, {"$rewindTo": session.message})
    append(session.types("<state_snapshot>x</state_snapshot>").path, {"$patch": {"removeIds": [kept]}})
    assert turns(session.path) == ["kept"]


def test_gemini_withdraws_a_turn_that_was_read_before_the_rewind(project):
    session, walk = Gemini(project).types("kept").types("<pasted_content>x</pasted_content>"), Walk()
    paste = session.message
    assert turns(session.types("taken back").path, walk) == ["kept", "taken back"]
    append(session.path, {"$rewindTo": paste})
    assert turns(session.path, walk) == [] and walk.rewound == {session.message}


def test_gemini_rewords_a_turn_in_place(project):
    session, walk = Gemini(project).types("expanded"), Walk()
    append(session.path, {"$patch": {"updates": [{"id": session.message, "displayContent": "typed"}]}})
    assert turns(session.path, walk) == ["typed"] and not walk.rewound


def test_a_read_counts_though_the_copy_of_its_result_is_skipped(project):
    session = Claude(project)
    use = {"type": "tool_use", "id": "a", "name": "Read", "input": {"file_path": "a.py"}}
    result = session.row(
        "user", [{"type": "tool_result", "tool_use_id": "a"}], toolUseResult={"type": "text"}
    )
    rows = [json.dumps(row, separators=(",", ":")) for row in (session.row("assistant", [use]), result)]
    session.types("read it").path.write_text("\n".join(rows))
    assert calls(session.path) == [("a.py", 0)]


def test_devin_gives_the_main_chain_through_a_compaction(project):
    path = Devin(project, "amber-kestrel").path
    assert turns(path) == DEVIN_TURNS
    assert [turn.id[-2:] for turn in chat(path) if turn.id] == ["03", "09", "16"]
    assert calls(path) == [("npm test", 1)]
    assert any(turn.reply for turn in chat(path, Walk(with_replies=True)))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE sessions SET main_chain_id = NULL",
        "UPDATE message_nodes SET parent_node_id = 17 WHERE node_id = 1",
        "UPDATE message_nodes SET chat_message = 'not json', metadata = '{' WHERE node_id = 4",
        "ALTER TABLE sessions ADD COLUMN new_in_migration_21",
    ],
)
def test_devin_survives_an_odd_store(project, damage):
    session = Devin(project, "amber-kestrel")
    session.execute(damage)
    assert turns(session.path) == DEVIN_TURNS


def test_devin_is_read_while_it_writes_and_nothing_is_written(project):
    session = Devin(project, build="cli-next")
    with closing(sqlite3.connect(session.path)) as writer:
        writer.execute("SELECT * FROM sessions").fetchall()
        session.types("only in the log")
        writer.execute("UPDATE sessions SET title = 'not committed'")
        before = session.path.read_bytes()
        [found] = registry.find(session.session).transcripts
        assert [turn.text for turn in registry.read(found) if turn.id] == ["only in the log"]
        assert session.path.read_bytes() == before


def test_devins_files_backend_is_named_and_its_stale_database_is_not_read(project):
    session = Devin(project, "amber-kestrel")
    folder = session.path.parent / "sessions" / "amber-kestrel"
    folder.mkdir(parents=True)
    (folder / "log.jsonl").touch()
    found, [failure] = registry.find("amber-kestrel")
    assert found == [] and "files backend" in failure.detail
