"""What differs on Windows: files that another process holds open, and paths. These run on every system."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import files, log
from stilltrue.handlers import session_start
from stilltrue.handlers.event import Event
from tests.hooks.payloads import HARNESSES, context, fire, tool_call
from tests.machines import Machine, push_by_hand
from tests.sandbox import cli, commit, git, make_project, run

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


@pytest.mark.parametrize("write", ["retain", "sync"])
def test_a_note_is_announced_if_the_program_that_held_its_file_saves_over_it(
    home, remote, monkeypatch, write
):
    def refuse(source, target, replace=files.replace):
        if target.endswith("notes.md"):
            raise PermissionError(13, "Access is denied", source, None, target)
        replace(source, target)

    machine = Machine(home, "laptop", remote)
    machine.retain("Use tabs.", is_global=True)
    machine.sync()
    buffer = machine.files()["global/notes.md"]
    if write == "sync":
        push_by_hand(remote, {"global/notes.md": buffer + b"- Sign tags.\n"})
    with held_open(machine.repo / "global/notes.md"), monkeypatch.context() as patch:
        if sys.platform != "win32":
            patch.setattr(files, "replace", refuse)
        with pytest.raises(StilltrueError, match="is kept"):
            machine.sync() if write == "sync" else machine.retain("Sign tags.", is_global=True)
        assert "open in another program" in session_start.handle(Event("claude-code", "s", str(home))).message
    machine.write({"global/notes.md": buffer + b"- Lunch is at noon.\n"})
    assert machine.texts() == ["Lunch is at noon.", "Use tabs."]
    (gone,) = machine.list("retracted")
    assert gone.id in machine.news()
    assert machine.restore(gone.id).text == "Sign tags."


def test_a_git_that_cannot_be_started_is_named(memory, home, monkeypatch):
    broken = home / ("git.exe" if sys.platform == "win32" else "git")
    broken.write_bytes(b"")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(StilltrueError) as refusal:
        memory.retain("Use tabs.")
    assert str(broken) in refusal.value.detail


def test_a_checkout_is_dropped_from_inside(memory):
    memory.retain("Use tabs.")
    place = Path(memory.open_checkout().path)
    cli("checkout", "drop", cwd=place)
    assert list(place.parent.rglob("*.*")) == []


def test_what_explorer_and_office_hide_does_not_travel(home, remote):
    machine = Machine(home, "laptop", remote)
    machine.write(dict.fromkeys(["Thumbs.db", "team/desktop.ini", "~$plan.docx", "plan.docx"], b"x"))
    machine.sync()
    pushed = git(remote, "ls-tree", "-r", "--name-only", "main").splitlines()
    assert [path for path in pushed if not path.startswith(".stilltrue/")] == ["plan.docx"]


def test_doctor_names_a_remote_that_a_sync_has_refused(home, remote):
    machine = Machine(home, "laptop", remote)
    push_by_hand(remote, {".stilltrue/format/notes.md": "- Sign tags.\n"})
    with pytest.raises(StilltrueError, match="Nothing was merged"):
        machine.sync()
    assert ["Nothing was merged" in each.detail for each in machine.health() if each.status == "problem"] == [
        True
    ]


def test_a_variable_that_is_typed_into_a_note_with_a_backslash_stays(home):
    machine = Machine(home, "laptop")
    machine.retain(r"Run scripts\_test.bat first", is_global=True)
    machine.reword("global/notes.md", "first", "from %CD% with %DATE% set")
    assert machine.texts() == [r"Run scripts\_test.bat from %CD% with %DATE% set"]


@pytest.mark.skipif(sys.platform != "win32", reason="needs drive letters")
@pytest.mark.parametrize("command", ['cat "{}/scripts/deploy.sh"', 'cd "{}/scripts" && cat deploy.sh'])
def test_a_path_as_git_bash_writes_it_brings_its_note(memory, project, command):
    memory.retain("Announce each release.", paths=["scripts/deploy.sh"])
    line = command.format(f"/{project.drive[0].lower()}{project.as_posix()[2:]}")
    call = {"tool_name": "Bash", "tool_input": {"command": line}}
    assert "Announce" in context(fire("claude-code", "tool", project, **call))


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
    assert (done.returncode, "settings.json is read-only, or open" in done.stderr) == (refused, refused)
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
