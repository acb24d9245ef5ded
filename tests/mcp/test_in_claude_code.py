"""The server as `install-hooks` registers it, called from inside the real Claude Code."""

import json
import subprocess

import pytest

from tests.rig.harnesses import Box, require, run_claude
from tests.rig.mock_model import Tool
from tests.sandbox import BIN

pytestmark = pytest.mark.harness


def test_claude_code_saves_a_lesson_recalls_a_note_and_is_told_of_a_failure(tmp_path):
    require("claude")
    box = Box(tmp_path / "box")
    box.write("project/scripts/deploy.sh", "echo deploy\n")

    def stilltrue(*args):
        command = [BIN / "stilltrue", *args, "--json"]
        return json.loads(subprocess.check_output(command, cwd=box.project, env=box.env))

    stilltrue("install-hooks", "--harness", "claude-code")
    stilltrue("retain", "Invoices are numbered by fiscal year.")
    lesson = {"text": "Deploy with the script.", "checks": ["file path=scripts/deploy.sh"]}
    script = [
        Tool("mcp__stilltrue__retain", lesson),
        Tool("mcp__stilltrue__recall", {"query": "invoices"}),
        Tool("mcp__stilltrue__retract", {"id": "zzzzzzzz"}),
    ]
    result = run_claude(box, "hello", script, allow="mcp__stilltrue")

    assert result.returncode == 0, result.stderr
    assert result.saw("Do not rely on a")
    assert result.saw("Invoices are numbered by fiscal year.")
    assert result.saw("not-found")
    [note] = stilltrue("list", "--status", "proposed")
    assert (note["text"], note["origin"]) == (lesson["text"], "agent")
    assert stilltrue("show", note["id"])["verdict"] == "verified"
