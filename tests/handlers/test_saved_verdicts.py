"""Hooks read saved verdicts, and run the checker only when one has expired."""

import os

import pytest

from stilltrue.checks.checker import Checker
from tests.sandbox import commit, git, write_files

UTIL = "def compress_schema(schema):\n    return schema\n"
ASK = "when do we deploy, after compress_schema?"


@pytest.fixture
def checked(monkeypatch):
    """The keys that the checker is given."""
    keys, run_all = [], Checker.run_all

    def recorded(self, subjects):
        keys.extend(key for _, _, key in subjects)
        return run_all(self, subjects)

    monkeypatch.setattr(Checker, "run_all", recorded)
    return keys


def edit(project, files):
    """A file that was written in the last instant never counts as unchanged, so these are dated earlier."""
    write_files(project, files)
    for name in files:
        os.utime(project / name, ns=(0, (project / name).stat().st_mtime_ns - 5_000_000_000))


@pytest.fixture
def note(memory, project, agent, checked):
    edit(project, {"util.py": UTIL, "schema.py": ""})
    commit(project)
    made = memory.retain("Deploy after `compress_schema`")
    agent.start()
    checked.clear()
    return made


def test_with_nothing_changed_no_hook_runs_the_checker(note, new_agent, checked):
    assert "names exist" in new_agent("two").start()
    assert "; names exist" in new_agent("three").prompt(ASK).context
    assert "; names exist" in new_agent("four").read("util.py")
    assert new_agent("two").ran("make") == ""
    assert checked == []


@pytest.mark.parametrize(("text", "said"), [(UTIL + "LIMIT = 3\n", "; names exist"), ("", "WARNING")])
def test_an_edit_is_checked_by_one_prompt_for_all_later_ones(note, new_agent, project, checked, text, said):
    edit(project, {"util.py": text})
    for session in ("two", "three", "four"):
        assert said in new_agent(session).prompt(ASK).context
    assert checked == [note.id]


def test_a_loss_is_searched_for_again_only_when_the_work_tree_changes(note, new_agent, project, checked):
    edit(project, {"util.py": ""})
    commit(project)
    assert ["names exist" in new_agent(session).start() for session in ("two", "three")] == [False, False]
    assert checked == [note.id]
    edit(project, {"schema.py": UTIL})
    assert "names exist" in new_agent("four").start()


def test_a_move_that_the_agent_finishes_is_not_announced(note, agent):
    assert "WARNING" in agent.write("util.py", "")
    agent.write("schema.py", UTIL)
    assert agent.prompt().message == ""


def test_a_name_that_its_file_still_imports_raises_no_alarm(memory, project, agent, new_agent):
    edit(project, {"util.py": UTIL})
    memory.retain("Deploy after `compress_schema` from `util.py`")
    agent.start()
    edit(project, {"util.py": "from schema import compress_schema\n", "schema.py": UTIL})
    assert agent.prompt(ASK).context == ""
    assert "exist:" in new_agent("two").prompt(ASK).context


def test_an_edit_does_not_expire_a_check_that_the_file_exists(memory, agent, new_agent, checked):
    memory.retain("Deploy with scripts/deploy.sh")
    agent.start()
    checked.clear()
    assert "; paths exist" in new_agent("two").write("scripts/deploy.sh", "echo ship\n")
    assert checked == []


def test_a_note_that_is_saved_during_a_session_is_watched(memory, project, agent):
    memory.retain("Deploy with scripts/deploy.sh")
    agent.start()
    late = memory.retain("It only talks.", checks=["grep path=scripts/deploy.sh needle=echo"])
    assert f"This is said once:\n- WARNING [{late.id}" in agent.write("scripts/deploy.sh", "")


def test_a_file_that_git_stops_tracking_is_noticed(memory, project, agent):
    memory.retain("The script is tracked.", checks=["git path=scripts/deploy.sh"])
    agent.start()
    git(project, "rm", "-q", "--cached", "scripts/deploy.sh")
    assert "is not tracked" in agent.ran("git rm --cached scripts/deploy.sh")


def test_each_checkout_has_its_own_verdicts(note, new_agent, project, home):
    git(project, "worktree", "add", "-q", home / "branch")
    edit(home / "branch", {"util.py": ""})
    elsewhere = new_agent("two")
    elsewhere.project = home / "branch"
    assert "WARNING" in elsewhere.start()
    assert "names exist" in new_agent("three").start()
