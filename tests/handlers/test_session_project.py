import pytest

from stilltrue import Memory
from tests.hooks.payloads import context, fire
from tests.sandbox import git, make_project


@pytest.mark.parametrize("first", ["start", "prompt"])
def test_a_session_keeps_its_project_inside_a_submodule(memory, project, first):
    inner = make_project(project / "api", remote="git@example.com:acme/api.git")
    fire("claude-code", first, project, prompt="hello")
    memory.retain("We deploy on Tuesdays.")
    assert "Tuesdays" in context(fire("claude-code", "prompt", inner, prompt="when do we deploy?"))
    fire("claude-code", "prompt", inner, prompt="Remember that CI is slow.")
    assert (len(memory.list()), Memory(inner).list()) == (2, [])


def test_a_session_that_begins_in_the_submodule_is_the_submodules(memory, project):
    inner = make_project(project / "api", remote="git@example.com:acme/api.git")
    fire("claude-code", "start", inner)
    fire("claude-code", "prompt", inner, prompt="Remember that CI is slow.")
    assert (memory.list(), len(Memory(inner).list())) == ([], 1)


def test_a_plain_folder_keeps_its_subfolders_but_not_the_projects_in_it(home):
    plain = home / "work"
    (plain / "drafts").mkdir(parents=True)
    shop = make_project(plain / "shop")
    fire("claude-code", "start", plain)
    fire("claude-code", "prompt", plain / "drafts", prompt="Remember that drafts are in French.")
    fire("claude-code", "prompt", shop, prompt="Remember that CI is slow.")
    assert [[note.text for note in Memory(each).list()] for each in (plain, shop)] == [
        ["Drafts are in French."],
        ["CI is slow."],
    ]


def test_a_worktree_inside_the_project_is_checked_as_itself(memory, project):
    memory.retain("Deploy with `scripts/deploy.sh`.")
    git(project, "worktree", "add", "-q", "trees/fix")
    (project / "trees/fix/scripts/deploy.sh").unlink()
    fire("claude-code", "start", project)
    assert "stale" in context(
        fire("claude-code", "prompt", project / "trees/fix", prompt="how do we deploy?")
    )
