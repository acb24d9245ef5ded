"""Real git projects, and the command line, for tests."""

import ctypes
import json
import os
import subprocess
import time

import pytest

from tests import programs

BIN = programs.BIN
IN_WINE = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def wine_lacks(what):
    return pytest.mark.skipif(IN_WINE, reason=f"under Wine there is no {what}")


needs_shell = wine_lacks("bash or PowerShell, through which doctor tries the hooks")


def git(folder, *args):
    options = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"]
    done = subprocess.run(["git", *options, *args], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write_files(folder, files):
    for name, content in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as stream:
            stream.write(content if isinstance(content, bytes) else content.encode())


def commit(folder, message="Change"):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def make_project(folder, files=None, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    write_files(folder, files or {})
    commit(folder, "Start")
    return folder


def run(program, *args, stdin="", env=None, cwd=None):
    """Run one of the installed executables, with text in and out."""
    done = programs.execute(program, args, stdin.encode(), env, cwd)
    done.stdout, done.stderr = (data.decode().replace("\r\n", "\n") for data in (done.stdout, done.stderr))
    return done


def cli(*args, status=0, **options):
    """Run `stilltrue ARGS --json`, check its exit status, and return what it printed."""
    done = run("stilltrue", *args, "--json", **options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def eventually(probe, seconds=60):
    """Wait for a detached worker: the first true value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "the background work never showed"
        time.sleep(0.02)
    return value
