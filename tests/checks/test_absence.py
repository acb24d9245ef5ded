"""What is missing is stale only where it was lost."""

import shutil

import pytest

from stilltrue.checks import history
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.machine import checkout_id
from stilltrue.checks.result import STALE, UNVERIFIABLE, VERIFIED
from tests.checks.checks import declare, derive, result, verdict_of
from tests.sandbox import commit, git, make_project, wine_lacks, write_files

NOTE = "Deploy with scripts/deploy.sh"


def clone(project, name, *options):
    git(project.parent, "clone", "-q", "--no-local", *options, str(project), name)
    return project.parent / name


def test_a_deleted_file_is_stale_before_and_after_the_commit(project):
    specs = derive(project, NOTE)
    assert verdict_of(project, specs) == VERIFIED
    (project / "scripts/deploy.sh").unlink()
    assert verdict_of(project, specs) == STALE
    commit(project)
    assert verdict_of(project, specs) == STALE
    assert result(project, specs[0]).detail == "scripts/deploy.sh is missing"


@pytest.mark.parametrize("commits_first", [False, True])
def test_a_file_that_was_never_committed_is_stale_where_the_note_was_written(home, commits_first):
    folder = home / "new"
    folder.mkdir()
    git(folder, "init", "-q")
    if commits_first:
        commit(folder)
    write_files(folder, {"scripts/deploy.sh": ""})
    specs = derive(folder, NOTE)
    shutil.rmtree(folder / "scripts")
    assert verdict_of(folder, specs) == STALE
    commit(folder)
    git(folder, "checkout", "-q", "-b", "next")
    assert verdict_of(folder, specs) == STALE


def test_a_file_that_was_never_committed_is_unverifiable_in_another_clone(project):
    write_files(project, {"mine.sh": ""})
    specs = derive(project, "Run ./mine.sh") + declare(project, "file path=mine.sh")
    assert verdict_of(clone(project, "other"), specs) == UNVERIFIABLE


@pytest.mark.parametrize("committed_first", [True, False])
@pytest.mark.parametrize("logs", ["true", "false"])
def test_what_a_feature_branch_added_is_not_stale_on_main(project, committed_first, logs):
    write_files(project, {"package.json": '{"scripts": {}}'})
    commit(project)
    if logs == "false":
        git(project, "config", "core.logAllRefUpdates", logs)
        shutil.rmtree(project / ".git" / "logs", ignore_errors=True)
    git(project, "checkout", "-q", "-b", "feature")
    added = {"src/new.py": "", "package.json": '{"scripts": {"e2e": "x"}}', "scripts/deploy.sh": "a\nfast\n"}
    write_files(project, added)
    if committed_first:
        commit(project)
    specs = derive(project, "See src/new.py, new.py and scripts/deploy.sh:2, and run `npm run e2e`")
    specs += declare(project, "git path=src/new.py", "grep path=scripts/deploy.sh needle=fast")
    commit(project)
    assert len(specs) == 6
    assert verdict_of(project, specs) == VERIFIED
    git(project, "checkout", "-q", "main")
    assert verdict_of(project, specs) == UNVERIFIABLE
    assert verdict_of(clone(project, "other", "--single-branch"), specs) == UNVERIFIABLE


@pytest.mark.parametrize("move", [("checkout", "-q", "HEAD~1"), ("reset", "-q", "--hard", "HEAD~1")])
def test_an_older_commit_does_not_make_a_note_stale(project, move):
    write_files(project, {"src/new.py": ""})
    commit(project)
    specs = derive(project, "See src/new.py")
    git(project, *move)
    assert verdict_of(project, specs) == UNVERIFIABLE


def test_a_stashed_file_is_not_stale(project):
    write_files(project, {"src/new.py": ""})
    specs = derive(project, "See src/new.py")
    git(project, "stash", "-u")
    assert verdict_of(project, specs) == UNVERIFIABLE


def test_stale_in_a_worktree_changes_nothing_in_the_main_checkout(home, project):
    specs = derive(project, NOTE)
    commit(project)
    git(project, "worktree", "add", "-q", "-b", "cleanup", str(home / "tree"))
    git(home / "tree", "rm", "-q", "scripts/deploy.sh")
    commit(home / "tree")
    assert verdict_of(home / "tree", specs) == STALE
    assert verdict_of(project, specs) == VERIFIED


def test_a_fresh_clone_learns_of_a_loss_from_history(project):
    write_files(project, {"Makefile": "ship:\n"})
    commit(project)
    specs = derive(project, NOTE + " or `make ship`")
    write_files(project, {"Makefile": "test:\n"})
    git(project, "rm", "-q", "scripts/deploy.sh")
    commit(project)
    other, shallow = clone(project, "other"), clone(project, "shallow", "--depth=1")
    assert [result(other, spec).result for spec in specs] == ["failed", "failed"]
    assert verdict_of(shallow, specs) == UNVERIFIABLE


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_does_not_make_a_note_stale(project, index):
    specs = derive(project, NOTE + ", or deploy.sh in scripts/") + declare(
        project, "grep path=scripts/deploy.sh needle=echo"
    )
    git(project, "sparse-checkout", "set", "--cone", index, "docs")
    assert not (project / "scripts").exists()
    assert verdict_of(project, specs) == UNVERIFIABLE
    assert result(project, "git path=scripts/deploy.sh").result == "passed"


