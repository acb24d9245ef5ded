"""The cmd check: a trusted shell command, with no input, and no output kept."""

from __future__ import annotations

import os
import sys

from stilltrue.base import shell
from stilltrue.checks.result import FAILED, PASSED, UNRUNNABLE, Result

_INSIDE = "STILLTRUE_IN_CHECK"
# The hooks run without these, and a check must give one answer in a hook and in a terminal.
_CLEARED = {"PYTHONPATH", "PYTHONHOME"}
# The shell could not start it. A hook's PATH is often not the terminal's, so that undoes no note.
_NOT_STARTED = (9009,) if sys.platform == "win32" else (126, 127)
_SIGNALLED = (128 + 2, 128 + 9, 128 + 15)


def run(command: str, folder: str, timeout: float) -> Result:
    if os.environ.get(_INSIDE):
        return Result("cmd", UNRUNNABLE, f"`{command}` is not run from inside another check")
    env = {name: os.environ[name] for name in os.environ.keys() - _CLEARED}
    try:
        # Output is dropped: it could hold a secret or an instruction, and only the status counts.
        status = shell.run(command, folder, {**env, _INSIDE: "1"}, timeout)
    except OSError as error:
        return Result("cmd", UNRUNNABLE, f"`{command}` could not be started: {error.strerror}")
    if status is None:
        return Result("cmd", UNRUNNABLE, f"`{command}` timed out after {timeout:.3g} s")
    if status in _NOT_STARTED:
        return Result("cmd", UNRUNNABLE, f"`{command}` was not found or could not start (exit {status})")
    if status < 0 or status in _SIGNALLED:
        return Result("cmd", UNRUNNABLE, f"`{command}` was ended by a signal")
    return Result("cmd", FAILED if status else PASSED, f"`{command}` exited {status}")
