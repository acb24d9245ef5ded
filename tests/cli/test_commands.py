"""The command line's contract, through the real executable."""

import os

import pytest

from stilltrue.cli.commands import COMMANDS
from tests.leaks import TOKEN
from tests.sandbox import cli, run


def test_a_note_has_the_documented_json(project):
    note = cli("retain", "Deploy with `scripts/deploy.sh`", "--tags", "deploy, ops")
    shown = cli("show", note["id"])
    assert shown == {
        "id": note["id"],
        "text": "Deploy with `scripts/deploy.sh`",
        "status": "active",
        "origin": "user",
        "tags": ["deploy", "ops"],
        "workspace": "example.com/acme/shop",
        "pinned": False,
        "added": note["added"],
        "sources": [],
        "revision": note["revision"],
        "supersedes": None,
        "conflicts_with": [],
        "reasons": [],
        "paths": [],
        "when": [],
        "unchecked": [],
        "verdict": "verified",
        "checks": [{"kind": "file", "result": "passed", "detail": "scripts/deploy.sh exists"}],
    }


def test_a_quarantined_write_succeeds_without_printing_its_text():
    done = run("stilltrue", "retain", f"The key is {TOKEN}")
    assert (done.returncode, TOKEN in done.stdout + done.stderr) == (0, False)
    [note] = cli("quarantine")
    assert (note["text"], note["reasons"]) == (None, cli("screen", TOKEN)["reasons"])


def test_an_agents_shell_says_so_and_what_to_do(project):
    shell = {"CLAUDECODE": "1"}
    said = run("stilltrue", "retain", "A lesson", env=shell).stdout
    [note] = cli("list", "--status", "proposed")
    assert "agent's shell" in said
    assert f"stilltrue approve {note['id']}" in said
    assert cli("approve", note["id"], env=shell, status=1)["error"] == "agent-refused"


@pytest.mark.parametrize(
    ("args", "status", "code"),
    [
        (["show", "nothing"], 1, "not-found"),
        (["list", "--workspace", "missing"], 1, "bad-workspace"),
        (["retain"], 2, "usage"),
        (["retain", "x", "--global", "--workspace", "."], 2, "usage"),
        (["frobnicate"], 2, "usage"),
    ],
)
def test_a_failure_is_one_line_or_one_object(args, status, code):
    done = run("stilltrue", *args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert cli(*args, status=status)["error"] == code


def test_note_text_cannot_act_on_the_terminal(memory):
    note = memory.retain("Clear \x1b[2J and [bold]keep[/bold] café")
    note = memory.release(note.id) if note.status == "quarantined" else note
    for args in (["list"], ["show", note.id], ["history", note.id]):
        assert r"Clear \x1b[2J and [bold]keep[/bold] café" in run("stilltrue", *args).stdout
    limited = run("stilltrue", "show", note.id, env={"PYTHONIOENCODING": "ascii"})
    assert "verdict    unverifiable" in limited.stdout


def test_history_says_that_a_note_was_removed_and_how_to_restore_it(memory):
    note = memory.retain("Indent with tabs")
    assert "restore" not in run("stilltrue", "history", note.id).stdout
    os.remove(os.path.join(memory.paths()["repo"], note.file))
    said = run("stilltrue", "history", note.id).stdout
    assert f"no longer in use (removed). To bring it back: stilltrue restore {note.id}" in said


def test_help_shows_every_command_with_an_example():
    shown = run("stilltrue", "--help").stdout
    assert [name for name in COMMANDS if f"$ stilltrue {name}" not in shown] == []
    assert run("stilltrue", "--version").stdout.startswith("stilltrue 0.")


def test_the_shell_completes_commands():
    asked = {"_STILLTRUE_COMPLETE": "bash_complete", "COMP_WORDS": "stilltrue ret", "COMP_CWORD": "1"}
    assert run("stilltrue", env=asked).stdout.split() == ["plain,retain", "plain,retract"]


def test_a_text_may_start_with_a_dash():
    note = cli("retain", "--force is banned on main", "--tags=a b", "--source-session", "- x")
    assert (note["text"], note["tags"], note["sources"]) == (
        "--force is banned on main",
        ["a b"],
        ["session:- x"],
    )
    assert cli("supersede", note["id"], "-f is banned")["text"] == "-f is banned"
    assert [found["id"] for found in cli("recall", "-f banned")] == [note["id"]]
    assert cli("screen", f"- {TOKEN}")["reasons"] == ["secret:github-token"]
    assert cli("retain", "--frobnicate", status=2)["error"] == "usage"
