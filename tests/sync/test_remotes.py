"""Naming a remote, reaching it with the person's own git setup, and failing to."""

import base64
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import log, notices, session
from stilltrue.sync.exchange import locked
from tests.machines import Machine, history, make_remote, push_by_hand
from tests.sandbox import cli, eventually, git, run, wine_lacks, write_files

DEPLOY = "We deploy on Tuesdays"
PASSWORD = "open-" + "sesame-42"
posix = pytest.mark.skipif(os.name == "nt", reason="uses shell scripts")


class GitOverHttp(BaseHTTPRequestHandler):
    """Serves the bare repos in the home folder to whoever has the password."""

    def do_GET(self):
        self.server.on_request()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (
            self.headers.get("Authorization")
            != "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        ):
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        env = {
            **os.environ,
            "GIT_PROJECT_ROOT": os.environ["HOME"],
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        answer = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(remote):
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.on_request = lambda: None
        server.place = f"127.0.0.1:{server.server_port}/remote.git"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def script(home, name, body):
    write_files(home, {name: f"#!/bin/sh\n{body}\n"})
    (home / name).chmod(0o755)
    return home / name


def wait_for_workers(memory):
    private = memory.paths()["private"]
    with locked(private, "sync-queue"), locked(private):
        pass


def test_a_named_remote_is_kept_and_a_mistyped_one_does_not_replace_it(home, remote):
    Machine(home, "laptop").retain(DEPLOY)
    assert cli("sync", status=1)["error"] == "no-remote"
    assert cli("sync", "--remote", "remote.git")["pushed"]
    assert cli("sync", "--remote", "typo.git", status=1)["error"] == "remote-unreachable"
    assert cli("sync", cwd=home / "laptop")["remote"] == str(remote)


def test_an_agent_may_sync_but_not_name_a_remote(laptop, home):
    laptop.retain(DEPLOY)
    other, agent = make_remote(home / "other.git"), {"CLAUDECODE": "1"}
    assert cli("sync", "--remote", other, env=agent, status=1)["error"] == "agent-refused"
    assert cli("sync", env=agent)["pushed"]
    assert not git(other, "for-each-ref")


def test_each_profile_pushes_only_to_its_own_remote(laptop, remote, home):
    laptop.retain(DEPLOY)
    personal = Memory(profile="personal")
    personal.retain("Lunch is at noon")
    with pytest.raises(StilltrueError, match="profile corporate"):
        personal.sync(f"file://{remote.as_posix()}")
    personal.sync(str(make_remote(home / "own.git")))
    laptop.sync()
    assert "Lunch" not in history(remote) and DEPLOY not in history(home / "own.git")


def test_offline_nothing_is_lost_and_the_next_sync_catches_up(laptop, remote):
    laptop.retain(DEPLOY)
    away = remote.rename(remote.with_name("away"))
    with pytest.raises(StilltrueError, match="cannot be reached"):
        laptop.sync()
    away.rename(remote)
    assert laptop.sync().pushed


@posix
def test_a_refused_push_gives_the_remotes_reason(laptop, remote):
    script(remote, "hooks/pre-receive", "echo frozen for the audit >&2; exit 1")
    laptop.retain(DEPLOY)
    with pytest.raises(StilltrueError, match="frozen for the audit") as refusal:
        laptop.sync()
    assert (refusal.value.code, laptop.texts()) == ("remote-refused", [DEPLOY])


@posix
def test_the_persons_helper_and_url_rewrite_work_and_nothing_else_of_their_config_runs(home, server, remote):
    helper = script(home, "helper", f"echo username=me; echo password={PASSWORD}")
    alarm = script(home, "hooks/pre-push", f"touch {home}/ran; exit 1")
    push_by_hand(remote, {".gitattributes": "* filter=x merge=x diff=x\n", "a.md": "- Lunch is at noon\n"})
    config = f"""
        [credential]\nhelper = {helper}
        [url "http://{server.place}"]\ninsteadOf = memory:
        [core]\nhooksPath = {alarm.parent}\nfsmonitor = {alarm}\nautocrlf = true\naskPass = {alarm}
        [filter "x"]\nclean = {alarm}\nsmudge = {alarm}\nrequired = true
        [merge "x"]\ndriver = {alarm}
        [gpg]\nprogram = {alarm}
        [push]\ngpgSign = true
        [commit]\ngpgSign = true
    """
    write_files(home, {".gitconfig": "[include]\npath = more\n", "more": config})
    machine = Machine(home, "laptop", "memory:")
    machine.retain(DEPLOY)
    assert machine.sync()[1:3] == (True, True)
    assert not (home / "ran").exists()


@posix
def test_the_persons_ssh_command_is_used(home, remote):
    ssh = script(home, "my-ssh", 'for last; do :; done; exec sh -c "$last"')
    write_files(home, {".gitconfig": f"[core]\nsshCommand = {ssh}\n[ssh]\nvariant = simple\n"})
    machine = Machine(home, "laptop", f"git@memory.invalid:{remote}")
    machine.retain(DEPLOY)
    assert machine.sync().pushed


def test_a_git_config_that_does_not_parse_is_named(laptop, home):
    write_files(home, {".gitconfig": "[broken\n"})
    with pytest.raises(StilltrueError, match=r"line 1 .*\.gitconfig"):
        laptop.sync()


@pytest.mark.parametrize("password", [PASSWORD, "wrong-" + PASSWORD])
@wine_lacks("HTTP in git")
def test_credentials_in_the_url_are_kept_only_in_the_config(home, server, password):
    machine = Machine(home, "laptop")
    machine.retain(DEPLOY)
    done = run("stilltrue", "sync", "--remote", f"http://me:{password}@{server.place}")
    assert done.returncode == (password != PASSWORD)
    machine.sync_as_the_worker()
    assert PASSWORD not in done.stdout + done.stderr + json.dumps(cli("config", "get"))
    holding = {
        path.name
        for path in machine.home.rglob("*")
        if path.is_file() and PASSWORD.encode() in path.read_bytes()
    }
    assert holding == {"config.toml", "routing.json"}


@wine_lacks("HTTP in git")
def test_a_write_does_not_wait_for_the_network(home, server):
    machine = Machine(home, "laptop", f"http://me:{PASSWORD}@{server.place}")
    machine.retain(DEPLOY)
    written = []
    server.on_request = lambda: written.append(machine.retain(f"Service s{len(written)}x has an owner").text)
    machine.sync()
    assert written and machine.texts() == sorted([DEPLOY, *written])


@posix
def test_in_the_background_no_password_is_asked_for_and_the_person_is_told_once(home, server, monkeypatch):
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(script(home, "ask", f"touch {home}/asked")))
    machine = Machine(home, "laptop", f"http://{server.place}")
    private = machine.paths()["private"]
    machine.sync_as_the_worker()
    assert "refused the sync" in notices.take(session.database(private), at_start=True)
    machine.sync_as_the_worker()
    assert notices.take(session.database(private), at_start=True) == ""
    assert not (home / "asked").exists() and os.path.exists(log.path())


def test_a_write_and_a_session_start_each_sync_in_the_background(memory, remote, project):
    memory.set_setting("remote", str(remote))
    memory.retain(DEPLOY)
    eventually(lambda: DEPLOY in history(remote))
    wait_for_workers(memory)
    push_by_hand(remote, {"a.md": "- Lunch is at noon\n"})
    run("stilltrue-session-start", stdin=json.dumps({"session_id": "one", "cwd": str(project)}))
    eventually(lambda: len(memory.list()) == 2)
    wait_for_workers(memory)


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can give a folder away")
def test_a_remote_that_another_user_owns_works_once_the_person_calls_it_safe(laptop, remote, home):
    laptop.retain(DEPLOY)
    os.chown(remote, 12345, 12345)
    with pytest.raises(StilltrueError, match="dubious ownership"):
        laptop.sync()
    write_files(home, {".gitconfig": f"[safe]\ndirectory = {remote}\n"})
    assert laptop.sync().pushed
