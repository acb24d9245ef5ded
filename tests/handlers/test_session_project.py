import re

import pytest

from stilltrue import Memory
from stilltrue.config import routing, session_starts
from stilltrue.learn import sessions
from tests.hooks.payloads import context, fire, tool_call
from tests.learn.transcripts import Claude
from tests.sandbox import cli, git, make_project, write_files

SHELL = {"CLAUDECODE": "1", "AI_AGENT": "claude-code_agent", "CLAUDE_CODE_SESSION_ID": "one"}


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


@pytest.fixture
def hobby(home):
    """A personal project, beside the corporate `project`."""
    configure(home, '[[workspaces]]\npath = "*/hobby"\nprofile = "personal"\n')
    return make_project(home / "hobby", {"a.py": ""})


def configure(home, text):
    write_files(home, {"stilltrue/config/config.toml": text})


def texts(folder):
    return [note.text for status in ("active", "proposed") for note in Memory(folder).list(status)]


@pytest.mark.parametrize("harness", ["claude-code", "codex"])
def test_a_session_keeps_its_project_and_profile_wherever_it_goes(harness, project, hobby):
    Memory(hobby).retain("The hobby deploys on Sundays.")
    fire(harness, "start", project)
    assert "Sundays" not in context(fire(harness, "start", hobby, source="compact"))
    fire(harness, "prompt", hobby, prompt="Remember that we deploy to prod-7.")
    assert (texts(project), len(texts(hobby))) == (["We deploy to prod-7."], 1)


def test_a_session_that_began_turned_off_stays_off(project, home):
    other = make_project(home / "other")
    configure(home, '[[workspaces]]\npath = "~/shop"\nenabled = false\n')
    fire("claude-code", "start", project)
    Claude(other, "one").types("Remember that we deploy to prod-7.")
    configure(home, "")
    for folder in (project, other):
        assert fire("claude-code", "prompt", folder, prompt="Remember that we deploy to prod-7.") == {}
    assert Memory(other).extract(all_sessions=True) == []
    assert cli("retain", "Prod is prod-7.", env=SHELL, cwd=other, status=1)["error"] == "disabled"


def test_what_is_typed_while_turned_off_is_not_learned_afterwards(project, home):
    fire("claude-code", "start", project)
    configure(home, "enabled = false\n")
    fire("claude-code", "prompt", project, prompt="Remember that we deploy to prod-7.")
    Claude(project, "one").types("Remember that we deploy to prod-7.")
    configure(home, "")
    assert Memory(project).extract(all_sessions=True) == []


def test_a_model_reads_only_the_sessions_that_began_under_it(project, home):
    def has_model(session, **options):
        return session_starts.for_session("claude-code", session, str(home), **options).has_model

    configure(home, 'model = "codex"\n[[workspaces]]\npath = "~/shop"\nmodel = "off"\n')
    fire("claude-code", "start", project, "barred")
    configure(home, "")
    fire("claude-code", "start", project, "before")
    configure(home, 'model_command = "false"')
    fire("claude-code", "start", project, "after")
    assert [has_model(each) for each in ("barred", "before", "after")] == [False, False, True]
    assert [has_model(each, any_model=True) for each in ("barred", "before")] == [False, True]


def test_extract_files_a_session_under_the_profile_that_it_began_in(project, hobby, monkeypatch):
    fire("claude-code", "start", project)
    Claude(hobby, "one").types("Remember that we deploy to prod-7.")
    Claude(project, "unseen").types("Remember that we sign tags.")
    assert Memory(hobby, "personal").extract(all_sessions=True) == []
    Memory(hobby).extract("one")
    assert (texts(project), texts(hobby)) == (["We deploy to prod-7."], [])


