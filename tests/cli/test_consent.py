import os
import subprocess

import pytest

from tests.sandbox import BIN, cli, run

INSTALL = ("install-hooks", "--harness", "codex", "--harness", "cursor")


def model():
    return cli("config", "get")["model"]


def on_a_terminal(typed):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    with subprocess.Popen([BIN / "stilltrue", *INSTALL], stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while data := os.read(ours, 4096):
                shown += data
        except OSError:
            pass  # How Linux reports that the other end has closed.
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(("typed", "setting"), [("y\n", "harness"), ("\n", "off")])
def test_a_person_is_asked_once_and_told_what_goes_where(typed, setting):
    before_the_question = on_a_terminal(typed).partition("[y/N]")[0]
    for fact in ("What is sent", "To whom", "30 calls a day", "Codex keeps a tool", "Cursor cannot"):
        assert fact in before_the_question
    assert model() == setting
    assert "[y/N]" not in on_a_terminal("")


def test_without_a_terminal_it_stays_off_until_the_flag_answers():
    assert run("stilltrue", *INSTALL, stdin="y\n").returncode == 0 and model() == "off"
    cli(*INSTALL, "--model", "harness", "--dry-run")
    assert model() == "off"
    assert any("To whom" in step for step in cli(*INSTALL, "--model", "Harness")["next"])
    cli(*INSTALL)
    assert model() == "harness"


def test_an_agent_cannot_consent():
    assert (
        cli(*INSTALL, "--model", "harness", env={"CODEX_THREAD_ID": "1"}, status=1)["error"]
        == "agent-refused"
    )
    assert model() == "off"


def test_a_model_that_is_no_harness_is_refused_with_the_way_out():
    assert "model_command" in cli("config", "set", "model", "llama", status=1)["detail"]
