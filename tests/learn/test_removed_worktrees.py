import json
import shutil

import pytest

from stilltrue import Memory
from tests.hooks.payloads import fire
from tests.learn.transcripts import Claude, Codex
from tests.sandbox import commit, git, make_project, write_files

LESSON = "Remember that we squash on merge."


@pytest.fixture
def worktree(project, home, monkeypatch):
    make_project(home / "blog", remote="git@example.com:acme/blog.git")
    git(project, "worktree", "add", "-q", "-b", "fix-login", home / "shop-fix")
    commit(home / "shop-fix", "Fix the login")
    Claude(project).types("hello")
    monkeypatch.chdir(home)
    return home / "shop-fix"


def workspaces():
    return [note.workspace for note in Memory().extract(all_sessions=True)]


def test_the_hooks_record_the_project(worktree):
    fire("claude-code", "start", worktree)
    Claude(worktree / "scripts", "one").types(LESSON)
    shutil.rmtree(worktree)
    assert workspaces() == ["example.com/acme/shop"]


def test_a_session_whose_remote_may_have_routed_it_is_left_alone(worktree, home):
    config = 'profile = "personal"\n[[workspaces]]\nremote = "example.com/acme/*"\nprofile = "corporate"\n'
    write_files(home, {"stilltrue/config/config.toml": config})
    Claude(worktree).types(LESSON)
    shutil.rmtree(worktree)
    skipped = []
    assert Memory().extract(all_sessions=True, skipped=skipped.append) == []
    assert "which is gone" in "".join(skipped)


def test_codex_records_the_remote(project, worktree):
    session = Codex(worktree)
    header = json.loads(session.path.read_text())
    header["payload"]["git"] = {"repository_url": "https://example.com/acme/shop.git"}
    session.path.write_text(json.dumps(header) + "\n")
    session.types(LESSON)
    git(project, "worktree", "remove", worktree)
    assert workspaces() == ["example.com/acme/shop"]


def test_without_evidence_no_project_is_guessed(project, worktree):
    Claude(worktree).types(LESSON, gitBranch="fix-login")
    git(project, "worktree", "remove", worktree)
    assert workspaces() == [worktree.as_posix()]
