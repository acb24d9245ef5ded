"""The tool hook, and what counts as given, in each harness's own payloads."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stilltrue.base import log
from tests.hooks.payloads import HARNESSES, context, deliver, fire, payload, tool_call, wrapped
from tests.hooks.test_runner import imported
from tests.sandbox import write_files

SCRIPT = "scripts/deploy.sh"


def after(harness, project, action, target, **more):
    return fire(harness, "tool", project, **{**tool_call(harness, action, target), **more})


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("action", ["read", "write", "run"])
def test_the_answer_is_context_and_never_a_decision(project, note, harness, action):
    answer = after(harness, project, action, f"./{SCRIPT} prod" if action == "run" else project / SCRIPT)
    text = context(answer)
    assert note.text in text
    assert answer == wrapped(harness, "tool", text)


def test_a_relative_path_starts_where_the_command_ran(project, note):
    call = {"command": "cat deploy.sh", "dir_path": "scripts"}
    assert note.text in context(after("gemini", project, "run", "", tool_input=call))
    assert note.text in context(after("codex", project / "scripts", "read", "deploy.sh"))


def test_pi_reads_a_path_without_its_leading_at_sign(project, note):
    assert after("opencode", project, "read", f"@{SCRIPT}") == {}
    assert note.text in context(after("pi", project, "read", f"@{SCRIPT}"))


def test_in_a_window_of_several_folders_a_file_belongs_to_its_own(project, note, home):
    (home / "first").mkdir()
    roots = [str(home / "first"), str(project)]
    assert note.text in context(after("cursor", project, "read", project / SCRIPT, workspace_roots=roots))


def test_a_note_is_not_spent_on_a_call_whose_context_gemini_drops(project, note):
    assert after("gemini", project, "read", SCRIPT, tool_response={"error": {"type": "x"}}) == {}
    assert note.text in context(after("gemini", project, "read", SCRIPT))


@pytest.mark.parametrize("agent", ["", "a1"])
def test_claude_codes_next_call_stands_in_for_a_command_that_failed_and_only_once(project, memory, agent):
    for number in range(4):
        memory.retain(f"Step {number} comes before `npm test`.")
    blocks = [
        {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "npm test"}},
        {"type": "tool_result", "content": "Exit code 1\nfailed", "is_error": True, "tool_use_id": "toolu_1"},
    ]
    rows = [json.dumps({"message": {"content": [block]}}, separators=(",", ":")) for block in blocks]
    name = "one/subagents/agent-a1.jsonl" if agent else "one.jsonl"
    write_files(Path.home() / "transcripts", {name: "\n".join([*rows, rows[1][:80]])})
    said = [context(after("claude-code", project, "read", SCRIPT, agent_id=agent)) for _ in range(2)]
    assert [text.count("`npm test`") for text in said] == [4, 0]


def test_calls_that_run_side_by_side_give_a_note_once(project, note):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: after("claude-code", project, "read", SCRIPT), range(6)))
    assert sum(note.text in context(answer) for answer in answers) == 1


def test_a_call_that_is_delivered_twice_is_served_once(project, memory):
    for number in range(6):
        memory.retain(f"Rule {number}.", paths=[SCRIPT])
    sent = payload("codex", "tool", project, **tool_call("codex", "read", SCRIPT))
    assert [bool(deliver("tool", sent)) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("harness", ["claude-code", "devin"])
def test_a_payload_may_carry_a_large_file_many_times(project, note, harness):
    body = 'say("tool_response": \\)\n' * 200_000
    large = {"tool_input": {"file_path": SCRIPT, "content": body}, "tool_response": [body] * 3}
    assert note.text in context(after(harness, project, "write", SCRIPT, **large))


@pytest.mark.parametrize(
    "given", [None, "text", [], {"file_path": 3}, {"command": ["ls"]}, {"file_path": "a\0"}]
)
def test_odd_arguments_give_silence(project, note, given):
    assert after("claude-code", project, "read", "", tool_input=given) == {}
    assert log.last() == ""


@pytest.mark.parametrize("action", ["read", "run"])
def test_with_nothing_to_say_it_loads_next_to_nothing(project, note, action):
    fire("claude-code", "start", project)
    (project / "other.py").write_text("def other(): pass\n")
    sent = json.dumps(payload("claude-code", "tool", project, **tool_call("claude-code", action, "other.py")))
    modules, answer = imported("-c", "from stilltrue_hooks import tool; tool()", sent=sent)
    assert (answer, log.last()) == ("", "")
    assert "stilltrue.recall.places" in modules
    assert ("stilltrue.checks.verdict_table" in modules) == (action == "run")
    assert not modules & {"subprocess", "stilltrue.checks.result", "stilltrue.recall.delivery"}


def test_a_note_is_checked_and_compared_with_the_agent_file_without_the_checker(project, memory):
    (project / "CLAUDE.md").write_text("- Keep it short.\n")
    note = memory.retain("It only prints.", checks=[f"grep path={SCRIPT} needle=echo"])
    fire("claude-code", "start", project, "earlier")
    sent = json.dumps(payload("claude-code", "tool", project, **tool_call("claude-code", "read", SCRIPT)))
    modules, answer = imported("-c", "from stilltrue_hooks import tool; tool()", sent=sent)
    assert f"about {SCRIPT}; quotes match" in answer
    assert note.text in answer
    assert not modules & {"subprocess", "stilltrue.checks.checker", "stilltrue.config.loaded_files"}


def test_cursor_repeats_a_warning_of_the_start_report_when_it_matters(project, note):
    (project / SCRIPT).unlink()
    assert "WARNING" in context(fire("cursor", "start", project))
    asked = [context(fire("cursor", "prompt", project, prompt="how do I deploy?")) for _ in range(2)]
    assert ["WARNING" in text for text in asked] == [True, False]


@pytest.mark.parametrize("harness", ["devin", "cursor", "gemini"])
@pytest.mark.parametrize("then", ["prompt", "tool"])
def test_after_a_compaction_pins_and_notes_return(project, memory, note, harness, then):
    pinned = memory.retain("Answer in British English.", pin=True)
    more = {"prompt": "how do I deploy?"} if then == "prompt" else {}

    def given():
        text = context(fire(harness, then, project, **(more or tool_call(harness, "read", SCRIPT))))
        return pinned.text in text, note.text in text

    fire(harness, "start", project)
    assert given() == (False, harness == "cursor")
    name = {"devin": "PostCompaction", "cursor": "preCompact", "gemini": "PreCompress"}[harness]
    assert fire(harness, "start", project, hook_event_name=name, trigger="manual") == {}
    assert [given(), given()] == [(True, True), (False, False)]


def test_geminis_automatic_compaction_shows_only_in_its_transcript(project, note):
    fire("gemini", "start", project)
    fire("gemini", "start", project, hook_event_name="PreCompress", trigger="auto")
    assert after("gemini", project, "read", SCRIPT) == {}
    transcript = Path(payload("gemini", "tool", project)["transcript_path"])
    transcript.parent.mkdir()
    transcript.write_text(
        '{"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}\n'
    )
    assert [bool(after("gemini", project, "read", SCRIPT)) for _ in range(2)] == [True, False]


def test_a_note_that_did_not_fit_comes_with_the_prompt_that_is_about_it(project, memory):
    memory.set_setting("max_tokens", 120)
    notes = [
        memory.retain(f"Deploy the {name} " + "slowly and " * 18 + "last.") for name in ("gateway", "ledger")
    ]
    first = context(fire("codex", "prompt", project, prompt="deploy the gateway and the ledger"))
    (left,) = [each for each in notes if each.text not in first]
    assert left.text in context(fire("codex", "prompt", project, prompt=left.text[:18]))


def test_thanks_inside_codexs_editor_wrapper_is_still_only_thanks(project, note):
    wrapped = f"# Context from my IDE setup:\n\n## Active file: {SCRIPT}\n\n## My request for Codex:\n"
    assert fire("codex", "prompt", project, prompt=wrapped + "thanks") == {}
    assert note.text in context(fire("codex", "prompt", project, prompt=wrapped + "deploy it"))
