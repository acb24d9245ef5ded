"""Teach it once: a correction made in passing in Claude Code's terminal UI is in Codex's next session."""

import subprocess

import pytest

from tests.rig import harnesses
from tests.rig.mock_model import Tool
from tests.rig.terminal import terminal

NOTE = "Add dependencies with `uv add`, never with pip, because the lock file drifts otherwise."


@pytest.mark.harness
def test_a_correction_in_passing_is_saved_unasked_shown_and_given_to_another_harness(programs, tmp_path):
    for harness in ("claude", "codex"):
        harnesses.require(harness)
    box = harnesses.Box(tmp_path / "box")
    install = [programs / "stilltrue", "install-hooks", "--harness=claude-code", "--harness=codex"]
    subprocess.run(install, env=box.env, cwd=box.project, check=True, capture_output=True)
    save = Tool(
        "mcp__stilltrue__retain", {"text": NOTE, "quote": "no pip. uv add", "paths": ["pyproject.toml"]}
    )

    # The rig's permission mode refuses any call that Claude Code would have asked about.
    with terminal("claude", box) as session:
        _, told = session.say("add a date parser", harnesses.shell_step("claude", "ls"))
        assert "save it before you end the turn" in told
        session.say("no pip. uv add, the lock file drifts otherwise", save)
        shown = " ".join(session.wait_for("To undo, type: stilltrue forget").split())
    assert "on your word:" in shown and NOTE in shown

    result = harnesses.run_codex(box, "good morning", ["Done."])
    assert result.returncode == 0, result.stderr
    assert result.saw(NOTE)
