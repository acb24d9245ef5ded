"""The cmd check: a trusted shell command, with no input, no output kept, and an end to all that it starts."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from stilltrue.verify.result import FAILED, PASSED, UNRUNNABLE, Result

_INSIDE = "STILLTRUE_IN_CHECK"
# The hooks run without these, and a check must give one answer in a hook and in a terminal.
_CLEARED = {"PYTHONPATH", "PYTHONHOME"}
# The shell could not start it. A hook's PATH is often not the terminal's, so that undoes no note.
_NOT_STARTED = (9009,) if sys.platform == "win32" else (126, 127)
_SIGNALLED = (128 + 2, 128 + 9, 128 + 15)


def run(command: str, folder: str, timeout: float) -> Result:
    if os.environ.get(_INSIDE):
        return Result("cmd", UNRUNNABLE, f"`{command}` is not run from inside another check")
    try:
        # Output is dropped: it could hold a secret or an instruction, and only the status counts.
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env={**{name: os.environ[name] for name in os.environ.keys() - _CLEARED}, _INSIDE: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        return Result("cmd", UNRUNNABLE, f"`{command}` could not be started: {error.strerror}")
    try:
        status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        return Result("cmd", UNRUNNABLE, f"`{command}` timed out after {timeout:.3g} s")
    finally:
        end_tree(process)
    if status in _NOT_STARTED:
        return Result("cmd", UNRUNNABLE, f"`{command}` was not found or could not start (exit {status})")
    if status < 0 or status in _SIGNALLED:
        return Result("cmd", UNRUNNABLE, f"`{command}` was ended by a signal")
    return Result("cmd", FAILED if status else PASSED, f"`{command}` exited {status}")


def end_tree(process: subprocess.Popen[bytes]) -> None:
    running = process.poll() is None
    if sys.platform == "win32":
        if running:
            taskkill = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        # The group holds most of the tree; a child that has left it is found through its parents.
        for target in (-process.pid, *(_descendants(process.pid) if running else ())):
            try:
                os.kill(target, signal.SIGKILL)
            except OSError:
                continue
    process.wait()


def _descendants(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for child, parent in _parents():
        children.setdefault(parent, []).append(child)
    found = [ancestor]
    for pid in found:
        found += children.pop(pid, ())
    return found[1:]


def _parents() -> list[tuple[int, int]]:
    """Each process with its parent."""
    pairs = []
    try:
        if not os.path.exists("/proc/self/stat"):
            table = subprocess.run(["/bin/ps", "-A", "-o", "pid=,ppid="], capture_output=True).stdout
            return [(int(pid), int(parent)) for pid, parent in map(bytes.split, table.splitlines())]
        names = os.listdir("/proc")
    except OSError:
        return []
    for name in filter(str.isdigit, names):
        try:
            with open(f"/proc/{name}/stat", "rb") as stream:
                pairs.append((int(name), int(stream.read().rpartition(b")")[2].split()[1])))
        except (OSError, IndexError):
            continue
    return pairs