def test_the_agents_shell_stays_in_its_sessions_project_and_profile(project, hobby):
    fire("claude-code", "start", project)
    cli("retain", "We deploy to prod-7.", env={**SHELL, "STILLTRUE_PROFILE": "personal"}, cwd=hobby)
    for option in (["--profile", "personal"], ["--workspace", str(hobby)]):
        assert cli("retain", "Prod is prod-7.", *option, env=SHELL, status=1)["error"] == "agent-refused"
    assert (texts(project), texts(hobby)) == (["We deploy to prod-7."], [])


def test_in_a_folder_of_repos_a_files_notes_come_from_its_repo_within_the_profile(home, hobby):
    repos = [make_project(home / "code" / name, {"a.py": ""}) for name in ("api", "web", "hobby")]
    for repo in repos:
        Memory(repo).retain(f"Keep {repo.name} small.", paths=["a.py"])
    fire("claude-code", "start", home / "code")
    read = [
        fire("claude-code", "tool", home / "code", **tool_call("claude-code", "read", repo / "a.py"))
        for repo in repos
    ]
    assert [re.findall(r"Keep (\w+)", context(answer)) for answer in read] == [["api"], ["web"], []]


def test_a_cursor_window_gets_each_folders_notes_by_file_within_the_profile(project, home, hobby):
    repos = [project, make_project(home / "web", {"a.py": ""}), hobby]
    window = {"workspace_roots": list(map(str, repos))}
    for repo in repos[1:]:
        Memory(repo).retain(f"Keep {repo.name} small.", paths=["a.py"])
    fire("cursor", "start", project, **window)
    read = [
        fire("cursor", "tool", project, **window, **tool_call("cursor", "read", repo / "a.py"))
        for repo in repos[1:]
    ]
    assert [re.findall(r"Keep (\w+)", context(answer)) for answer in read] == [["web"], []]


def test_in_a_folder_of_repos_a_lesson_goes_to_the_repo_that_it_is_about(home, hobby):
    api, other = (make_project(home / "code" / name, {"src/a.py": ""}) for name in ("api", "hobby"))
    folder = Memory(home / "code")
    note = folder.retain("Keep `api/src/a.py` small.", paths=["api/src/*.py"])
    assert (note.workspace, note.paths, note.verdict != "stale") == (api.as_posix(), ("src/*.py",), True)
    fire("claude-code", "prompt", home / "code", prompt="Remember that api/src is generated.")
    assert sorted(each.paths for each in Memory(api).list()) == [("src",), ("src/*.py",)]
    read = fire("claude-code", "tool", api, "two", **tool_call("claude-code", "read", api / "src/a.py"))
    assert "is generated" in context(read)
    assert folder.retain("Log no cards in api/src/a.py.").paths == ("src/a.py",)
    folder.retain("Keep it simple.", paths=["hobby/src/a.py"])
    folder.retain("Keep both alike.", paths=["api/src/a.py", "notes.txt"])
    assert (texts(other), texts(home / "code")) == ([], ["Keep it simple.", "Keep both alike."])


def test_a_session_follows_its_project_when_that_is_moved(home):
    app = make_project(home / "app")
    fire("claude-code", "prompt", app, prompt="Remember that we sign tags.")
    fire("claude-code", "prompt", app.rename(home / "new"), prompt="Remember that CI is slow.")
    assert len(texts(home / "new")) == 2


@pytest.mark.parametrize("has_hooks", [True, False])
def test_a_session_that_ran_turned_off_is_not_read_by_its_name_either(project, home, has_hooks):
    configure(home, '[[workspaces]]\npath = "~/shop"\nenabled = false\n')
    session = Claude(project, "one").types("Remember that we deploy to prod-7.")
    if has_hooks:
        fire("claude-code", "start", project)
        configure(home, "")
        assert sessions.of_workspace(routing.resolve(str(project)), None) == []
    other = make_project(home / "other")
    for source in ("one", session.path, "--latest"):
        assert cli("extract", source, cwd=other, status=1)["error"] == "disabled"
    project.rename(home / "moved")
    assert cli("extract", "one", cwd=other, status=1)["error"] == "disabled"
    assert Memory(other).list(all_workspaces=True) == []
