"""verify, check, survey and trust, as a person runs them."""

import os
import shlex
import sys

from stilltrue import Memory
from tests.sandbox import cli, commit, git, make_project, run, write_files

TOUCH = "cmd run=" + shlex.quote(f"\"{sys.executable}\" -c \"open('ran', 'a').write('x')\"")


def test_verify_exits_1_on_stale_lists_it_first_and_changes_no_note(project, memory):
    memory.retain("Prefer small commits")
    note = memory.retain("Deploy with scripts/deploy.sh")
    assert [each["verdict"] for each in cli("verify")] == ["unverifiable", "verified"]
    (project / "scripts/deploy.sh").unlink()
    first = cli("verify", status=1)[0]
    assert (first["id"], first["revision"]) == (note.id, note.revision)
    assert first["checks"] == [{"kind": "file", "result": "failed", "detail": "scripts/deploy.sh is missing"}]
    assert "scripts/deploy.sh is missing" in run("stilltrue", "verify").stdout
    assert len(memory.history(note.id)) == 1


def test_verify_with_an_id_audits_the_sources(project, memory):
    note = memory.retain("Prefer small commits", source_session="s1", source_rowid=4)
    assert cli("verify", note.id[:5])[0]["provenance"] == [
        {"source": note.sources[0], "result": "unavailable"}
    ]


def test_another_workspaces_note_is_checked_in_its_own_checkout(home, project, memory):
    note = memory.retain("Deploy with scripts/deploy.sh")
    elsewhere = Memory(make_project(home / "blog"))
    assert elsewhere.verify() == []
    assert [each.verdict for each in elsewhere.verify(all_workspaces=True)] == ["verified"]
    os.chdir(home)  # Windows does not move the working directory.
    project.rename(home / "moved-away")
    assert elsewhere.verify(note.id)[0].verdict == "unverifiable"


def test_fix_writes_a_new_version_with_the_new_path(project, memory):
    note = memory.retain(
        "Deploy with `./scripts/deploy.sh:1` (deploy.sh), from the `scripts` folder.",
        checks=["grep path=scripts/deploy.sh needle=echo"],
    )
    git(project, "mv", "scripts", "ops")
    git(project, "mv", "ops/deploy.sh", "ops/ship.sh")
    commit(project)
    assert "verify --fix" in run("stilltrue", "verify").stdout
    assert memory.fix(confirm=lambda old, new: False) == []
    [fixed] = cli("verify", "--fix")
    assert fixed["text"] == "Deploy with `./ops/ship.sh:1` (ship.sh), from the `ops` folder."
    assert (fixed["id"], fixed["verdict"]) == (note.id, "verified")
    assert [version.note.text for version in memory.history(note.id)] == [note.text, fixed["text"]]


def test_fix_does_not_hide_a_failure_that_no_rename_explains(project, memory):
    write_files(project, {"docs/deploy.md": "how"})
    commit(project)
    memory.retain("Read docs/deploy.md, then run scripts/deploy.sh")
    git(project, "mv", "scripts", "ops")
    git(project, "rm", "-q", "docs/deploy.md")
    commit(project)
    [fixed] = memory.fix()
    assert (fixed.text, fixed.verdict) == ("Read docs/deploy.md, then run ops/deploy.sh", "stale")


def test_an_agents_fix_waits_for_the_person(project, memory):
    note = memory.retain("Deploy with scripts/deploy.sh")
    git(project, "mv", "scripts", "ops")
    commit(project)
    [offer] = Memory(agent=True).fix()
    assert (offer.status, offer.supersedes) == ("proposed", note.id)
    assert memory.show(note.id).text == note.text


def test_check_gives_the_plan_and_runs_nothing(project, memory):
    note = memory.retain("Deploy with scripts/deploy.sh", checks=[TOUCH])
    assert "stilltrue trust" in cli("check", note.id)[0]["obstacle"]
    memory.trust()
    plan = cli("check", note.id)
    assert [(step["spec"], step["derived"], step["obstacle"]) for step in plan] == [
        (TOUCH, False, ""),
        ("file path=scripts/deploy.sh", True, ""),
    ]
    assert not (project / "ran").exists()


def test_survey_counts_notes_checks_and_verdict_of(project, memory):
    memory.retain("Prefer small commits")
    memory.retain("Deploy with scripts/deploy.sh", checks=[TOUCH])
    memory.retain("The schema is tracked", checks=["git path=schema.sql"])
    assert cli("survey") == {
        "notes": 3,
        "without_checks": 1,
        "checks": {"file": 1, "grep": 0, "git": 1, "cmd": 1, "codegraph": 0},
        "untrusted": 1,
        "verdicts": {"verified": 1, "stale": 1, "unverifiable": 1},
    }


def test_trust_shows_the_command_and_needs_a_yes_from_the_person(project, memory):
    note = memory.retain("The tool works", checks=[TOUCH])
    declined = run("stilltrue", "trust", stdin="n\n")
    assert TOUCH in declined.stdout
    assert cli("trust", status=1)["error"] == "unconfirmed"
    assert "error" in cli("trust", "--yes", status=1, env={"CLAUDECODE": "1"})
    assert memory.show(note.id).verdict == "unverifiable"
    assert not (project / "ran").exists()
    assert run("stilltrue", "trust", note.id, stdin="y\n").returncode == 0
    assert memory.show(note.id).verdict == "verified"


def test_trust_covers_one_check_of_one_note_in_one_workspace(home, project, memory):
    note = memory.retain("The tool works", checks=[TOUCH], is_global=True)
    assert len(memory.trust()) == 1
    assert memory.show(note.id).verdict == "verified"
    assert Memory(make_project(home / "blog")).show(note.id).verdict == "unverifiable"
    assert memory.retain("Anything at all", checks=[TOUCH]).verdict == "unverifiable"
    assert memory.edit(note.id, drop_checks=[1], checks=[TOUCH + "' '-B"]).verdict == "unverifiable"
