"""Running a command of the person's: for a limited time, and with an end to all that it starts."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO


def run(
    command: str | Sequence[str],
    folder: str,
    env: Mapping[str, str],
    timeout: float,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
    stderr: IO[bytes] | int = subprocess.DEVNULL,
) -> int | None:
    """The exit status, or None if time ran out. A command that is one string goes through the shell."""
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        end_tree(process)


def to_paste(*words: str) -> str:
    """A command for the person to run. Double quotes are what cmd.exe, PowerShell and Git Bash have in common."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)


def end_tree(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        import psutil  # slow to load, and most commands end by themselves

        with suppress(psutil.Error, OSError):
            parent = psutil.Process(process.pid)
            # The parent goes first, or it would go on to its next command when its child ends.
            for member in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error, OSError):
                    member.kill()
        process.kill()  # Its children may not have been listed.
    if sys.platform != "win32":
        # A child whose parent has gone is no longer in the tree, but is still in the group.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
