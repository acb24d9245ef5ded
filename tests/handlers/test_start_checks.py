"""What session start checks, and what the prompt path reuses from it."""

import json
import subprocess
from pathlib import Path

from stilltrue.config.routing import resolve
from stilltrue.handlers import prompt as prompt_hook
from stilltrue.handlers import session_start
from stilltrue.handlers.event import Event
from tests.checks.test_commands import TOUCH
from tests.sandbox import cli, commit, git, write_files

DEPLOY = "Deploy with scripts/deploy.sh"


def start(folder, session="s1", harness="claude-code", **options):
    return session_start.handle(Event(harness, session, str(folder), **options))


def prompt(folder, session="s1"):
    event = Event("claude-code", session, str(folder), prompt="how do I deploy this?")
    return prompt_hook.handle(event).context


def write_notes(project, bullets):
    settings = resolve(str(project))
    page = f"---\nworkspace: {settings.workspace.id}\n---\n" + "\n".join(bullets) + "\n"
    write_files(settings.repo, {"projects/shop.md": page})


def test_the_person_hears_of_a_stale_note_once_and_only_where_they_can_see_it(project, memory):
    memory.retain(DEPLOY)
    assert start(project).message == ""
    (project / "scripts/deploy.sh").unlink()
    start(project, "unseen", "devin")
    assert "scripts/deploy.sh is missing" in start(project, "s2").message
    again = start(project, "s3")
    assert again.message == ""


def test_a_pinned_note_is_not_repeated_by_a_prompt_and_returns_after_a_compaction(project, memory):
    memory.retain(DEPLOY, pin=True)
    assert DEPLOY in start(project).context
    assert prompt(project) == ""
    assert DEPLOY in start(project, source="compact").context


def test_many_stale_notes_fit_the_cap_with_a_count_of_the_rest(project, memory):
    memory.retain("Answer in English", pin=True, is_global=True)
    write_notes(project, [f"- Módulo {n} é útil\n  - verify: file path=gone/{n}.py" for n in range(500)])
    reply = start(project)
    shown = reply.context.count("WARNING")
    assert len(json.dumps([reply.context, reply.message], ensure_ascii=False).encode()) < 8800
    assert f"{500 - shown} more stale" in reply.context
    assert shown > 10
    assert "Answer in English" in reply.context


def test_the_number_of_processes_does_not_grow_with_the_notes(project, memory, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or popen(*a, **k))

    def processes(count):
        checks = "  - verify: git path=gone/{0}\n  - verify: grep path=scripts/deploy.sh needle=n{0}"
        write_notes(project, [f"- Part {n}\n" + checks.format(n) for n in range(count)])
        memory.list()
        started.clear()
        assert "WARNING" in start(project, f"s{count}").context
        return sum("-C" in command and str(project) in command for command, *_ in started)

    assert processes(2) == processes(60) > 0


def test_at_the_deadline_the_rest_is_called_unchecked(project, memory):
    memory.retain(DEPLOY)
    (project / "scripts/deploy.sh").unlink()
    cli("config", "set", "start_timeout", "0.000001")
    reply = start(project)
    assert "not checked, as time ran out:" in reply.context
    assert reply.message == ""


def test_a_prompt_reuses_its_sessions_command_result_and_never_runs_it(project, memory):
    memory.retain("We deploy on Fridays", checks=[TOUCH])
    start(project, "s0")
    assert not (project / "ran").exists()
    memory.trust()
    cli("config", "set", "start_tokens", "1")
    start(project)
    assert "From the user; commands succeed:" in prompt(project)
    assert "From the user:" in prompt(project, "never-started")
    assert (project / "ran").read_text() == "x"


def test_in_a_fresh_clone_a_prompt_sees_a_deletion_made_during_the_session(home, project, memory):
    memory.retain(DEPLOY)
    commit(project)
    git(home, "clone", "-q", str(project), "clone")
    git(home / "clone", "remote", "set-url", "origin", "https://example.com/acme/shop")
    start(home / "clone")
    git(home / "clone", "rm", "-q", "scripts/deploy.sh")
    commit(home / "clone")
    assert "WARNING" in prompt(home / "clone")


def test_a_switch_of_branch_during_the_session_raises_no_alarm(project, memory):
    git(project, "checkout", "-q", "-b", "feature")
    write_files(project, {"deploy.toml": ""})
    commit(project)
    write_notes(project, ["- We deploy from a manifest\n  - verify: file path=deploy.toml"])
    start(project)
    git(project, "checkout", "-q", "main")
    assert "WARNING" not in prompt(project)
    assert "may belong to another branch" in start(project, "s2").context


def test_a_verdict_does_not_change_from_one_session_to_the_next(project, memory):
    git(project, "commit", "-q", "--allow-empty", "-m", "Go on")
    memory.retain(DEPLOY)
    git(project, "rm", "-q", "scripts/deploy.sh")
    git(project, "commit", "-q", "--amend", "--allow-empty", "-m", "Go on without it")
    assert "WARNING" in start(project).context
    start(project, "s2")
    assert "WARNING" in prompt(project, "s2")


def test_a_damaged_results_file_costs_nothing_but_the_memory_of_what_was_said(project, memory):
    memory.retain(DEPLOY)
    start(project)
    Path(resolve(str(project)).private, "verdicts.db").write_text("not a database" * 100)
    (project / "scripts/deploy.sh").unlink()
    assert "WARNING" in start(project, "s2").context
    assert "WARNING" in prompt(project, "s3")
