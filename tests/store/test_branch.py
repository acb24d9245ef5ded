"""We write and push only on the memory's own branch."""

import os

import pytest

from stilltrue import StilltrueError
from tests.hooks.payloads import fire
from tests.machines import Machine, make_remote, push_by_hand
from tests.sandbox import commit, git

DEPLOY, TABS = "We deploy on Tuesdays", "Indent with tabs"
WAYS_OFF = [("switch", "-c", "try"), ("checkout", "HEAD~1"), ("checkout", "--orphan", "fresh")]


@pytest.fixture
def laptop(home):
    machine = Machine(home, "laptop", make_remote(home / "remote.git"))
    machine.retain(DEPLOY)
    machine.retain(TABS)
    machine.sync()
    return machine


def found(machine, status, **options):
    return " ".join(each.detail for each in machine.health(**options) if each.status == status)


@pytest.mark.parametrize("command", WAYS_OFF)
def test_off_the_branch_reads_go_on_and_writes_are_refused_with_the_way_out(laptop, home, command):
    published = git(home / "remote.git", "for-each-ref")
    git(laptop.repo, *command)
    note = laptop.list()[0]
    for refused in (
        lambda: laptop.retain("Lost"),
        lambda: laptop.retract(note.id),
        laptop.sync,
        laptop.dream,
    ):
        with pytest.raises(StilltrueError, match="switch main"):
            refused()
    assert git(home / "remote.git", "for-each-ref") == published
    assert "switch main" in found(laptop, "problem")
    git(laptop.repo, "switch", "main")
    assert (laptop.texts(), laptop.texts("retracted"), laptop.news()) == ([TABS, DEPLOY], [], "")


def test_every_session_start_says_so_and_the_side_branch_removes_nothing(laptop, home):
    git(laptop.repo, "switch", "-c", "try")
    git(laptop.repo, "rm", "-r", "global")
    commit(laptop.repo)
    laptop.enter()
    for session in ("one", "two"):
        message = fire("claude-code", "start", home, session_id=session)["systemMessage"]
        assert "on the branch try" in message and "removed" not in message


def test_a_side_branch_that_becomes_the_memory_has_its_removals_announced(laptop):
    git(laptop.repo, "switch", "-c", "try")
    laptop.reword("global/notes.md", f"- {TABS}", "<!-- -->")
    commit(laptop.repo)
    assert laptop.texts() == [DEPLOY]
    git(laptop.repo, "switch", "-C", "main")
    laptop.sync()
    assert laptop.texts("retracted") == [TABS] and TABS in laptop.news()


def test_a_renamed_branch_is_still_the_memory(laptop, home):
    git(laptop.repo, "branch", "-m", "trunk")
    laptop.retain("Lunch is at noon")
    assert laptop.sync().pushed


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_side_branch_is_known_for_one_at_first_sight(home, is_ours):
    remote = make_remote(home / "remote.git")
    clone = push_by_hand(
        remote, {"MEMORY.md": f"- {TABS}\n", **({".stilltrue/format": "1\n"} if is_ours else {})}
    )
    git(clone, *(("remote", "remove", "origin") if is_ours else ("branch", "-u", "origin/main")))
    git(clone, "switch", "-c", "try")
    with pytest.raises(StilltrueError, match="switch main"):
        Machine(home, "laptop", config=f"repo = '{clone}'").retain(DEPLOY)


@pytest.mark.parametrize("name", ["refs/heads/main.lock", "HEAD.lock"])
def test_a_lock_that_git_left_is_named_and_the_way_out_works(laptop, name, monkeypatch):
    monkeypatch.setattr("stilltrue.memory.health._GIT_SECONDS", 0)
    (laptop.repo / ".git" / name).touch()
    laptop.write({"mine.md": "- Written meanwhile\n"})
    with pytest.raises(StilltrueError, match="delete that file"):
        laptop.retain("Lunch is at noon")
    assert name in found(laptop, "problem").replace(os.sep, "/")
    (laptop.repo / ".git" / name).unlink()
    laptop.retain("Lunch is at noon")
    assert len(laptop.texts()) == 4 and not git(laptop.repo, "status", "--porcelain")


def test_session_start_tells_of_an_old_lock(laptop, home):
    (lock := laptop.repo / ".git/refs/heads/main.lock").touch()
    os.utime(lock, (0, 0))
    laptop.enter()
    assert "main.lock" in fire("claude-code", "start", home)["systemMessage"]


def test_a_write_puts_gits_index_right_despite_its_lock(laptop):
    (lock := laptop.repo / ".git" / "index.lock").touch()
    laptop.retain("Lunch is at noon")
    assert git(laptop.repo, "status", "--porcelain") == "" and lock.exists()


def test_a_write_after_the_history_was_deleted_commits_every_file(laptop):
    laptop.retract(laptop.retain("Lunch is at noon", pin=True).id)
    laptop.write({"mine.md": "- By hand\n"})
    laptop.list()
    (laptop.repo / ".git").rename(laptop.home / "old-history")
    laptop.retain("One more")
    assert not git(laptop.repo, "status", "--porcelain")
    laptop.sync()
    assert len(laptop.texts()) == 4


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_sha256_remote_takes_only_a_sha256_repo(laptop, home, is_empty):
    git(home, "init", "-q", "--bare", "-b", "main", "--object-format=sha256", "new.git")
    if not is_empty:
        git(home, "init", "-q", "-b", "main", "--object-format=sha256", "seed")
        commit(home / "seed")
        git(home / "seed", "push", "-q", "../new.git", "main")
    with pytest.raises(StilltrueError):
        laptop.sync(str(home / "new.git"))
    (laptop.repo / ".git").rename(laptop.home / "old-history")
    git(laptop.repo, "init", "--object-format=sha256")
    assert laptop.sync(str(home / "new.git")).pushed
    assert TABS in git(home / "new.git", "log", "--all", "-m", "-p")


@pytest.mark.parametrize("name", ["HEAD", "refs/heads/main", "index"])
def test_a_file_of_gits_that_a_power_cut_emptied_is_named_and_the_way_out_works(laptop, name):
    laptop.write({f".git/{name}": b"", "mine.md": "- Noor owns billing\n"})
    assert "starts a new history" in found(laptop, "problem")
    (laptop.repo / ".git").rename(laptop.repo.parent / "damaged")
    laptop.retain("Sign every tag")
    assert len(laptop.texts()) == 4 and git(laptop.repo, "status", "--porcelain") == ""
    assert laptop.sync().pushed


def test_session_start_tells_of_a_repo_that_git_cannot_read(laptop, home):
    laptop.write({".git/HEAD": b""})
    assert "no note can be saved" in fire("claude-code", "start", home)["systemMessage"]


def test_doctor_knows_of_a_background_sync_that_keeps_failing(laptop, home):
    clone = push_by_hand(home / "remote.git", {".stilltrue/format": "2\n"})
    laptop.sync_as_the_worker()
    assert "The last sync stopped" in found(laptop, "problem")
    git(clone, "revert", "--no-edit", "HEAD")
    git(clone, "push")
    laptop.sync_as_the_worker()
    (home / "remote.git").rename(home / "offline")
    laptop.sync_as_the_worker()
    assert found(laptop, "problem") == "" and "The last sync stopped" in found(laptop, "info")
