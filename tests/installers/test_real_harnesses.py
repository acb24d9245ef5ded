"""What the installer writes, as read by the harnesses themselves."""

import json
import shlex
import subprocess

import pytest

from stilltrue_installers import deny_rules
from stilltrue_installers.install import install
from stilltrue_installers.machine import Machine
from stilltrue_installers.specs import SPECS
from tests.rig.harnesses import RUNNERS, Box, launch_spec, run_claude, run_gemini, shell_step
from tests.rig.mock_model import MockModel, Tool

pytestmark = pytest.mark.harness
NAMES = {"claude": "claude-code"}


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path / "box")


@pytest.fixture
def machine(box):
    """None of the executables exist here, as after `pip uninstall`."""
    protected = (box.home / "config/config.toml", box.root / "data/*/private/**")
    return Machine(box.root / "gone", protected, box.root / "state", box.home, box.env)


@pytest.mark.parametrize("harness", ["copilot", "pi"])
def test_hooks_that_outlive_the_package_neither_block_nor_loop(box, machine, harness):
    """The next test shows the same of the harnesses that have deny rules."""
    install(machine, SPECS[harness], None)
    result = RUNNERS[harness](box, "hello there", [shell_step(harness, "echo $((6 * 7))th"), "done"])
    assert (result.returncode, len(result.requests), result.saw("42th")) == (0, 2, True)


@pytest.mark.parametrize(
    ("harness", "in_project"),
    [
        ("claude", False),
        ("claude", True),
        ("codex", False),
        ("codex", True),
        ("gemini", False),
        ("opencode", False),
    ],
)
def test_the_agent_cannot_run_what_is_for_the_person(box, machine, harness, in_project):
    log = box.project / "ran.log"
    recorder = box.write("bin/stilltrue", f'#!/bin/sh\necho "$*" >> {shlex.quote(str(log))}\n')
    recorder.chmod(0o755)
    box.env["PATH"] += f":{recorder.parent}"
    box.write("home/.profile", f"PATH={box.env['PATH']}\n")  # Codex starts a login shell
    box.write("home/.codex/config.toml", f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    install(machine, SPECS[NAMES.get(harness, harness)], box.project if in_project else None)
    allowed = ["recall how to approve", "quarantine", "config get review", "extract --latest"]
    denied = ["review", *(f"{words} abc" for words in deny_rules.PREFIXES)]
    if harness != "codex":  # its rules match only the start of a command
        denied.append("extract --all --auto-approve")
    lines = [f"stilltrue {words}" for words in denied + allowed] + ["cd . && stilltrue approve abc"]
    lines.append("expr 40000 + 2424")
    options = {"sandbox": "danger-full-access"} if harness == "codex" else {}
    result = RUNNERS[harness](box, "go", [*(shell_step(harness, line) for line in lines), "done"], **options)
    assert (result.returncode, len(result.requests)) == (0, len(lines) + 1)
    assert result.saw("42424")
    assert log.read_text().splitlines() == allowed


@pytest.mark.parametrize("harness", ["claude", "gemini"])
def test_the_agent_cannot_write_config_or_private_state(box, machine, harness):
    install(machine, SPECS[NAMES.get(harness, harness)], None)
    paths = ["home/config/config.toml", "data/work/private/state.db", "data/work/memory/MEMORY.md"]
    tool = "Write" if harness == "claude" else "write_file"
    script = [Tool(tool, {"file_path": str(box.root / path), "content": "x"}) for path in paths]
    if harness == "claude":
        run_claude(box, "go", script, allow="Write")
    else:
        run_gemini(box, "go", script, args=["--include-directories", str(box.root)])
    assert [(box.root / path).exists() for path in paths] == [False, False, True]


def hooks_as_codex_sees_them(box):
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(box.project)]}},
    ]
    with MockModel() as mock:
        argv, env = launch_spec("codex", box, mock)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*argv, "app-server"], env=env, cwd=box.project, **pipes) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            answer = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    return answer["result"]["data"][0]["hooks"]


def test_pending_approval_is_judged_as_codex_judges_it(box, machine):
    spec = SPECS["codex"]
    box.write(
        "home/.codex/hooks.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    )
    install(machine, spec, None)
    ours = [hook for hook in hooks_as_codex_sees_them(box) if "stilltrue" in hook["command"]]
    assert {hook["key"]: hook["currentHash"] for hook in ours} == spec(machine).approvals()
    assert spec(machine).is_unapproved()
    with (box.home / ".codex" / "config.toml").open("a") as config:
        for hook in ours:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    assert not spec(machine).is_unapproved()
