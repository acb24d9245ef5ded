"""Between two prompts, from an installed wheel: the note comes with the file, and a broken one is told."""

import json
import shlex

import pytest

from tests.hooks.payloads import HARNESSES
from tests.rig.harnesses import RUNNERS, mcp_step, require, shell_step
from tests.rig.mock_model import Tool
from tests.sandbox import write_files
from tests.story.agents import REAL, work

EACH = [pytest.param(name, marks=[pytest.mark.harness] * (name in REAL)) for name in HARNESSES]
FILES = {
    "gen/client.py": "VERSION = 1\n",
    "billing/tax.py": "def compute_total(lines):\n    return 0\n",
    "app.toml": "timeout = 5\n",
    "web/package.json": "{}\n",
}


def install(stilltrue, names, scope="user"):
    for name in set(names) & set(REAL):
        require(REAL[name])
    stilltrue("install-hooks", "--scope", scope, *(f"--harness={name}" for name in names))


def arrivals(seen, text):
    """The requests in which the text is new, by how many calls came before."""
    counts = [0, *(request.count(text) for request in seen.model)]
    return [number for number in range(len(seen.model)) for _ in range(counts[number + 1] - counts[number])]


@pytest.mark.parametrize("harness", EACH)
def test_each_note_comes_with_its_file_or_command_and_a_broken_one_is_told(box, stilltrue, programs, harness):
    """One run, as they are slow: at project scope, beside Claude Code's hooks, and with Python's variables spoilt."""
    write_files(box.project, FILES)
    box.write(box.home / ".codex/config.toml", f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    # Devin and Cursor are run by their contract, from the user's files.
    install(stilltrue, ["claude-code", harness], "project" if harness in REAL else "user")
    notes = [
        stilltrue("retain", "It is generated: change the schema instead.", "--paths", "gen/**"),
        stilltrue("retain", "Never pass floats to `compute_total`."),
        stilltrue("retain", "Install with pnpm.", "--when", "npm test"),
    ]
    slow = stilltrue(
        "retain", "Requests give up quickly.", "--check", "grep path=app.toml needle='timeout = 5'"
    )
    moved = stilltrue("retain", "We deploy with `scripts/deploy.sh`.")
    stilltrue("config", "set", "start_tokens", "1")
    stilltrue("config", "set", "max_tokens", "2000")
    write_files(box.project, dict.fromkeys(["json.py", "re.py", "sitecustomize.py"], "raise SystemExit(2)"))
    clean, box.env = box.env, {**box.env, "PYTHONPATH": str(box.project), "PYTHONHOME": str(box.project)}
    save = f"PYTHONPATH= PYTHONHOME= {shlex.quote(str(programs / 'stilltrue'))} retain 'Marta prefers tea.'"
    steps = [
        ("read", "gen/client.py"),
        ("edit", "gen/client.py", "VERSION = 1", "VERSION = 2"),
        ("read", "billing/tax.py"),
        ("read", "app.toml"),
        ("edit", "app.toml", "timeout = 5", "timeout = 20"),
        ("run", "mv scripts ops; false && npm test"),
        ("run", f"sleep 2; {save}" if harness in REAL else "true"),
    ]
    seen = work(harness, box, "implement issue 4312", steps)
    # Claude Code tells no hook of a failure, so there the next call stands in, once the transcript is written.
    failed = 7 if harness == "claude-code" else 6
    assert [arrivals(seen, note["text"]) for note in notes] == [[1], [3], [failed]]
    assert [arrivals(seen, f"WARNING [{note['id']}") for note in (slow, moved)] == [[5], [failed]]
    box.env = clean
    if harness in REAL:
        step = mcp_step(REAL[harness], "retain", {})
        # Gemini does not let a server's entry clear Python's variables.
        assert harness == "gemini" or (step.namespace or step.name) in seen.model[-1]
        (saved,) = [note for note in stilltrue("list", "--status", "proposed") if "Marta" in note["text"]]
        assert (saved["origin"], saved["status"]) == ("agent", "proposed")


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
