import json
import shlex
import shutil
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import notices
from stilltrue.config.remotes import normalise_remote
from stilltrue.config.workspace import locate
from tests.hooks.payloads import context, fire
from tests.sandbox import cli, commit, git, make_project, write_files


def texts(folder):
    return [note.text for note in Memory(folder).list()]


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/shop.git",
        "https://github.com/acme/shop",
        "https://user:p%40ss@GitHub.com/acme/shop.git/",
        "https://user:pa/ss@github.com/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_agrees(url):
    assert normalise_remote(url) == "github.com/acme/shop"


def test_origin_comes_before_upstream_and_that_before_the_first(home):
    folder = make_project(home / "app")
    for name in ("fork", "upstream", "origin"):
        git(folder, "remote", "add", name, f"https://example.com/{name}/app")
        assert locate(str(folder)).id == f"example.com/{name}/app"


def test_two_projects_of_one_name_do_not_mix(home):
    work, private = (make_project(home / side / "app", remote=f"git@example.com:{side}/app") for side in "ab")
    Memory(work).retain("Only at work")
    assert (texts(work), texts(private)) == (["Only at work"], [])


def test_clones_worktrees_and_subfolders_share_notes_but_not_verdicts(memory, project, home):
    note = memory.retain("Deploy with `scripts/deploy.sh`")
    clone = make_project(home / "clone", remote="https://example.com/acme/shop")
    git(project, "worktree", "add", "-q", str(home / "tree"))
    git(home / "tree", "rm", "-q", "scripts/deploy.sh")
    assert texts(clone) == texts(project / "scripts") == texts(home / "tree") == [note.text]
    assert [Memory(folder).show(note.id).verdict for folder in (project, home / "tree")] == [
        "verified",
        "stale",
    ]


def test_a_checkout_keeps_its_notes_when_it_gains_and_changes_a_remote(home):
    folder = make_project(home / "app")
    Memory(folder).retain("Before any remote")
    git(folder, "remote", "add", "origin", "git@example.com:me/app")
    Memory(folder).retain("Under the first remote")
    git(folder, "remote", "set-url", "origin", "git@example.com:acme/renamed")
    assert len(texts(folder)) == 2
    assert len(texts(make_project(home / "clone", remote="https://example.com/acme/renamed"))) == 2


def test_another_project_cloned_at_the_same_path_gets_nothing(home):
    folder = make_project(home / "app", remote="git@example.com:a/one")
    Memory(folder).retain("Of the first project")
    shutil.move(folder, home / "gone")
    assert texts(make_project(folder, remote="git@example.com:b/two")) == []


def questions(folder):
    return [line for line in notices.read(Memory(folder).paths()["private"]) if "stilltrue adopt" in line]


def answer(folder):
    (question,) = questions(folder)
    cli(*shlex.split(question.partition("run there: stilltrue ")[2]), cwd=folder)


def test_two_repos_in_turn_at_one_path_are_told_apart(home):
    folder = make_project(home / "app", {"one": ""})
    Memory(folder).retain("Of the first")
    shutil.move(folder, home / "first")
    make_project(folder, {"two": ""})
    assert context(fire("claude-code", "prompt", folder, prompt="of the first")) == ""
    Memory(folder).retain("Of the second")
    assert (texts(folder), texts(home / "first")) == (["Of the second"], ["Of the first"])
    assert len(questions(folder)) == 1
    shutil.move(folder, home / "second")
    shutil.move(home / "first", folder)
    assert (texts(folder), texts(home / "second")) == (["Of the first"], ["Of the second"])


