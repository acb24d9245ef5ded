import json
import os
import shutil
from pathlib import Path

import pytest

from stilltrue.base import notices
from tests.hooks.payloads import deliver, fire
from tests.sandbox import BIN, cli, needs_shell, write_files

posix = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and file modes")


@pytest.fixture
def stored(project, memory):
    memory.retain("We deploy with `scripts/deploy.sh`.")
    return memory


@pytest.fixture
def wired(stored):
    cli("install-hooks", "--harness", "claude-code")
    return stored


def problems_of(memory, fix=False):
    """Without the command, which also starts each hook."""
    return " ".join(found.detail for found in memory.health(fix=fix) if found.status == "problem")


def harness(report, name="claude-code"):
    return next(entry for entry in report["harnesses"] if entry["harness"] == name)


def problems(report):
    found = [finding["detail"] for finding in report["findings"] if finding["status"] == "problem"]
    return " ".join(found + [problem for entry in report["harnesses"] for problem in entry["problems"]])


@needs_shell
def test_testing_the_hooks_is_not_a_firing_and_uses_up_no_notice(project, wired):
    notices.post(wired.paths()["private"], "news")
    cli("doctor")
    entry = harness(cli("doctor"))
    assert (entry["wired"], entry["last_fired"]) == (True, None)
    assert [probe["error"] for probe in entry["probes"]] == [None] * 4
    assert "news" in fire("claude-code", "prompt", project, prompt="thanks")["systemMessage"]
    cli("install-hooks", "--harness", "gemini")
    report = cli("doctor")
    assert harness(report)["last_fired"]
    assert harness(report)["last_ms"] > 0
    assert harness(report, "gemini")["last_fired"] is None


@posix
@pytest.mark.parametrize(("name", "folder"), [("claude-code", ".claude"), ("gemini", ".gemini")])
def test_a_command_whose_executable_has_moved_is_named_and_mended(home, wired, name, folder):
    cli("install-hooks", "--harness", name)
    path = home / folder / "settings.json"
    good = path.read_text()
    path.write_text(good.replace(str(BIN), "/gone/bin"))
    assert "/gone/bin/stilltrue-prompt" in " ".join(harness(cli("doctor", status=1), name)["problems"])
    assert cli("doctor", "--fix")["ok"]
    assert path.read_text() == good


@needs_shell
def test_hooks_that_something_else_has_wiped_are_missed(home, wired):
    (home / ".claude" / "settings.json").write_text("{}")
    assert not harness(cli("doctor", status=1))["wired"]
    assert harness(cli("doctor", "--fix"))["wired"]


def test_codex_is_reported_until_the_person_approves(wired):
    cli("install-hooks", "--harness", "codex")
    assert harness(cli("doctor", "--fix", status=1), "codex")["approval_pending"]


@posix
def test_a_command_from_a_cloned_projects_settings_is_neither_run_nor_rewritten(project, wired):
    text = json.dumps({"hooks": {"stop": [{"command": "./stilltrue-stop"}]}})
    write_files(project, {".cursor/hooks.json": text, "stilltrue-stop": "#!/bin/sh\ntouch ran\n"})
    (project / "stilltrue-stop").chmod(0o755)
    assert "install-hooks --scope project" in problems(cli("doctor", "--fix", status=1))
    assert not (project / "ran").exists()
    assert (project / ".cursor" / "hooks.json").read_text() == text


@needs_shell
def test_a_corrupt_index_is_named_with_the_hook_that_it_broke_and_rebuilt(project, wired):
    Path(wired.paths()["index"]).write_bytes(b"garbage" * 1000)
    fire("claude-code", "prompt", project, prompt="how do I deploy?")
    report = cli("doctor", status=1)
    assert "index.db is corrupt" in problems(report)
    assert "not a database" in harness(report)["last_error"]
    assert cli("doctor", "--fix")["ok"]
    assert "deploy.sh" in json.dumps(fire("claude-code", "prompt", project, prompt="how do I deploy?"))


def test_damaged_private_state_is_set_aside_and_the_notes_stay(stored):
    private = Path(stored.paths()["private"])
    (private / "state.db").write_bytes(b"garbage" * 1000)
    assert "state.db is damaged" in problems_of(stored)
    assert not problems_of(stored, fix=True)
    assert [path.read_bytes() for path in private.glob("state.db.damaged-*")] == [b"garbage" * 1000]
    assert len(cli("list")) == 1


@posix
def test_private_state_that_others_can_read_is_closed(stored):
    os.chmod(stored.paths()["private"], 0o755)
    assert "Other users" in problems_of(stored)
    assert not problems_of(stored, fix=True)
    assert os.stat(stored.paths()["private"]).st_mode & 0o777 == 0o700


def test_a_missing_repo_is_named_even_after_a_session_has_emptied_the_index(home, project, stored):
    shutil.move(stored.paths()["repo"], home / "elsewhere")
    fire("claude-code", "start", project)
    assert "is missing" in problems_of(stored)


@pytest.mark.parametrize(
    ("file", "content", "says"),
    [("broken.md", b"---\n: [\n---\n- a\n", "broken.md"), (".git/HEAD", b"junk", "git failed")],
)
def test_damage_in_the_repo_is_named(stored, file, content, says):
    write_files(stored.paths()["repo"], {file: content})
    assert says in problems_of(stored) and "stilltrue doctor`" not in problems_of(stored)


@pytest.mark.parametrize(("text", "says"), [("profile = \n", "line 1"), ("reveiw = []\n", "reveiw")])
def test_a_bad_config_is_named_and_the_harnesses_are_still_reported(home, wired, text, says):
    write_files(home, {wired.paths()["config"]: text})
    report = cli("doctor", status=1)
    assert says in problems(report)
    assert harness(report)["wired"]


def test_an_empty_payload_is_named(wired):
    deliver("prompt", b"")
    assert "0 bytes" in problems(cli("doctor", status=1))


def test_missing_git_is_named(home, wired):
    assert "git is not on PATH" in problems(cli("doctor", status=1, env={"PATH": str(home)}))


@pytest.mark.parametrize("where", ["shop", "."])
def test_a_git_config_that_does_not_parse_is_named_and_the_harnesses_are_still_reported(home, wired, where):
    write_files(home, {".gitconfig": "[user\n"})
    report = cli("doctor", status=1, cwd=home / where)
    assert "bad config line 1" in problems(report) and ".gitconfig" in problems(report)
    assert "Run `stilltrue doctor`" not in json.dumps(report["findings"])
    assert harness(report)["wired"]
    assert cli("uninstall-hooks", cwd=home / where)["harnesses"]
