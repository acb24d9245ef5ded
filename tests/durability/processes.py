"""Real processes, forked from this warm one so that hundreds of them stay quick."""

import os
import signal
import sys
import threading
import traceback

import pytest

from tests.sandbox import git

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
_STEPS = {"open", "os.rename", "os.remove", "os.mkdir", "subprocess.Popen", "sqlite3.connect"}


class Child:
    """Runs `work(tell)` in a process group of its own. What it tells has been acknowledged."""

    def __init__(self, work):
        self._reader, writer = os.pipe()
        self.pid = os.fork()
        if self.pid:
            os.close(writer)
            return
        status = 1
        try:
            os.setsid()
            work(lambda line: os.write(writer, f"{line}\n".encode()))
            status = 0
        except BaseException:
            traceback.print_exc()
            sys.stderr.flush()
        finally:
            os._exit(status)

    def wait(self):
        """The lines that it told. Afterwards `killed` says how it ended."""
        with open(self._reader) as stream:
            lines = stream.read().splitlines()
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.killed = status == -signal.SIGKILL
        assert self.killed or status == 0
        return lines


def on_each_step(action):
    """Call `action(number)` before each step that touches a file or starts a program. For a child only."""
    steps = iter(range(sys.maxsize))
    sys.addaudithook(lambda event, _: action(next(steps)) if event in _STEPS else None)


def die():
    """`kill -9` for a child, and the git that it is running."""
    os.killpg(os.getpid(), signal.SIGKILL)


def die_at(step, delay):
    """The delay lets the blow land inside git or SQLite, and not only between two steps."""
    on_each_step(lambda number: number == step and threading.Timer(delay, die).start())


def assert_sound(repo):
    assert [path.name for path in (repo / ".git").rglob("*.lock")] == []
    assert git(repo, "status", "--porcelain") == ""
