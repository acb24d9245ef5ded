import shutil

import pytest

from stilltrue import Memory
from stilltrue.config.origin import normalise_remote
from stilltrue.config.workspace import locate
from tests.sandbox import git, make_project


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


def test_a_plain_folder_is_a_workspace_only_when_named(home, monkeypatch):
    git(home, "init", "-q")
    (home / "plain").mkdir()
    monkeypatch.chdir(home / "plain")
    assert Memory().retain("Everywhere").workspace is None
    assert Memory(".").retain("Here").workspace == (home / "plain").as_posix()
    assert texts(home) == ["Everywhere"]