def test_a_repo_whose_history_was_started_anew_gets_its_notes_when_the_person_says_so(home):
    folder = make_project(home / "app", {"one": ""})
    Memory(folder).retain("Of the first")
    shutil.move(folder, home / "gone")
    assert texts(make_project(folder, {"two": ""})) == []
    answer(folder)
    assert (texts(folder), questions(folder)) == (["Of the first"], [])


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_a_repo_that_gains_its_first_commit_and_is_cloned_back_keeps_its_notes(home, depth):
    folder = home / "app"
    git(home, "init", "-q", "app")
    Memory(folder).retain("Before any commit")
    commit(folder)
    Memory(folder).retain("After it")
    shutil.move(folder, home / "backup")
    git(home, "clone", "-q", *depth, (home / "backup").as_uri(), "app")
    assert (len(texts(folder)), questions(folder)) == (2, [])


def test_a_copy_that_is_given_another_remote_is_asked_about(memory, project, home):
    memory.retain("Of the shop")
    copy = shutil.copytree(project, home / "copy")
    assert texts(copy) == ["Of the shop"]
    git(copy, "remote", "set-url", "origin", "git@example.com:other/client.git")
    assert texts(copy) == texts(copy) == []
    with pytest.raises(StilltrueError, match="for the person"):
        Memory(copy, agent=True).adopt("example.com/acme/shop")
    answer(copy)
    assert texts(copy) == ["Of the shop"]


def test_the_releases_record_of_a_checkout_still_counts(home):
    folder = make_project(home / "app")
    Memory(folder).retain("Before any remote")
    record = Path(Memory(folder).paths()["private"], "checkouts.json")
    record.write_text(
        json.dumps({main: [stamp, *ids] for main, stamp, ids, *_ in json.loads(record.read_text())})
    )
    git(folder, "remote", "add", "origin", "git@example.com:me/app")
    assert texts(folder) == ["Before any remote"]


def test_a_folder_without_git_is_a_project_with_its_subfolders(home, monkeypatch):
    git(home, "init", "-q")
    write_files(home, {"plain/src/cart.py": ""})
    monkeypatch.chdir(home / "plain")
    Memory().retain("The cart is in `src/cart.py`")
    assert "The cart" in context(
        fire("claude-code", "prompt", home / "plain/src", prompt="where is the cart?")
    )
    Memory(home / "plain/src").retain("From below")
    assert "From below" in texts(home / "plain")
    assert (Memory(home / "plain/src").verify()[0].verdict, texts(home)) == ("verified", [])


def test_plain_folders_side_by_side_share_only_the_notes_of_the_folder_above(home):
    write_files(home, {"clients/a/plan.md": "", "clients/b/plan.md": ""})
    Memory(home / "clients").retain("Invoices go out monthly")
    Memory(home / "clients/a").retain("Falcon launches in May")
    assert texts(home / "clients/b") == ["Invoices go out monthly"]
    assert len(texts(home / "clients/a")) == 2
    git(home / "clients", "init", "-q")
    assert len(texts(home / "clients")) == 2


def test_a_repo_without_a_remote_that_moved_to_another_disk_is_asked_about(home):
    folder = make_project(home / "app")
    Memory(folder).retain("Built with zig")
    shutil.copytree(folder, home / "disk/app")
    folder.rename(home / "trash")
    assert texts(home / "disk/app") == [] and questions(home / "disk/app")


def test_a_repo_whose_new_remote_routes_it_elsewhere_is_told_where_its_notes_are(home):
    config = '[[workspaces]]\nremote = "example.com/me/*"\nprofile = "personal"\n'
    write_files(home, {"stilltrue/config/config.toml": config})
    Memory(home, "personal").retain("Of no project")
    folder = make_project(home / "app")
    Memory(folder).retain("Built with zig")
    git(folder, "remote", "add", "origin", "git@example.com:me/app")
    assert texts(folder) == ["Of no project"]
    assert "--profile corporate export" in "".join(notices.read(Memory(folder).paths()["private"]))


def test_a_folder_of_repos_is_not_the_project_of_a_plain_folder_in_it(home):
    make_project(home / "code/shop")
    (home / "code/client").mkdir()
    Memory(home / "code").retain("Of the folder")
    assert texts(home / "code/client") == []
