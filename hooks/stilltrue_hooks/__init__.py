"""The four hook executables. They run at every prompt and tool call, so each import counts."""

import gc
import os
import sys


def session_start() -> None:
    _launch("start")


def prompt() -> None:
    _launch("prompt")


def tool() -> None:
    _launch("tool")


def stop() -> None:
    _launch("stop")


def _launch(hook: str) -> None:
    # The process lives for milliseconds: collecting garbage, or tidying up at exit, is time lost.
    gc.disable()
    try:
        _demote_python_path()
        from stilltrue_hooks import runner

        runner.run(hook)
    finally:
        os._exit(0)


def _demote_python_path() -> None:
    """A project's json.py must not stand in for Python's. Where it can, the command clears the variable."""
    named = os.environ.get("PYTHONPATH")
    if named:
        theirs = {os.path.normcase(os.path.abspath(entry)) for entry in named.split(os.pathsep)}
        sys.path.sort(key=lambda entry: os.path.normcase(os.path.abspath(entry)) in theirs)
