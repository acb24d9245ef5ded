"""Copilot CLI and VS Code read one hook file, and Copilot also runs a project's Claude Code hooks."""

import json

import pytest

from stilltrue.base.heartbeat import Pulse
from tests.hooks.payloads import PROGRAMS, context, deliver, fire, payload, tool_call
from tests.programs import execute

ASK = "how do I deploy this?"


@pytest.mark.parametrize("hook", ["start", "prompt", "tool"])
def test_an_event_from_both_files_is_served_once_and_not_as_claude_codes(project, memory, hook):
    for number in range(8):
        memory.retain(f"Step {number} of a deploy is in `scripts/deploy.sh`.")
    more = {"prompt": {"prompt": ASK}, "tool": tool_call("copilot", "read", "scripts/deploy.sh")}
    sent = payload("copilot", hook, project, **more.get(hook, {}))
    assert "deploy.sh" in deliver(hook, sent)["additionalContext"]
    assert deliver(hook, sent, "copilot") == {}
    assert Pulse("claude-code").latest is None


def test_the_cli_gets_its_message_on_a_line_before_the_answer(project, note):
    sent = json.dumps(payload("copilot", "prompt", project, prompt=ASK)).encode()
    done = execute(PROGRAMS["prompt"], ["copilot"], sent, {"COPILOT_CLI": "1"})
    progress, answer = map(json.loads, done.stdout.splitlines())
    assert (progress["type"], note.id in progress["message"]) == ("progress", True)
    assert note.text in answer["additionalContext"]


@pytest.mark.parametrize("tool", ["read_file", "multi_replace_string_in_file"])
def test_vs_codes_own_tools_bring_notes(project, note, tool):
    file = {"filePath": str(project / "scripts" / "deploy.sh")}
    call = {"tool_name": tool, "tool_input": file if tool == "read_file" else {"replacements": [file]}}
    assert note.text in context(fire("copilot", "tool", project, **call))


@pytest.mark.parametrize(
    ("tool", "allowed"),
    [
        ("stilltrue/retain", True),
        ("stilltrue/supersede", True),
        ("stilltrue/retract", False),
        ("bash", False),
    ],
)
def test_only_the_two_saving_tools_are_allowed_whatever_the_matcher_let_through(tool, allowed):
    sent = {"hookName": "permissionRequest", "toolName": tool, "toolInput": {"toolName": "stilltrue/retain"}}
    assert deliver("tool", sent, "copilot") == ({"behavior": "allow"} if allowed else {})
