"""The repo, the index and private state, as a person and their other tools meet them."""

import os
import shutil
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import git as base_git
from stilltrue.base import notices, session
from stilltrue.store import layout
from stilltrue.store.repo import Repo
from tests.sandbox import commit, git, write_files


@pytest.fixture
def repo(memory):
    return Path(memory.paths()["repo"])


def texts(memory):
    return sorted(note.text for note in memory.list())


def test_reading_creates_no_store(memory):
    assert memory.list() == []
    assert not any(Path(memory.paths()[name]).exists() for name in ("repo", "private", "index"))


def test_each_change_is_one_commit_and_leaves_a_clean_repo(memory, repo, project):
    note = memory.retain("Use small commits")
    memory.edit(note.id, tags=["git"])
    memory.retract(note.id)
    assert git(repo, "log", "--format=%s").splitlines() == [
        f"{verb} {note.id}" for verb in ("Retract", "Edit", "Retain")
    ]
    assert git(repo, "status", "--porcelain") == git(project, "status", "--porcelain") == ""
    git(repo, "fsck", "--strict")


@pytest.mark.skipif(os.name == "nt", reason="uses shell scripts")
def test_no_git_setting_can_fail_a_write_or_run_anything(memory, repo, home, monkeypatch):
    memory.retain("First")
    script = home / "hooks" / "reference-transaction"
    write_files(home, {"hooks/reference-transaction": f"#!/bin/sh\ntouch {home}/ran\nexit 1\n"})
    script.chmod(0o755)
    for name in ("pre-commit", "post-index-change"):
        shutil.copy(script, script.with_name(name))
    hostile = (
        f"[core]\nhooksPath={script.parent}\nfsmonitor={script}\nautocrlf=true\n[commit]\ngpgsign=true\n"
        f'[gpg]\nprogram={script}\n[user]\nuseConfigOnly=true\n[filter "x"]\nclean={script}\nrequired=true\n'
    )
    (home / ".gitconfig").write_text(hostile)
    with (repo / ".git/config").open("a") as config:
        config.write(hostile)
    write_files(repo, {".gitattributes": "* filter=x\n", "mine.md": "- By hand\n"})
    monkeypatch.setenv("GIT_DIR", str(home / "elsewhere"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(home / "elsewhere"))
    assert len(memory.history(memory.retain("Second").id)) == 1
    assert texts(memory) == ["By hand", "First", "Second"]
    assert not (home / "ran").exists()


@pytest.mark.parametrize("damage", [b"", b"garbage" * 999, None, "pages"])
def test_a_lost_index_is_rebuilt(memory, damage):
    note = memory.retain("Use small commits")
    index = Path(memory.paths()["index"])
    if damage is None:
        shutil.rmtree(index.parent)
    elif damage == "pages":
        index.write_bytes(index.read_bytes()[:8192] + b"\xff" * (index.stat().st_size - 8192))
    else:
        index.write_bytes(damage)
    assert [found.id for found in memory.list()] == [note.id]


def test_a_hand_edit_is_committed_announced_and_keeps_its_id_when_changed(memory, repo):
    write_files(repo, {"projects/shop.md": "# Shop\n\n- We use pnpm\n", "projects/other.md": "- Not here\n"})
    [note] = memory.list()
    assert (note.origin, git(repo, "status", "--porcelain")) == ("external", "")
    assert "2 new notes" in notices.take(session.database(memory.paths()["private"]), at_start=True)
    memory.supersede(note.id, "We use pnpm 9")
    assert f"- We use pnpm 9 [id: {note.id};" in (repo / "projects/shop.md").read_text()
    assert [version.note.text for version in memory.history(note.id)] == ["We use pnpm", "We use pnpm 9"]


def test_a_hand_edit_during_a_write_is_not_overwritten(memory, repo, monkeypatch):
    def edit_meanwhile(*arguments):
        monkeypatch.setattr(Repo, "write_commit", write_commit)
        path.write_text(path.read_text() + "- Typed meanwhile\n")
        return write_commit(*arguments)

    path, write_commit = repo / memory.retain("First").file, Repo.write_commit
    monkeypatch.setattr(Repo, "write_commit", edit_meanwhile)
    with pytest.raises(StilltrueError, match="edited during this write"):
        memory.retain("Second")
    memory.retain("Second")
    assert texts(memory) == ["First", "Second", "Typed meanwhile"]


def test_a_copied_id_gets_a_fresh_one_also_after_a_rebuild(memory, repo):
    note = memory.retain("The original", is_global=True)
    write_files(repo, {"a.md": f"- The copy [id: {note.id}]\n"})
    ids = {found.text: found.id for found in memory.list()}
    Path(memory.paths()["index"]).unlink()
    assert ids == {found.text: found.id for found in memory.list()}
    assert ids["The original"] == note.id != ids["The copy"]
    memory.retract(ids["The copy"])
    assert texts(memory) == ["The original"]


def test_a_rebuilt_index_remembers_the_failing_check_of_a_hand_written_note(memory, repo, project):
    write_files(repo, {"projects/shop.md": "- Deploy with `scripts/deploy.sh`\n"})
    [note] = memory.list()
    (project / "scripts/deploy.sh").unlink()
    Path(memory.paths()["index"]).unlink()
    assert memory.show(note.id).verdict == "stale"
    assert (repo / "projects/shop.md").read_text() == "- Deploy with `scripts/deploy.sh`\n"


def test_a_note_corrected_by_hand_loses_the_check_of_its_old_text(memory, repo, project):
    note = memory.retain("Deploy with `scripts/deploy.sh`")
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    path = repo / note.file
    path.write_text(path.read_text().replace("`scripts/deploy.sh`", "`scripts/ship.sh`"))
    assert [check.detail for check in memory.show(note.id).checks] == ["scripts/ship.sh exists"]


def test_a_broken_file_is_named_and_left_alone(memory, repo):
    write_files(
        repo, {f"{number}.md": f"- Note {number}\n" for number in range(9)} | {"bad.md": b"- caf\xe9"}
    )
    memory.retain("One more")
    assert len(memory.list()) == 10
    assert memory.broken_files() == {str(repo / "bad.md"): "line 1 is not UTF-8 text"}
    assert (repo / "bad.md").read_bytes() == b"- caf\xe9"


def test_an_existing_repo_is_used_in_place(memory, home):
    folder = home / "notes"
    write_files(folder, {"MEMORY.md": "# Mine\n\n- Small pull requests\n", ".gitignore": "draft.md\n"})
    git(folder, "init", "-q", "-b", "trunk")
    commit(folder)
    write_files(folder, {"draft.md": "- A draft\n"})
    memory.set_setting("repo", str(folder))
    memory.retain("Short functions", is_global=True, pin=True)
    assert {note.text for note in memory.list() if note.pinned} == {"Small pull requests", "Short functions"}
    assert "draft.md" not in git(folder, "ls-tree", "-r", "trunk")
    assert git(folder, "status", "--porcelain") == ""


@pytest.mark.parametrize("rules", [".gitignore", "mine/.gitignore", ".git/info/exclude", "~/git/ignore"])
def test_a_write_to_an_ignored_file_does_not_commit_it(memory, repo, rules, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    memory.retain("First")
    write_files(home if rules.startswith("~") else repo, {rules.removeprefix("~/"): "draft.md\n"})
    write_files(repo, {"mine/draft.md": "- One draft\n- Another draft\n"})
    memory.retract(memory.recall("one draft")[0].id)
    assert len(memory.list()) == 2 and "draft" not in git(repo, "log", "-p", "--", "*.md")


def test_the_excludes_file_of_the_persons_git_config_counts(memory, repo, home, monkeypatch):
    memory.retain("First")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    write_files(home, {"gitconfig": "[core]\nexcludesFile = ~/ignored\n", "ignored": "*.local.md\n"})
    write_files(repo, {"mine.local.md": "- Ask Zebra first\n"})
    assert len(memory.list()) == 2 and "Zebra" not in git(repo, "log", "-p")


def test_a_submodule_does_not_get_an_ignored_file_committed(memory, repo):
    memory.retain("First")
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    write_files(repo, {".gitignore": "z.md\n", "sub/a.md": "- Lunch is at noon\n", "z.md": "- Ask Zebra\n"})
    assert len(memory.list()) == 3 and "Zebra" not in git(repo, "log", "-p")


@pytest.mark.parametrize("way", ["pin", "retract", "quarantine", "remove by hand", "delete the file"])
def test_a_note_of_an_ignored_file_stays_in_it(memory, repo, way):
    memory.retain("First")
    write_files(repo, {".git/info/exclude": "draft.md\n", "draft.md": "- Ask Zebra first\n"})
    [note] = memory.recall("Zebra")
    if way == "pin":
        assert memory.edit(note.id, pin=True).pinned
    elif way == "quarantine":
        memory.release(memory.quarantine(note.id).id)
    else:
        if way == "retract":
            memory.retract(note.id)
        elif way == "remove by hand":
            write_files(repo, {"draft.md": "# Drafts\n"})
        else:
            (repo / "draft.md").unlink()
        memory.restore(note.id)
    assert (memory.show(note.id).status, memory.show(note.id).file) == ("active", "draft.md")
    assert "Zebra" not in git(repo, "log", "-p") and "draft" not in git(repo, "log", "-p")


def test_a_note_of_an_ignored_file_is_not_moved_to_another_project(memory, repo, project):
    memory.retain("First")
    write_files(repo, {".gitignore": "draft.md\n", "draft.md": "- Ask Zebra first\n"})
    [note] = memory.recall("Zebra")
    with pytest.raises(StilltrueError, match="which git ignores"):
        memory.edit(note.id, workspace=project)
    assert memory.show(note.id).file == "draft.md" and "Zebra" not in git(repo, "log", "-p")


def test_an_ignored_projects_name_is_not_linked(memory, repo):
    memory.retain("First", is_global=True)
    write_files(repo, {".git/info/exclude": "projects/\n"})
    memory.retain("Second")
    assert len(memory.list()) == 2 and "shop" not in git(repo, "log", "-p")


def test_a_note_of_an_unreadable_file_is_not_taken_for_retracted(memory, repo):
    note = memory.retain("First")
    (repo / note.file).write_bytes((repo / note.file).read_bytes() + b"- Caf\xe9\n")
    with pytest.raises(StilltrueError, match="which is not read"):
        memory.restore(note.id)


def test_what_a_note_in_an_ignored_file_cites_is_not_committed(memory, repo):
    front_matter = (repo / memory.retain("First").file).read_text().partition("- First")[0]
    draft = f"{front_matter}- Deploy with `scripts/deploy.sh`\n"
    write_files(repo, {".gitignore": "draft.md\n", "draft.md": draft})
    assert len(memory.list()) == 2 and "deploy.sh" not in git(repo, "log", "-p")


def test_our_own_files_follow_only_the_repos_own_rules(memory, repo, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    write_files(home, {"git/ignore": "notes.md\nMEMORY.md\n"})
    shared = memory.retain("First")
    git(repo, "init", "-q", "--separate-git-dir", str(home / "memory.git"))
    write_files(home, {"memory.git/info/exclude": "global/\n"})
    local = memory.retain("Second", is_global=True)
    committed = git(repo, "ls-tree", "-r", "HEAD")
    assert shared.file in committed and local.file not in committed


def test_the_comments_of_gits_own_exclude_file_cost_a_write_no_git(memory, repo, monkeypatch):
    memory.retain("First")
    write_files(repo, {".git/info/exclude": "# Lines that start with '#' are comments.\r\n\r\n# *~\n"})
    started, start = [], base_git.start
    monkeypatch.setattr(base_git, "start", lambda *args, **more: started.append(args) or start(*args, **more))
    memory.retain("Second")
    assert len(started) == 3


def test_the_first_commit_of_a_plain_folder_leaves_out_what_it_ignores(memory, repo):
    write_files(repo, {".gitignore": "draft.md\n", "draft.md": "- A draft\n", "a.md": "- Lunch is at noon\n"})
    assert len(memory.list()) == 2 and "draft.md" not in git(repo, "ls-tree", "-r", "HEAD")


def test_a_newer_format_is_refused_and_left_alone(memory, repo):
    memory.retain("First")
    write_files(repo, {".stilltrue/format": "2\n"})
    head = git(repo, "rev-parse", "HEAD")
    for use in (memory.list, lambda: memory.retain("Second"), memory.list):
        with pytest.raises(StilltrueError, match="Upgrade"):
            use()
    assert git(repo, "rev-parse", "HEAD") == head


def test_full_files_overflow_into_linked_ones(memory, repo, monkeypatch):
    monkeypatch.setattr(layout, "NOTES_PER_FILE", 2)
    paths = [memory.retain(f"Rule {word}").file for word in "abcde"]
    assert [paths.count(path) for path in dict.fromkeys(paths)] == [2, 2, 1]
    assert f"[[{paths[0][:-3]}]]" in (repo / "MEMORY.md").read_text()
    assert f"[[{paths[-1][:-3]}]]" in (repo / paths[0]).read_text()


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_private_state_is_for_the_owner_alone(memory):
    Memory(agent=True).retain("A proposal")
    private = Path(memory.paths()["private"])
    assert {path.stat().st_mode & 0o077 for path in (private, *private.rglob("*"))} == {0}


def test_a_check_may_be_written_as_code_and_an_impossible_date_is_none(memory, repo):
    bullet = "- Ship it [id: ship; added: 2026-13-45]\n  - verify: `file path=scripts/deploy.sh`\n"
    write_files(repo, {"projects/shop.md": bullet})
    note = memory.show("ship")
    assert (note.verdict, note.added) == ("verified", "")


def test_browsing_by_an_unknown_verdict_is_an_error_and_no_empty_page(memory):
    with pytest.raises(StilltrueError, match="is no verdict"):
        memory.browse(verdict="partly checked")
