"""Running a command of the person's: for a limited time, and with an end to all that it starts."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO


def run(
    command: str,
    folder: str,
    env: Mapping[str, str],
    timeout: float,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
) -> int | None:
    """The exit status, or None if time ran out."""
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        _end_tree(process)


def _end_tree(process: subprocess.Popen[bytes]) -> None:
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
