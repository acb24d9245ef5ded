"""Between two prompts, from an installed wheel: the note comes with the file, and a broken one is told."""

import json

import pytest

from tests.rig.harnesses import RUNNERS, shell_step
from tests.rig.mock_model import Tool
from tests.sandbox import write_files
from tests.story.agents import REAL, work
from tests.story.test_story import EACH, install

FILES = {
    "gen/client.py": "VERSION = 1\n",
    "billing/tax.py": "def compute_total(lines):\n    return 0\n",
    "app.toml": "timeout = 5\n",
    "web/package.json": "{}\n",
}


def arrivals(seen, text):
    """The requests in which the text is new, by how many calls came before."""
    counts = [0, *(request.count(text) for request in seen.model)]
    return [number for number in range(len(seen.model)) for _ in range(counts[number + 1] - counts[number])]


@pytest.mark.parametrize("harness", EACH)
def test_each_note_comes_with_its_file_or_command(box, stilltrue, harness):
    write_files(box.project, FILES)
    install(stilltrue, ["claude-code", harness])
    notes = [
        "It is generated: change the schema instead.",
        "Never pass floats to `compute_total`.",
        "Use pnpm.",
    ]
    stilltrue("retain", notes[0], "--paths", "gen/**")
    for text in (*notes[1:], "Marta prefers tea."):
        stilltrue("retain", text)
    steps = [
        ("read", "gen/client.py"),
        ("edit", "gen/client.py", "VERSION = 1", "VERSION = 2"),
        ("read", "billing/tax.py"),
        ("run", "true || npm test"),
    ]
    seen = work(harness, box, "implement issue 4312", steps)
    assert [arrivals(seen, text) for text in (*notes, "Marta")] == [[1], [3], [4], []]
    assert (box.project / "gen" / "client.py").read_text() == "VERSION = 2\n"


@pytest.mark.parametrize("harness", EACH)
def test_a_broken_note_is_told_to_the_agent_at_once_and_then_to_the_person(box, stilltrue, harness):
    write_files(box.project, FILES)
    install(stilltrue, ["claude-code", harness])
    slow = stilltrue(
        "retain", "Requests give up quickly.", "--check", "grep path=app.toml needle='timeout = 5'"
    )
    moved = stilltrue("retain", "We deploy with `scripts/deploy.sh`.")
    steps = [
        ("read", "app.toml"),
        ("edit", "app.toml", "timeout = 5", "timeout = 20"),
        ("run", "mv scripts/deploy.sh scripts/ship.sh"),
        ("run", "mv scripts/ship.sh scripts/deploy.sh"),
        ("edit", "app.toml", "timeout = 20", "timeout = 30"),
    ]
    seen = work(harness, box, "implement issue 4312", steps)
    assert [arrivals(seen, f"WARNING [{note['id']}") for note in (slow, moved)] == [[2], [3]]
    assert arrivals(seen, "Your change and") == [2, 3]

    seen = work(harness, box, "good morning", [], resume=True)
    if harness in ("claude-code", "gemini"):  # headless, Codex has nowhere to show a message
        told = [line for line in seen.person.splitlines() if "went stale" in line]
        assert any(slow["id"] in line for line in told)
        assert not any(moved["id"] in line for line in told)
    elif harness != "codex":
        assert "1 of the user's saved notes went stale" in seen.model[0]


@pytest.mark.harness
def test_a_subagent_of_claude_code_gets_the_pins_and_the_note(box, stilltrue):
    install(stilltrue, ["claude-code"])
    notes = [
        stilltrue("retain", "Answer in British English.", "--pin"),
        stilltrue("retain", "Slow.", "--paths", "*.sh"),
    ]
    task = {
        "description": "Look",
        "prompt": "SUBTASK",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    look = shell_step("claude", "cat scripts/deploy.sh")
    script = [look, Tool("Agent", task), look, "Seen.", "Done."]
    result = RUNNERS["claude"](box, "PARENT", script, allow="Bash,Agent")
    before, after = [text for each in result.requests if "PARENT" not in (text := json.dumps(each))]
    assert [(note["id"] in before, note["id"] in after) for note in notes] == [(False, True)] * 2


@pytest.mark.harness
@pytest.mark.parametrize("harness", REAL)
def test_a_command_that_fails_brings_its_note_and_what_it_broke(box, stilltrue, harness):
    install(stilltrue, [harness])
    notes = [stilltrue("retain", text) for text in ("Use pnpm.", "We deploy with `scripts/deploy.sh`.")]
    write_files(box.project, FILES)
    steps = [("run", "mv scripts ops; false && npm test"), ("run", "sleep 2"), ("read", "app.toml")]
    seen = work(harness, box, "implement issue 4312", steps)
    # Claude Code tells no hook of ours, so there the next call stands in, once the transcript is written.
    at = 2 if harness == "claude-code" else 1
    assert [arrivals(seen, mark) for mark in (notes[0]["id"], f"WARNING [{notes[1]['id']}")] == [[at], [at]]


@pytest.mark.harness
def test_after_gemini_compacts_by_itself_the_pins_return(box, stilltrue):
    install(stilltrue, ["gemini"])
    pinned = stilltrue("retain", "Answer in British English.", "--pin")
    settings = box.home / ".gemini" / "settings.json"
    box.write(settings, {**json.loads(settings.read_bytes()), "model": {"compressionThreshold": 0.01}})
    RUNNERS["gemini"](box, "count", [shell_step("gemini", "seq 3000"), "Done."], tokens=50_000)
    script = [shell_step("gemini", "pwd"), shell_step("gemini", "ls"), "Done."]
    requests = RUNNERS["gemini"](box, "go on", script, resume=True, tokens=50_000).requests
    assert ["Thanks for the additional context" in json.dumps(each) for each in requests] == [
        False,
        True,
        True,
    ]
    assert [pinned["id"] in json.dumps(each["contents"][-1]) for each in requests[1:]] == [False, True]
