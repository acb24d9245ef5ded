from pathlib import Path

import platformdirs
import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import cache
from tests.hooks.payloads import fire
from tests.sandbox import cli, git


def configure(text, encoding="utf-8"):
    path = Path(Memory().paths()["config"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def test_the_hooks_find_the_cache_folder_that_platformdirs_gives(monkeypatch):
    monkeypatch.delenv("STILLTRUE_HOME")
    assert cache.folder() == platformdirs.user_cache_dir("stilltrue", appauthor=False)


def test_profiles_share_nothing(memory):
    memory.retain("A work secret of sorts", is_global=True)
    personal = Memory(profile="personal")
    assert personal.list() == []
    assert [name for name, path in memory.paths().items() if personal.paths()[name] == path] == ["config"]
    assert (memory.get_setting("review"), personal.get_setting("review")) == (
        ["inferred", "agent"],
        ["inferred"],
    )


def test_the_flag_beats_the_variable_which_beats_the_workspace_and_the_default(project, home, monkeypatch):
    configure('profile = "a"\n[[workspaces]]\nremote = "https://example.com/acme/*"\nprofile = "b"\n')
    assert [Memory(folder).get_setting("profile") for folder in (home, project)] == ["a", "b"]
    monkeypatch.setenv("STILLTRUE_PROFILE", "c")
    assert cli("config", "get", "profile") == "c"
    assert (
        cli("--profile", "d", "config", "get", "profile")
        == cli("config", "get", "profile", "--profile", "d")
        == "d"
    )


def test_a_path_entry_follows_worktrees(project, home):
    configure('[[workspaces]]\npath = "~/sh*"\nenabled = false\n')
    git(project, "worktree", "add", "-q", str(home / "tree"))
    (home / "plain").mkdir()
    assert [Memory(home / name).get_setting("enabled") for name in ("tree", "plain")] == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_reads_the_same_however_it_was_saved(encoding):
    configure('\r\nProfile = "Personal"\r\n[Profiles.PERSONAL]\r\nReview = ["Agent"]\r\n', encoding)
    assert Memory().get_setting("review") == ["agent"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("profile = \n", "line 1"),
        ('enabled = "no"', "`enabled` must be true or false"),
        ('profile = "../x"', "no profile name"),
        ('[[workspace]]\npath = "~/x"\nprofile = "a"', "`workspace` means nothing"),
        ('[[workspaces]]\npath = "~/x"\nprofiles = "a"', "`workspaces.profiles` means nothing"),
        ('[profiles.a]\nprofile = "a"', "`profiles.a.profile` means nothing"),
        ("enable = false", "`enable` means nothing"),
        ('default_profile = "a"', "`default_profile` means nothing"),
        ("[[workspaces]]\nenabled = false", "needs a `remote` or a `path`"),
        ('[profiles.a]\nrepo = "x"\n[profiles.b]\nrepo = "x"', "same `repo`"),
    ],
)
def test_an_unreadable_config_fails_closed_with_its_cause(text, cause):
    configure(text)
    failure = cli("list", status=1)
    assert failure["error"] == "bad-config"
    assert cause in failure["detail"]


@pytest.mark.parametrize(
    ("pattern", "meant"),
    [
        ("example.com/acme", "example.com/acme/*"),
        ("acme/*", "example.com/acme/*"),
        ("acme/shop", "example.com/acme/shop"),
    ],
)
def test_a_remote_that_nearly_matches_fails_closed_in_that_project(project, home, pattern, meant):
    configure(f'profile = "personal"\n[[workspaces]]\nremote = "{pattern}"\nprofile = "corporate"\n')
    for hook in ("start", "prompt"):
        answer = fire("claude-code", hook, project, prompt="Remember that we deploy to prod-7.")
        assert f'Write "{meant}"' in answer["systemMessage"]
    assert Memory(home).list(all_workspaces=True) == []


WRITTEN = """\
# mine
max-tokens = 500  # for all

[[workspaces]]  # clients
path = "/x"
enabled = false

[Profiles.Personal]
# short on purpose
Max-Tokens = 300  # was 800
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_setting_a_value_keeps_the_comments_the_spelling_and_the_line_ends(line_end):
    path = configure("")
    path.write_bytes(WRITTEN.replace("\n", line_end).encode())
    Memory().set_setting("profiles.personal.max_tokens", "200")
    assert path.read_bytes().decode() == WRITTEN.replace("300", "200").replace("\n", line_end)


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        "\ufeff# only a comment",
        "profiles.personal.max_tokens = 300 # dotted\n",
        "profiles = { personal = { max_tokens = 300 } } # inline\n",
        "[profiles.a] # apart\n[[workspaces]]\npath = '/x'\n[profiles.personal]\n",
    ],
)
def test_new_settings_go_into_a_file_of_any_style(text):
    path = configure("")
    path.write_bytes(text.encode())
    Memory().set_setting("profiles.personal.review", "agent, inferred")
    Memory().set_setting("profiles.day-job.max_tokens", "100")
    Memory().set_setting("profile", "personal")
    assert Memory().get_setting("review") == ["agent", "inferred"]
    assert Memory().get_setting("profiles.day-job.max_tokens") == 100
    assert all(line.partition("#")[2] in path.read_text() for line in text.splitlines())


@pytest.mark.parametrize(("key", "value"), [("enabled", "maybe"), ("review", "robots"), ("colour", "red")])
def test_a_bad_setting_changes_nothing(key, value):
    with pytest.raises(StilltrueError) as failure:
        Memory().set_setting(key, value)
    assert failure.value.code == "bad-setting"
    assert not Path(Memory().paths()["config"]).exists()
