"""One settings file, shared by machines with different home folders."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from stilltrue_installers import command, doctor
from stilltrue_installers.install import install, uninstall
from stilltrue_installers.specs import SPECS
from tests.sandbox import cli, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs sh and symlinks")
CLAUDE = SPECS["claude-code"]


def machine_at(machine, home, programs="my env/bin"):
    machine = replace(machine, home=home, programs=home / programs, state=home / "state", protected=())
    for name in {hook.program for hook in CLAUDE(machine, None).files()[0].hooks} | {"stilltrue"}:
        write_files(machine.programs, {name: f"#!/bin/sh\necho {home.name}\n"})
        (machine.programs / name).chmod(0o755)
    return machine


def answers(machine, spec):
    lines = [line for _, line in spec(machine, None).files()[0].registered()]
    env = {"HOME": str(machine.home)}
    return {subprocess.run(["/bin/sh", "-c", line], env=env, capture_output=True).stdout for line in lines}


def share(spec, source, target):
    theirs, ours = (spec(machine, None).files()[0].path for machine in (source, target))
    ours.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(theirs, ours)


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_it_serves_both_and_a_plain_install_on_the_other_keeps_it_so(machine, home, spec):
    laptop, desktop = (machine_at(machine, home / name) for name in ("jo", "Jo Ann"))
    install(laptop, spec, None)
    install(replace(laptop, portable=True), spec, None)
    path = share(spec, laptop, desktop)
    shared = path.read_bytes()
    assert (answers(laptop, spec), answers(desktop, spec)) == ({b"jo\n"}, {b"Jo Ann\n"})
    install(desktop, spec, None)
    assert path.read_bytes() == shared
    assert str(home).encode() not in shared
    assert not any(each.changed for each in doctor.repair(desktop, spec, None))
    uninstall(desktop, spec, None)
    assert b"stilltrue-prompt" not in (spec(desktop).files()[0].read() or b"")


def test_environments_in_different_places_are_reached_through_their_links(machine, home):
    mac = machine_at(machine, home / "mac", "Library/Application Support/pipx/bin")
    linux = machine_at(machine, home / "linux", ".local/share/pipx/bin")
    for each in (mac, linux):
        (each.home / ".local/bin").mkdir(parents=True)
        for program in each.programs.iterdir():
            (each.home / ".local/bin" / program.name).symlink_to(program)
    install(replace(mac, portable=True), CLAUDE, None)
    share(CLAUDE, mac, linux)
    assert answers(linux, CLAUDE) == {b"linux\n"}


@pytest.mark.parametrize("start", ["~", "$HOME", '"${HOME}"', "A=1 $HOME"])
def test_a_command_that_the_person_made_portable_stays_so(machine, start):
    handler = {"type": "command", "command": f"{start}/env/bin/{command.PROMPT}"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}
    write_files(machine.home, {".claude/settings.json": json.dumps(settings)})
    install(machine, CLAUDE, None)
    assert str(machine.home).encode() not in CLAUDE(machine).files()[0].read()


def test_the_files_that_cannot_be_shared_are_named(machine):
    (todo,) = install(replace(machine, portable=True), CLAUDE, None).todo
    assert todo.endswith(f"path: {machine.home / '.claude.json'}.")


def test_executables_outside_the_home_folder_keep_their_path_and_it_is_said(home):
    (entry,) = cli("install-hooks", "--portable", "--harness", "gemini")["harnesses"]
    assert str(home / ".gemini" / "settings.json") in entry["todo"][0]
