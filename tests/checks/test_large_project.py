"""In a project too large to search at every session's start, what was found missing is remembered."""

import pytest

from stilltrue.base import git as product_git
from tests.checks.test_stated import UTIL, change
from tests.handlers.test_start_report import prompt, start
from tests.sandbox import write_files


@pytest.fixture
def large(project):
    """Git's index tells a project's size, and long names fill it sooner than many files."""
    change(project, {f"lib/{number:0120}.py": "" for number in range(2300)} | {"util.py": UTIL})
    return project


@pytest.fixture
def git_commands(monkeypatch, project):
    commands, run = [], product_git.run

    def recorded(folder, *args, **options):
        commands.extend(args[:1] * (folder == str(project)))
        return run(folder, *args, **options)

    monkeypatch.setattr(product_git, "run", recorded)
    return commands


def test_a_committed_loss_is_not_searched_for_again_until_a_commit_may_mend_it(large, memory, git_commands):
    memory.retain("Deploy after `compress_schema`")
    memory.retain("Deploy with scripts/deploy.sh")
    change(large, {"util.py": "", "scripts/deploy.sh": None})
    assert "2 stale" in start(large).context
    git_commands.clear()
    assert "2 stale" in start(large, "s2").context
    assert git_commands == []
    change(large, {"other.py": "LIMIT = 3\n"})
    assert "2 stale" in start(large, "s3").context
    assert "grep" not in git_commands
    change(large, {"schema.py": UTIL, "scripts/deploy.sh": "echo\n"})
    assert "2 verified" in start(large, "s4").context


def test_a_move_that_is_half_done_is_seen_to_its_end_without_a_commit(large, memory):
    memory.retain("Deploy after `compress_schema`")
    write_files(large, {"util.py": ""})
    assert "1 stale" in start(large).context
    write_files(large, {"schema.py": UTIL})
    assert "1 verified" in start(large, "s2").context


def test_the_prompt_hook_raises_no_alarm_for_a_name_that_its_file_still_imports(large, memory):
    memory.retain("Deploy after `compress_schema` from `util.py`")
    start(large)
    write_files(large, {"util.py": "from schema import compress_schema\n", "schema.py": UTIL})
    assert "still imports it" in prompt(large)
    assert "WARNING" not in prompt(large, "s2")
