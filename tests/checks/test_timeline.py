"""The project at an earlier commit, through the same questions as the work tree."""

import os
import tempfile
import time

import pytest

from stilltrue.checks import content
from stilltrue.checks.result import OutOfTime
from stilltrue.checks.worktree import Worktree
from tests.sandbox import commit, git, write_files


@pytest.fixture
def first(project):
    """The commit before `src` was moved, and a function was dropped from a file that is now edited again."""
    files = {
        "src/cart.py": "def add_item(): ...\n",
        "tax.py": "def old_rate(): ...\n",
        "same.py": "add_item()\n",
    }
    write_files(project, files)
    commit(project)
    first = git(project, "rev-parse", "HEAD").strip()
    git(project, "mv", "src", "lib")
    write_files(project, {"tax.py": "def new_rate(): ...\n"})
    commit(project)
    write_files(project, {"tax.py": "add_item()\n"})
    return first


def files_with(tree, revision, word):
    return tree.answer_all([word], tree.at(revision).files_with)[word][0]


def test_a_commit_has_its_own_paths_and_texts(project, first):
    then = Worktree(str(project)).at(first)
    assert (then.is_folder("src"), then.exists("lib"), then.exists("tax.py/inside")) == (True, False, False)
    assert then.ending_in("cart.py") == ["src/cart.py"]
    assert (then.text("tax.py"), then.text("src"), then.text("none.py")) == ("def old_rate(): ...\n", "", "")


@pytest.mark.parametrize("can_write", [True, False])
def test_a_word_is_found_in_the_files_as_they_were(project, first, monkeypatch, can_write):
    if not can_write:
        monkeypatch.setattr(tempfile, "tempdir", str(project / "missing"))
    tree = Worktree(str(project))
    assert files_with(tree, first, "add_item") == {"src/cart.py": True, "same.py": False}
    assert files_with(tree, first, "old_rate") == files_with(tree, "HEAD", "new_rate") == {"tax.py": True}
    assert files_with(tree, first, "new_rate") == {}


def test_searching_old_versions_writes_nothing_in_the_repository(project, first):
    git(project, "config", "core.splitIndex", "true")
    before = set(project.rglob("*"))
    assert files_with(Worktree(str(project)), first, "old_rate")
    assert set(project.rglob("*")) == before


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_a_link_is_followed_within_its_commit(project):
    write_files(project, {"build/main.mk": "ship:\n"})
    (project / "Makefile").symlink_to("build/main.mk")
    commit(project)
    write_files(project, {"build/main.mk": "test:\n"})
    assert Worktree(str(project)).at("HEAD").text("Makefile") == "ship:\n"


def test_a_huge_file_is_not_read_and_the_next_one_is(project, first, monkeypatch):
    write_files(project, {"huge.py": "x = 1\n" * 50_000})
    commit(project)
    monkeypatch.setattr(content, "MAX_BYTES", 1000)
    head = Worktree(str(project)).at("HEAD")
    assert (head.text("huge.py"), head.text("same.py")) == ("", "add_item()\n")


def test_no_commit_is_read_after_the_deadline(project, first):
    with pytest.raises(OutOfTime):
        Worktree(str(project), time.monotonic()).at(first).text("tax.py")