@wine_lacks("git submodule")
def test_a_submodule_that_is_not_checked_out_does_not_make_a_note_stale(home, project):
    library = make_project(home / "library", {"api.py": "client = 1"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "lib")
    commit(project)
    specs = [*derive(project, "The client is lib/api.py"), "file path=lib/api.py"]
    specs += declare(project, "git path=lib/api.py", "codegraph symbol=client")
    assert verdict_of(project, specs, trusted=True) == VERIFIED
    assert result(project, specs[-1], trusted=True).result == "passed"
    assert verdict_of(clone(project, "other"), specs, trusted=True) == UNVERIFIABLE
    git(project, "submodule", "deinit", "-q", "-f", "lib")
    assert verdict_of(project, specs) == UNVERIFIABLE


def test_a_file_that_became_generated_is_not_stale_in_a_fresh_clone(project):
    specs = derive(project, NOTE)
    write_files(project, {".gitignore": "deploy.sh\n"})
    git(project, "rm", "-q", "--cached", "scripts/deploy.sh")
    commit(project)
    assert verdict_of(clone(project, "other"), specs) == UNVERIFIABLE


def test_a_bare_name_survives_a_move_but_not_a_deletion(project):
    specs = derive(project, "Deploy with deploy.sh")
    (project / "scripts").rename(project / "ops")
    assert verdict_of(project, specs) == VERIFIED
    (project / "ops/deploy.sh").unlink()
    assert verdict_of(project, specs) == STALE


def test_a_machines_path_is_stale_there_and_unrunnable_elsewhere(home, project, monkeypatch):
    write_files(home, {"bin/vpn.sh": ""})
    specs = Deriver(None).derive(f"Connect with {home / 'bin' / 'vpn.sh'}")
    assert verdict_of(home, specs, scope="") == VERIFIED
    (home / "bin/vpn.sh").unlink()
    assert verdict_of(project, specs, scope="") == STALE
    monkeypatch.setenv("STILLTRUE_HOME", str(home / "another-account"))
    assert verdict_of(project, specs, scope="") == UNVERIFIABLE


def test_a_hand_written_path_in_another_machines_home_is_not_stale(project):
    assert verdict_of(project, ["file path=/Users/someone-else/bin/vpn.sh"]) == UNVERIFIABLE


def test_a_global_notes_relative_path_is_not_stale_in_a_project_that_never_had_it(home, project):
    specs = ["file path=scripts/deploy.sh"]
    assert verdict_of(project, specs, scope="") == VERIFIED
    assert verdict_of(make_project(home / "blog"), specs, scope="") == UNVERIFIABLE
    assert verdict_of(home, specs, scope="") == UNVERIFIABLE


def test_another_workspaces_note_is_not_checked_against_this_one(project):
    assert verdict_of(project, ["file path=gone.txt"], scope="example.com/acme/blog") == UNVERIFIABLE


def test_a_declared_check_that_never_held_is_stale(project):
    assert verdict_of(project, declare(project, "file path=gone.txt")) == STALE
    assert verdict_of(project, declare(project, "grep path=scripts/deploy.sh needle=gone")) == STALE


def test_a_plain_folder_is_checked_too(home):
    folder = home / "plain"
    write_files(folder, {"scripts/deploy.sh": ""})
    specs = derive(folder, NOTE)
    assert verdict_of(folder, specs) == VERIFIED
    assert verdict_of(folder, ["git path=scripts/deploy.sh"]) == UNVERIFIABLE
    shutil.rmtree(folder / "scripts")
    assert verdict_of(folder, specs) == STALE


def test_a_loss_counts_however_often_its_file_has_changed_since(project, monkeypatch):
    specs = declare(project, "grep path=scripts/deploy.sh needle=echo")
    for text in ("one", "two"):
        write_files(project, {"scripts/deploy.sh": text})
        commit(project)
    monkeypatch.setattr(history, "_VERSIONS", 1)
    assert verdict_of(project, specs) == STALE
    assert verdict_of(project, ["grep path=scripts/deploy.sh needle=echo seen=0123abcd"]) == UNVERIFIABLE


def test_a_mark_that_names_a_reflog_position_still_ties_a_check_to_its_checkout(project):
    spec = f"file path=mine.sh derived=yes seen={checkout_id(str(project))}-5c1e9a07"
    assert verdict_of(project, [spec]) == STALE
    assert verdict_of(clone(project, "other"), [spec]) == UNVERIFIABLE


@pytest.mark.parametrize(("padding", "now"), [(0, "sum_all"), (300_000, "")])
def test_a_renamed_function_is_stale_but_no_new_name_is_sought_in_a_huge_file(project, padding, now):
    text = f"# {'-' * padding}\ndef add_all(items):\n    return sum(item.price for item in items)\n"
    write_files(project, {"cart.py": text})
    commit(project)
    specs = derive(project, "Call `add_all`")
    write_files(project, {"cart.py": text.replace("add_all", "sum_all")})
    commit(project)
    found = result(project, specs[0])
    assert (found.result, found.now) == ("failed", now)
