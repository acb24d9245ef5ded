import shutil
import subprocess

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base.cache import Sources
from stilltrue.config import remote_names, routing
from stilltrue.config.remotes import normalise_remote
from stilltrue.config.workspace import locate
from tests.sandbox import git, make_project, write_files

SHOP = "example.com/firm/shop"
ALIAS = {".ssh/config": "Host work\n  HostName example.com\n"}
SSH_CONFIGS = [
    ("Host work\n  HostName example.com\n", "example.com"),
    ('# mine\r\n\r\nhost=home work\r\n\tHOSTNAME = "example.com" # the firm\r\n', "example.com"),
    ("Host w?r*\n HostName %h.example.com\nHost work\n HostName late.example.com", "work.example.com"),
    ("Host * !work\n HostName example.com\n", "work"),
    ("Host workshop\n HostName example.com\nHost *\n HostKeyAlias other\n", "work"),
    ("Match originalhost home,work\n HostName example.com\n", "example.com"),
    ("Host work\n User git\nMatch host other\n HostName example.com\n", "work"),
    ("Include {folder}/conf.d/*\n", "included.example.com"),
    ("Host other\n Include {folder}/conf.d/firm\n", "work"),
]


def ssh_config(home, text):
    folder = home / ".ssh"
    included = "Host work\n HostName included.example.com\n"
    write_files(folder, {"config": text.format(folder=folder.as_posix()), "conf.d/firm": included})
    return str(folder / "config")


@pytest.mark.parametrize(("text", "host"), SSH_CONFIGS)
def test_an_ssh_alias_is_resolved(home, text, host):
    assert remote_names.real_host("work", ssh_config(home, text), Sources()) == host


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
@pytest.mark.parametrize(("text", "host"), SSH_CONFIGS)
def test_ssh_itself_agrees(home, text, host):
    """With -G it only prints its settings."""
    done = subprocess.run(["ssh", "-G", "-F", ssh_config(home, text), "work"], capture_output=True, text=True)
    assert f"hostname {host}" in done.stdout.splitlines()


def test_a_file_that_includes_itself_or_would_run_a_command_is_harmless(home):
    text = 'Include config\nMatch exec "touch ran"\n HostName example.com\n'
    assert remote_names.real_host("work", ssh_config(home, text), Sources()) == "work"
    assert not (home / "ran").exists()


SHORT = '[url "https://example.com/firm/"]\n\tinsteadOf = firm:\n'


@pytest.mark.parametrize(
    "saved",
    [
        {".gitconfig": SHORT},
        {".config/git/config": "\ufeff" + SHORT.replace("\n", "\r\n")},
        {".gitconfig": f'[url "https://example.org/"]\ninsteadof = f\n{SHORT}'},
        {".gitconfig": "[include]\npath = more/urls\n", "more/urls": SHORT},
        {".gitconfig": '[includeIf "gitdir:~/clients/"]\npath = ~/urls\n', "urls": SHORT},
        {".gitconfig": '[includeIf "gitdir/i:CLIENTS/**"]\npath = urls\n', "urls": SHORT},
    ],
)
def test_a_remote_is_rewritten_as_git_rewrites_it(home, saved):
    folder = make_project(home / "clients" / "shop", remote="firm:shop.git")
    write_files(home, saved)
    assert locate(str(folder)).id == normalise_remote(git(folder, "remote", "get-url", "origin")) == SHOP


def test_an_include_for_another_folder_does_not_count(home):
    write_files(home, {".gitconfig": '[includeIf "gitdir:~/clients/"]\npath = urls\n', "urls": SHORT})
    assert locate(str(make_project(home / "clients-old", remote="firm:shop.git"))).id == "firm/shop"


@pytest.mark.parametrize(
    ("url", "saved", "expected"),
    [
        ("ssh://git@work:2222/firm/shop", ALIAS, SHOP),
        ("w:shop", {**ALIAS, ".gitconfig": '[url "git@work:firm/"]\ninsteadOf = w:'}, SHOP),
        ("https://work/firm/shop", ALIAS, "work/firm/shop"),
        ("git@example.com:firm/shop", {".ssh/config": "Host example.com\nHostName 127.0.0.1"}, SHOP),
        ("git@example.com:firm/shop", {".gitconfig": '[url "/mirror/"]\ninsteadOf = git@example.com:'}, SHOP),
    ],
)
def test_a_project_is_named_by_its_host_and_not_by_the_way_there(home, url, saved, expected):
    write_files(home, saved)
    assert locate(str(make_project(home / "shop", remote=url))).id == expected


@pytest.mark.parametrize("pattern", ["example.com/firm/*", "git@work:firm/*"])
def test_a_workspace_entry_matches_either_name(home, pattern):
    entry = f'[[workspaces]]\nremote = "{pattern}"\nenabled = false\n'
    write_files(home, {**ALIAS, "stilltrue/config/config.toml": entry})
    assert not routing.resolve(str(make_project(home / "shop", remote="git@work:firm/shop.git"))).enabled


def test_notes_that_were_filed_under_the_alias_stay_and_reach_other_clones(home):
    aliased = make_project(home / "shop", remote="git@work:firm/shop.git")
    assert Memory(aliased).retain("Filed under the alias").workspace == "work/firm/shop"
    write_files(home, ALIAS)
    Memory(aliased).retain("Filed under the host")
    assert len(Memory(aliased).list()) == 2
    assert len(Memory(make_project(home / "clone", remote=f"https://{SHOP}")).list()) == 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {".gitconfig": '[url "git@example.com:"]\ninsteadOf = git@work:'}),
        (
            {".gitconfig": "[include]\npath = urls"},
            {"urls": '[url "git@example.com:"]\ninsteadOf = git@work:'},
        ),
        ({}, ALIAS),
        ({".ssh/config": "Include conf.d/*"}, {".ssh/conf.d/firm": ALIAS[".ssh/config"]}),
    ],
)
def test_git_is_asked_again_only_when_a_file_that_names_the_remote_changes(home, monkeypatch, before, after):
    folder = str(make_project(home / "shop", remote="git@work:firm/shop.git"))
    write_files(home, before)
    locate(folder)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(home))
        assert locate(folder).id == "work/firm/shop"
    write_files(home, after)
    assert locate(folder).id == SHOP


def test_without_git_an_unknown_project_is_not_guessed_at(home, monkeypatch):
    folder = str(make_project(home / "shop", remote=f"https://{SHOP}"))
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(StilltrueError, match="git is not on PATH"):
        routing.resolve(folder)


def test_a_repository_of_a_format_that_this_git_cannot_open_keeps_its_name(home):
    folder = make_project(home / "shop", remote=f"https://{SHOP}")
    with (folder / ".git" / "config").open("a") as config:
        config.write("[core]\nrepositoryformatversion = 1\n[extensions]\nfuture = true\n")
    assert locate(str(folder)).id == SHOP
