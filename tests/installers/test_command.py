import os
import subprocess
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest

from stilltrue_installers import command
from stilltrue_installers.specs import SPECS
from tests.sandbox import write_files

FOLDERS = ["plain", "Jo O'Neil (x)", "a=b", "$HOME `id` & *", "José 山"]
needs_sh = pytest.mark.skipif(os.name == "nt", reason="runs a shell script")


def commands(machine, name):
    return [hook.value["command"] for hook in SPECS[name](machine, None).files()[0].hooks]


def test_the_registered_commands_never_change(machine):
    machine = replace(machine, programs=PureWindowsPath("/opt/bin"))
    line = "/usr/bin/env PYTHONHOME= PYTHONPATH= /opt/bin/stilltrue-prompt"
    assert {name: commands(machine, name)[1] for name in SPECS} == {
        "claude-code": line,
        "devin": line,
        "cursor": line,
        "codex": f"{line} codex || true",
        "gemini": f"{line} gemini || true",
        "copilot": f"{line} copilot || true",
        "opencode": f"{line} opencode",
        "pi": f"{line} pi",
    }


def test_on_windows_the_path_has_forward_slashes_and_does_not_open_with_a_quote(machine):
    machine = replace(machine, programs=PureWindowsPath(r"C:\Users\Jo O'Neil (x)\bin"), windows=True)
    line = 'C:/Users/"Jo O\'Neil (x)"/bin/stilltrue-prompt.exe'
    lines = [commands(machine, name)[1] for name in SPECS]
    assert lines == [
        line,
        line,
        line,
        f"{line} codex",
        f"{line} gemini; exit 0",
        f"{line} copilot; exit 0",
        f"{line} opencode",
        f"{line} pi",
    ]
    assert all(command.runs_only(line, command.PROMPT) for line in lines)


@needs_sh
@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("folder", FOLDERS)
def test_the_command_runs_from_a_folder_of_any_name(machine, home, folder, windows):
    machine = replace(machine, programs=home / folder, windows=windows)
    program = machine.program(command.PROMPT)
    write_files(home, {program: "#!/bin/sh\necho ran\n"})
    os.chmod(program, 0o755)
    for name in SPECS:
        line = commands(machine, name)[1]
        assert subprocess.run(["sh", "-c", line], capture_output=True).stdout == b"ran\n"
        assert command.runs_only(line, command.PROMPT)
        assert command.with_user_variables(line, line) == line


@needs_sh
@pytest.mark.parametrize("name", SPECS)
def test_after_the_package_is_gone_no_command_blocks_a_prompt(machine, name):
    for line in commands(machine, name):
        done = subprocess.run(["sh", "-c", line], capture_output=True)
        assert (done.returncode, done.stdout) == (0 if name in ("codex", "gemini", "copilot") else 127, b"")


@pytest.mark.parametrize(
    "line",
    ["echo stilltrue-prompt", "/x/my-stilltrue-prompt", "stilltrue-prompt | tee log", "it's", "", None, 3],
)
def test_a_command_that_only_mentions_ours_is_somebody_elses(line):
    assert not command.runs_only(line, command.PROMPT)
