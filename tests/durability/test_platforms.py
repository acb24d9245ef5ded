"""What differs on Windows: files that another process holds open, and paths. These run on every system."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import files, log
from tests.hooks.payloads import HARNESSES, context, fire, tool_call
from tests.sandbox import cli, commit, make_project, run

DEPLOY = "We deploy with `scripts/deploy.sh`."
HOLDER = """
import sys, time
held = open(sys.argv[1], "rb")
print(flush=True)
time.sleep(float(sys.argv[2])) if sys.argv[2] else sys.stdin.read()
"""


@contextmanager
def held_open(path, seconds=""):
    """As an editor, a backup tool or a virus scanner does: until the block ends, or for some seconds."""
    argv = [sys.executable, "-c", HOLDER, str(path), str(seconds)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield


def texts(memory):
    return {note.text for note in memory.list()}


def test_a_write_outwaits_a_short_reader(home):
    path = home / "settings.json"
    path.write_bytes(b"old")
    with held_open(path, 0.3):
        files.write(str(path), b"new")
    assert [each.read_bytes() for each in home.iterdir()] == [b"new"]


def test_no_note_is_lost_while_its_file_is_held(memory, project):
    memory.retain(DEPLOY)
    (notes,) = Path(memory.paths()["repo"]).glob("projects/*/notes.md")
    with held_open(notes):
        try:
            memory.retain("Use tabs.")
        except StilltrueError as error:
            assert "notes.md" in error.detail
        assert DEPLOY in texts(memory)
        assert "deploy.sh" in context(fire("claude-code", "prompt", project, prompt="how do we deploy?"))
    memory.retain("Sign tags.")
    assert texts(memory) == {DEPLOY, "Use tabs.", "Sign tags."}
    assert not [found for found in memory.health() if found.status == "problem"]


@pytest.mark.parametrize("part", ["index", "private"])
def test_notes_are_written_and_served_while_a_database_is_held(memory, project, part):
    memory.retain("Use tabs.")
    path = Path(memory.paths()[part])
    with held_open(path / "state.db" if path.is_dir() else path):
        memory.retain(DEPLOY)
        assert "deploy.sh" in context(fire("claude-code", "prompt", project, prompt="how do we deploy?"))


def test_a_held_settings_file_is_changed_whole_or_named(home):
    path = home / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_bytes(b'{"model": "opus"}')
    with held_open(path):
        done = run("stilltrue", "install-hooks", "--harness", "claude-code")
    refused = sys.platform == "win32"
    assert (done.returncode, "settings.json" in done.stderr) == (refused, refused)
    assert set(json.loads(path.read_bytes())) == ({"model"} if refused else {"model", "hooks", "permissions"})
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("harness", HARNESSES)
def test_the_hooks_work_in_folders_with_spaces_and_other_letters(home, monkeypatch, harness):
    monkeypatch.setenv("STILLTRUE_HOME", str(home / "José Ω" / "my memory"))
    name = "façade/résumé_山.py"
    project = make_project(home / "Проекты" / "my shop", {name: "LIMIT = 5\n"})
    text = f"Retries are counted in `{name}`."
    assert cli("retain", text, cwd=project)["verdict"] == "verified"
    assert text in context(fire(harness, "prompt", project, prompt="where are retries counted?"))
    assert text in context(
        fire(harness, "tool", project, "two", **tool_call(harness, "write", project / name))
    )
    (project / name).unlink()
    commit(project)
    assert name in context(fire(harness, "start", project, "three"))
    assert [Memory(project).show(note.id).verdict for note in Memory(project).list()] == ["stale"]
    assert log.last() == ""
