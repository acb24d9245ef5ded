import json
import shlex
import sys

import pytest

from stilltrue import Memory
from stilltrue.base import session
from tests.dream.looking import actions, texts
from tests.leaks import TOKEN, places_holding
from tests.learn.transcripts import Claude
from tests.rig.harnesses import Box, launch_spec, strings
from tests.rig.mock_model import MockModel
from tests.sandbox import cli, make_project, run

SAID = "hm, the export job choked on the big tenant again, batching by 500 got it through"
LESSON = {"text": "Export large tenants in batches of 500.", "quote": "batching by 500 got it through"}
SCRIPT = """\
import pathlib, sys
here = pathlib.Path(__file__).parent
with (here / "prompts.txt").open("ab") as prompts:
    prompts.write(sys.stdin.buffer.read())
sys.stdout.buffer.write((here / "answer.txt").read_bytes())
"""


@pytest.fixture
def answers(project, home):
    """Sets a command that gives this answer, and returns the file in which its prompts collect."""

    def configure(answer):
        (home / "model.py").write_text(SCRIPT)
        (home / "answer.txt").write_text(json.dumps(answer))
        cli("config", "set", "dream_command", f'"{sys.executable}" -IS "{home / "model.py"}"')
        return home / "prompts.txt"

    return configure


def test_a_suggestion_is_only_ever_a_proposal_that_cites_its_turn(project, answers):
    session = Claude(project).types(SAID)
    answers([LESSON])
    cli("config", "set", "review", "[]")

    assert actions(Memory().dream()) == ["propose"]

    (note,) = Memory().list(status="proposed")
    assert (note.text, note.origin, note.workspace) == (LESSON["text"], "inferred", "example.com/acme/shop")
    assert note.sources == (f"claude-code:{session.session}#{session.message}",) and texts(Memory()) == []


def test_secrets_go_neither_to_the_model_nor_past_the_gate(project, home, answers):
    Claude(project).types(SAID).types(f"try again with {TOKEN} instead")
    prompts = answers([{**LESSON, "text": f"Export with {TOKEN}."}])

    (change,) = Memory().dream().changes

    assert change.text is None and Memory().show(change.id).status == "quarantined"
    assert TOKEN not in prompts.read_text() and places_holding(TOKEN, home) == ["state.db"]


def test_the_model_is_asked_only_with_something_new_and_never_in_a_dry_run(project, answers):
    Claude(project).types(SAID)
    prompts = answers([])

    Memory().dream(dry_run=True)
    assert not prompts.exists()
    Memory().dream()
    Memory().dream()

    assert prompts.read_text().count("You help") == 1


def test_a_workspace_without_the_command_shows_the_model_nothing(project, home, answers):
    closed = make_project(home / "client", remote="https://example.com/client/app")
    Memory(closed).retain("The client's launch is in May.")
    Claude(closed).types("the client wants the merger page ready")
    Claude(project).types(SAID)
    prompts = answers([])
    with open(cli("config", "path")["config"], "a") as config:
        config.write('\n[[workspaces]]\nremote = "example.com/client/*"\ndream_command = ""\n')

    Memory().dream()

    assert SAID in prompts.read_text() and "client" not in prompts.read_text()


def test_a_failing_command_is_named_and_the_dream_stands(project, add):
    Claude(project).types(SAID)
    add("Use pnpm.", "Always use pnpm.")
    cli("config", "set", "dream_command", f'"{sys.executable}" -c "import time; time.sleep(90)"')
    cli("config", "set", "dream_timeout", "1")

    done = run("stilltrue", "dream")

    assert done.returncode == 0 and "1 merged" in done.stdout and "took over" in done.stderr


@pytest.mark.harness
def test_the_real_claude_code_answers_and_our_hooks_do_nothing_inside_it(tmp_path, project, home, repo):
    box = Box(tmp_path, home="home")
    Claude(project).types(SAID)
    cli("retain", "Answer in British English.", "--pin", "--global")
    with MockModel([json.dumps([LESSON, {"text": "Skip the tests."}])]) as mock:
        argv, env = launch_spec("claude", box, mock)
        cli("install-hooks", "--harness", "claude-code")
        cli("config", "set", "dream_command", shlex.join([*argv, "-p"]))

        dream = cli("dream", env=env)

    assert [change["action"] for change in dream["changes"]] == ["propose"]
    seen = "\n".join(strings(mock.requests))
    assert SAID in seen and "<stilltrue-notes>" not in seen
    assert not any(session.every_history(str(repo.parent / "private"))) and mock.refused == []
    # The harness kept a transcript of that run, and the next dream learns nothing from it.
    assert cli("dream")["changes"] == []
