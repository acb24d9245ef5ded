"""The cmd check: a trusted shell command, with no input, and no output kept."""

from __future__ import annotations

import os
import re
import shutil
import sys
import time
from typing import ClassVar

from stilltrue.base import shell
from stilltrue.checks.check import Check
from stilltrue.checks.memo import memoized
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import FAILED, PASSED, UNRUNNABLE, OutOfTime, Result
from stilltrue.checks.worktree import Worktree

_INSIDE = "STILLTRUE_IN_CHECK"
# The hooks run without these, and a check must give one answer in a hook and in a terminal.
_CLEARED = {"PYTHONPATH", "PYTHONHOME"}
# The shell could not start it. A hook's PATH is often not the terminal's, so that makes no note stale.
_NOT_STARTED = (9009,) if sys.platform == "win32" else (126, 127)
# What cmd.exe does by itself, and a check may open with.
_BUILT_IN = {"call", "cd", "dir", "echo", "exit", "for", "if", "pushd", "set", "type"}
_SIGNALLED = (128 + 2, 128 + 9, 128 + 15)


class CmdCheck(Check):
    kind = "cmd"
    keys: ClassVar = {"run": "command"}
    required = ("run",)
    needs_trust = True

    command: str

    def look(self, tree: Worktree) -> Result:
        return _run(tree, self.command)

    @property
    def keywords(self) -> tuple[str, ...]:
        return (self.command,)

    def covers(self, claim: Mention) -> bool:
        return has_word(self.command, claim.given or claim.value)


@memoized
def _run(tree: Worktree, command: str) -> Result:
    folder, timeout = tree.root, min(tree.command_seconds, tree.deadline - time.monotonic())
    if os.environ.get(_INSIDE):
        return Result("cmd", UNRUNNABLE, f"`{command}` is not run from inside another check")
    env = {name: os.environ[name] for name in os.environ.keys() - _CLEARED}
    try:
        # Output is dropped: it could hold a secret or an instruction, and only the status counts.
        status = shell.run(command, folder, {**env, _INSIDE: "1"}, timeout)
    except OSError as error:
        return Result("cmd", UNRUNNABLE, f"`{command}` could not be started: {error.strerror}")
    if status is None and timeout < tree.command_seconds:
        raise OutOfTime
    if status is None:
        return Result("cmd", UNRUNNABLE, f"`{command}` timed out after {timeout:.3g} s")
    if status in _NOT_STARTED or (status == 1 and sys.platform == "win32" and _is_missing(command, folder)):
        return Result("cmd", UNRUNNABLE, f"`{command}` was not found or could not start (exit {status})")
    if status < 0 or status in _SIGNALLED:
        return Result("cmd", UNRUNNABLE, f"`{command}` was ended by a signal")
    return Result("cmd", FAILED if status else PASSED, f"`{command}` exited {status}")


def _is_missing(command: str, folder: str) -> bool:
    """Windows' cmd.exe ends with 1 for a program that it cannot find, as for one that fails."""
    first = re.match(r'[\s(@]*(?:"([^"]*)"|([^\s&|<>]*))', command)
    program = os.path.expandvars(first[1] or first[2] or "") if first else ""
    # Before Python 3.12, `which` tries the usual endings only on a bare name.
    inside, name = os.path.split(program)
    places = [os.path.join(folder, inside), *([] if inside else os.get_exec_path())]
    return program.lower() not in _BUILT_IN and not shutil.which(name, os.F_OK, os.pathsep.join(places))
