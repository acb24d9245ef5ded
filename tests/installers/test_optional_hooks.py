"""What an install is whole without: the hooks after a tool call and on a compaction, and leave to save."""

import json
import re
from dataclasses import replace

import pytest

from stilltrue_installers import doctor
from stilltrue_installers.install import install, uninstall
from stilltrue_installers.spec import OPTIONS, SAVING
from stilltrue_installers.specs import SPECS
from tests.hooks.payloads import HARNESSES, WITH_PLUGIN, event_name, tool_call
from tests.sandbox import cli, needs_shell, write_files


def outdated(found):
    return [problem for problem in found.problems if "out of date" in problem]


def registered(machine, harness):
    return json.loads(SPECS[harness](machine, None).files()[0].path.read_bytes())["hooks"]


@pytest.mark.parametrize("harness", [name for name in HARNESSES if name not in WITH_PLUGIN])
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
    assert (found.wired, outdated(found), found.additions[0]) == (True, [], OPTIONS["tool"])
    install(machine, SPECS[harness], None)
    assert doctor.inspect(machine, SPECS[harness], None).additions == []


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_leave_to_save_is_offered_by_doctor_and_given_only_by_an_install(machine, home, spec):
    def allowed():
        return set(
            re.findall("retain|supersede", "".join(p.read_text() for p in home.rglob("*") if p.is_file()))
        )

    install(replace(machine, without=frozenset({SAVING})), spec, None)
    found = doctor.inspect(machine, spec, None)
    assert (outdated(found), found.additions) == ([], [OPTIONS[SAVING]] * spec.asks)
    doctor.repair(replace(machine, programs=home / "moved"), spec, None)
    assert not allowed()
    install(machine, spec, None)
    assert allowed() == ({"retain", "supersede"} if spec.asks else set())


@pytest.mark.parametrize("installed", [True, False])
def test_uninstall_leaves_the_rules_that_the_person_allowed(machine, home, installed):
    theirs = ["mcp__stilltrue__retain", "Bash(ls *)"]
    write_files(home, {".claude/settings.json": json.dumps({"permissions": {"allow": theirs}})})
    path = home / ".claude" / "settings.json"
    if installed:
        install(machine, SPECS["claude-code"], None)
    path.write_text(path.read_text().replace("Bash(ls *)", "mcp__stilltrue__recall"))
    uninstall(machine, SPECS["claude-code"], None)
    assert json.loads(path.read_bytes()) == {"permissions": {"allow": [theirs[0], "mcp__stilltrue__recall"]}}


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
