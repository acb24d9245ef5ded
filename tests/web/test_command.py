import os
import signal
import socket
import sys

import pytest

from stilltrue import Memory
from tests.sandbox import cli, eventually, run
from tests.web.client import Client
from tests.web.serving import ui


def test_the_address_is_printed_at_once_and_works_with_a_token_of_its_own():
    with ui("--no-browser") as first, ui("--no-browser", "--port", "0") as second:
        for process in (first, second):
            assert process.url.startswith("http://127.0.0.1:")
            assert "Nothing is remembered yet" in Client(process.url).get("/").text
        assert Client(second.url).get("/", token=Client(first.url).token).status == 403


def test_it_refuses_to_start_in_an_agents_shell():
    assert cli("ui", "--no-browser", env={"CLAUDECODE": "1"}, status=1)["error"] == "agent-refused"


def test_a_port_in_use_gets_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("stilltrue", "ui", "--no-browser", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stdout) == (1, "")
    assert "Leave out --port" in done.stderr


def test_it_shows_one_profile(project):
    Memory(profile="personal").retain("Lunch is at noon.")
    Memory().retain("Standup is at ten.")
    with ui("--no-browser", "--profile", "personal") as process:
        text = Client(process.url).get("/notes").text
    assert "Lunch" in text and "Standup" not in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script and SIGINT")
def test_it_opens_a_browser_and_ends_quietly_on_ctrl_c(home, monkeypatch):
    opener, opened = home / "opener", home / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    opener.chmod(0o700)
    monkeypatch.setenv("BROWSER", os.fspath(opener))
    with ui() as process:
        assert eventually(lambda: opened.exists() and opened.read_text().strip()) == process.url
        assert Client(process.url).get("/").status == 200
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert "Traceback" not in errors
