"""A home as a container has it. Each command runs in a mount namespace of its own."""

import json
import shutil
import subprocess

import pytest

from tests.programs import execute
from tests.sandbox import write_files


@pytest.fixture(autouse=True)
def _namespaces():
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode
    ):
        pytest.skip("needs mount namespaces")


def stilltrue(mounts, *args, env=None):
    through = ["unshare", "-rm", "sh", "-c", f'cd && {mounts} && cd / && exec "$0" "$@"']
    return json.loads(execute("stilltrue", [*args, "--json"], env=env, through=through).stdout)


@pytest.mark.parametrize("folder", ["true", "mount --bind -o ro .claude .claude"])
def test_a_settings_file_that_is_mounted_by_itself_is_written_in_place(home, folder):
    write_files(home, {"outside.json": '{"model": "opus"}\n', ".claude/settings.json": ""})
    mounts = f"{folder} && mount --bind outside.json .claude/settings.json"
    assert "error" not in stilltrue(mounts, "install-hooks", "--harness=claude-code")
    assert "stilltrue-prompt" in (home / "outside.json").read_text()
    assert "error" not in stilltrue(mounts, "uninstall-hooks")
    assert (home / "outside.json").read_text() == '{"model": "opus"}\n'


def test_doctor_names_a_read_only_home_before_there_is_a_store(home):
    env = {"STILLTRUE_HOME": str(home / "memory")}
    findings = stilltrue('mount --bind -o ro "$HOME" "$HOME"', "doctor", env=env)["findings"]
    (store,) = [found for found in findings if found["area"] == "store"]
    assert (store["status"], f"{home} cannot be written" in store["detail"]) == ("problem", True)
