"""Running the installed executables. Starting Python is most of their cost, so tests call their entry points."""

import gc
import io
import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import chdir, contextmanager
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pytest

from stilltrue import StilltrueError, worker
from stilltrue.base import background
from stilltrue.learn import watcher
from stilltrue.store import locks

BIN = Path(sysconfig.get_path("scripts"))
# Python reads these as it starts.
_STARTUP_VARIABLES = ("PYTHON", "LC_", "LANG", "TZ")

always_start_processes = False  # Set by the `real_processes` fixture.


def execute(program, args=(), stdin=b"", env=None, cwd=None, through=()):
    """Give an executable's status and its output as bytes. `through` is a command that is to start it."""
    argv = [*through, str(BIN / program), *map(str, args)]
    variables = {**os.environ, **(env or {})}
    needs_process = (
        always_start_processes
        or through
        or threading.current_thread() is not threading.main_thread()
        or any(name.startswith(_STARTUP_VARIABLES) for name in env or ())
    )
    if needs_process:
        return subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd, env=variables, timeout=120)
    with _environment(variables), chdir(cwd or os.curdir), _workers_afterwards(), _interruptible():
        return _call(_entry_point(program), argv, stdin)


@cache
def _entry_point(program):
    return distribution("stilltrue").entry_points[program].load()


def _call(main, argv, stdin):
    out, err = io.BytesIO(), io.BytesIO()
    streams = {
        "stdin": io.TextIOWrapper(io.BytesIO(stdin), "utf-8", "surrogateescape", newline="\n"),
        "stdout": io.TextIOWrapper(out, "utf-8", write_through=True),
        "stderr": io.TextIOWrapper(err, "utf-8", "backslashreplace", write_through=True),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"argv": argv, **streams}.items():
            patch.setattr(sys, name, value)
        # What suits a process that is about to end would end this one, or fill its memory.
        patch.setattr(os, "_exit", sys.exit)
        for name in ("disable", "freeze", "set_threshold"):
            patch.setattr(gc, name, lambda *_: None)
        # A hook takes its CPU time for its age.
        cpu_time, spent = time.process_time, time.process_time()
        patch.setattr(time, "process_time", lambda: cpu_time() - spent)
        try:
            status = main()
        except SystemExit as ended:
            status = ended.code
    return subprocess.CompletedProcess(argv, status or 0, out.getvalue(), err.getvalue())


@contextmanager
def _interruptible():
    """A command takes Ctrl-C for its own and exits 1. That would fail one test at random, and not stop the run."""
    received = []

    def interrupt(*_):
        received.append(True)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if received:
        raise KeyboardInterrupt


@contextmanager
def _environment(variables):
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def _workers_afterwards():
    """Do the background jobs that a program asks for once it has ended, so that no test waits or races."""
    asked, spawn = [], background.spawn
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(background, "spawn", lambda settings, *jobs: asked.append((settings, jobs)))
        yield
        # The test stands still until the worker ends, so no transcript can grow in a pause.
        patch.setattr(watcher, "_PAUSES", [0] * len(watcher._PAUSES))
        while asked:
            settings, jobs = asked.pop(0)
            if _is_locked(settings):
                spawn(settings, *jobs)  # The worker would wait for the test, and the test for it.
            elif os.path.isdir(settings.folder or os.curdir):
                worker.main(settings.profile, settings.folder or "", *jobs)


def _is_locked(settings):
    if not os.path.isdir(settings.private):
        return False
    try:
        with locks.acquire(settings.private, locks.WRITE, 0):
            return False
    except (OSError, StilltrueError):
        return True
