import json
import os
import shutil

import pytest

from tests.sandbox import BIN, cli, run, write_files


@pytest.fixture(autouse=True)
def no_harness_on_path(monkeypatch):
    names = ("claude", "codex", "gemini", "devin", "cursor", "cursor-agent")
    folders = [
        folder for folder in os.get_exec_path() if not any(shutil.which(n, path=folder) for n in names)
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def test_with_no_harness_found_it_says_how_to_name_one():
    assert "--harness" in cli("install-hooks", status=1)["detail"]


def test_the_harnesses_that_are_present_are_wired_and_the_next_steps_named(home):
    write_files(home, {".claude/settings.json": "{}", ".codex/history.jsonl": ""})
    done = run("stilltrue", "install-hooks")
    assert done.returncode == 0
    for words in ("updated", "backup", "Approve the stilltrue hooks in Codex", "stilltrue extract --all"):
        assert words in done.stdout
    assert not (home / ".cursor").exists()
    again = cli("install-hooks")["harnesses"]
    assert {file["action"] for entry in again for file in entry["files"]} == {"unchanged"}


def test_one_broken_file_fails_the_run_but_not_the_other_harnesses(home):
    write_files(home, {".claude/settings.json": '{\n  "a": 1,\n}\n', ".gemini/settings.json": "{}"})
    assert "settings.json, line 2" in cli("install-hooks", status=1)["detail"]
    assert "BeforeAgent" in json.loads((home / ".gemini" / "settings.json").read_bytes())["hooks"]


def test_a_dry_run_shows_a_diff_and_sets_nothing(home):
    done = run("stilltrue", "install-hooks", "--harness", "cursor", "--profile", "personal", "--dry-run")
    assert any(line.startswith("+") and "stilltrue-prompt" in line for line in done.stdout.splitlines())
    assert not (home / ".cursor").exists()
    assert cli("config", "get", "profile") == "corporate"


def test_a_profile_goes_into_the_config_and_not_into_the_command(home):
    cli("install-hooks", "--harness", "cursor", "--profile", "personal")
    assert cli("config", "get", "profile") == "personal"
    assert "personal" not in (home / ".cursor" / "hooks.json").read_text()


def test_an_agent_cannot_change_the_profile_by_installing():
    refused = cli(
        "install-hooks", "--harness", "cursor", "--profile", "personal", status=1, env={"CLAUDECODE": "1"}
    )
    assert refused["error"] == "agent-refused"


def test_project_scope_writes_at_the_projects_root_and_is_undone_from_anywhere(home, project, memory):
    note = memory.retain("Use tabs.")
    cli("install-hooks", "--harness", "claude-code", "--scope", "project", cwd=project / "scripts")
    assert (project / ".claude" / "settings.local.json").is_file()
    cli("uninstall-hooks", cwd=home)
    assert not (project / ".claude").exists()
    assert [kept["id"] for kept in cli("list")] == [note.id]


def test_the_home_folder_is_no_project():
    assert (
        cli("install-hooks", "--harness", "codex", "--scope", "project", status=1)["error"] == "bad-workspace"
    )


def test_an_install_says_when_the_command_is_not_on_the_path(home):
    def hints(path):
        steps = cli("install-hooks", "--harness", "codex", "--dry-run", env={"PATH": str(path)})["next"]
        return [step for step in steps if "not on your PATH" in step]

    assert (len(hints(home)), hints(BIN)) == (1, [])
