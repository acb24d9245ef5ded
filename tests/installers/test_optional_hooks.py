"""The hooks that an install is whole without: after a tool call, and on a compaction."""

import json
import re
from dataclasses import replace

import pytest

from stilltrue_installers import doctor
from stilltrue_installers.install import install
from stilltrue_installers.spec import OPTIONS
from stilltrue_installers.specs import SPECS
from tests.hooks.payloads import HARNESSES, event_name, tool_call
from tests.sandbox import cli, needs_shell


def registered(machine, harness):
    return json.loads(SPECS[harness].layout(machine, None).settings.path.read_bytes())["hooks"]


@pytest.mark.parametrize("harness", HARNESSES)
def test_the_matcher_takes_the_file_and_shell_tools_and_not_a_servers(machine, harness):
    install(machine, SPECS[harness], None)
    (entry,) = registered(machine, harness)[event_name(harness, "tool")]
    names = [tool_call(harness, action, "x")["tool_name"] for action in ("run", "read", "write")]
    assert all(re.fullmatch(entry["matcher"], name) for name in names)
    assert not re.search(entry["matcher"], "mcp__stilltrue__recall")


def test_claude_codes_file_has_only_events_that_all_its_readers_know(machine):
    install(machine, SPECS["claude-code"], None)
    assert set(registered(machine, "claude-code")) == {
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "Stop",
    }


@pytest.mark.parametrize("harness", HARNESSES)
def test_an_install_without_them_is_in_order_and_doctor_says_what_they_bring(machine, harness):
    install(replace(machine, without=frozenset(OPTIONS)), SPECS[harness], None)
    found = doctor.inspect(machine, SPECS[harness], None)
    assert (found.wired, found.outdated, found.additions[0]) == (True, [], OPTIONS["tool"])
    install(machine, SPECS[harness], None)
    assert doctor.inspect(machine, SPECS[harness], None).additions == []


@needs_shell
def test_the_flag_takes_the_tool_hook_out_and_is_remembered(home, project):
    def events_after(*flags):
        cli("install-hooks", "--harness", "claude-code", *flags)
        return json.loads((home / ".claude" / "settings.json").read_bytes())["hooks"]

    steps = [(), ("--no-tool-hook",), ()]
    assert ["PostToolUse" in events_after(*flags) for flags in steps] == [True, False, False]
    entry = cli("doctor")["harnesses"][0]
    assert (entry["wired"], entry["problems"], entry["additions"]) == (True, [], [])
    assert "PostToolUse" in events_after("--tool-hook")
