import json

import pytest

from stilltrue import Memory
from stilltrue_hooks import dialects
from tests.hooks.payloads import (
    HARNESSES,
    PROGRAMS,
    WITH_PLUGIN,
    context,
    deliver,
    fire,
    payload,
    take_message,
    wrapped,
)
from tests.sandbox import make_project

ASK = "how do I deploy this?"
every_harness = pytest.mark.parametrize("harness", HARNESSES)


@pytest.mark.parametrize("harness", [name for name in HARNESSES if name not in WITH_PLUGIN])
@pytest.mark.parametrize("hook", PROGRAMS)
def test_the_payload_tells_the_harness_whatever_variables_were_inherited(harness, hook, monkeypatch):
    for name in ("CLAUDECODE", "CLAUDE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "CURSOR_PROJECT_DIR"):
        monkeypatch.setenv(name, "1")
    assert dialects.identify([], payload(harness, hook, "/shop")) == harness


@every_harness
@pytest.mark.usefixtures("real_processes")
def test_a_note_is_in_the_field_that_the_model_reads(project, note, harness):
    answer = fire(harness, "prompt", project, prompt=ASK)
    text = context(answer)
    assert note.text in text
    assert (note.id in take_message(answer)) == (harness not in ("cursor", "devin"))
    assert answer == wrapped(harness, "prompt", text)


@every_harness
@pytest.mark.usefixtures("real_processes")
def test_a_stale_note_opens_the_session_and_reaches_the_person_where_it_can(project, note, harness):
    (project / "scripts" / "deploy.sh").unlink()
    answer = fire(harness, "start", project)
    assert "stale" in context(answer)
    assert bool(take_message(answer)) == (harness not in ("cursor", "devin"))
    assert answer == wrapped(harness, "start", context(answer))


@every_harness
def test_nothing_said_at_stop_can_start_another_turn(harness):
    lines = dialects.DIALECTS[harness](harness).answer("stop", "context", "message")
    assert {key for line in lines for key in line} <= {"systemMessage", "message"}


@pytest.mark.parametrize(
    ("harness", "fields"),
    [
        ("claude-code", {"prompt": f"<task-notification>\n{ASK}\n</task-notification>\nRead the output."}),
        ("claude-code", {"prompt": f"<system-reminder>{ASK}</system-reminder>\nthanks"}),
        ("codex", {"prompt": ASK, "agent_id": "helper"}),
        ("gemini", {"prompt": f"<hook_context>{ASK}</hook_context>\n\nthanks"}),
        ("gemini", {"prompt": f"thanks\n--- Content from referenced files ---\n{ASK}"}),
        ("cursor", {"prompt": "Briefly inform the user about the task result: deploy scripts/deploy.sh"}),
    ],
)
def test_words_that_the_harness_wrote_prime_nothing(project, note, harness, fields):
    assert fire(harness, "prompt", project, **fields) == {}


@pytest.mark.parametrize(
    "prompt",
    ["<task-notification> from scripts/deploy.sh?", "deploy: <task-notification>x</task-notification>"],
)
def test_a_prompt_that_only_mentions_a_harness_tag_is_served(prompt):
    event = dialects.DIALECTS["claude-code"]("claude-code").event(
        payload("claude-code", "prompt", "/shop", prompt=prompt)
    )
    assert event.prompt == prompt


@pytest.mark.parametrize("marks", [1, 2])
def test_cursor_with_byte_order_marks_and_no_folder_gets_the_global_notes_only(project, memory, note, marks):
    everywhere = memory.retain("Never deploy on a Friday: não às sextas.", is_global=True)
    sent = payload("cursor", "prompt", project, prompt="can I deploy on Friday?", workspace_roots=[])
    text = context(deliver("prompt", ("\ufeff" * marks + json.dumps(sent)).encode(), cwd=project))
    assert everywhere.text in text
    assert note.text not in text


def test_in_a_window_of_several_folders_a_prompt_gets_the_notes_of_the_first(home, project, note):
    blog = make_project(home / "blog")
    Memory(blog).retain("The blog deploys from the pages branch.")
    text = context(fire("cursor", "prompt", blog, prompt=ASK, workspace_roots=[str(blog), str(project)]))
    assert [word in text for word in ("blog", "deploy.sh")] == [True, False]


def test_cursors_windows_paths_lose_their_leading_slash():
    assert dialects.native("/c:/Users/dev/shop", windows=True) == "c:/Users/dev/shop"
    assert dialects.native("/c:/odd", windows=False) == "/c:/odd"
