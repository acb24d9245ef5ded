"""A repository's commits, folders and files, from one git process that answers each question as it is asked."""

from __future__ import annotations

import math
import os
import re
import threading
import time
import weakref
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.base import git
from stilltrue.checks import content
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import OutOfTime, Unrunnable
from stilltrue.errors import StilltrueError

if TYPE_CHECKING:
    import subprocess

FOLDER, LINK = b"40000", b"120000"  # git's modes


class TreeEntry(NamedTuple):
    """What a commit has at a path. `id` is empty if it has nothing."""

    mode: bytes = b""
    id: str = ""


class Objects:
    """Whatever git cannot answer by the deadline raises Unrunnable."""

    def __init__(self, root: str, deadline: float) -> None:
        self._root = root
        self._deadline = deadline
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._folders: dict[tuple[str, str], dict[str, TreeEntry]] = {}

    def commit(self, revision: str) -> str:
        """Its full id, or nothing if git has no such commit."""
        return self._read(f"{revision}^{{commit}}")[0]

    def entry(self, revision: str, path: str) -> TreeEntry:
        folder, _, name = path.rpartition("/")
        if (revision, folder) not in self._folders:
            above = self.entry(revision, folder) if folder else TreeEntry(FOLDER, f"{revision}^{{tree}}")
            self._folders[revision, folder] = self._tree(above.id) if above.mode == FOLDER else {}
        return self._folders[revision, folder].get(name, TreeEntry())

    def size(self, revision: str, folder: str) -> int:
        """How many files and folders a commit has directly in one."""
        self.entry(revision, f"{folder}/.")
        return len(self._folders[revision, folder])

    @memoized
    def text(self, blob: str) -> str:
        """Empty if the blob is not at hand, or is binary or huge."""
        data = self._read(blob)[1] if blob else b""
        with suppress(Unrunnable):
            return content.as_text(data, blob)
        return ""

    def close(self) -> None:
        """The next question starts another process."""
        if self._process:
            self._stop()
            self._process = None

    @memoized  # by id, so that commits share their folders
    def _tree(self, name: str) -> dict[str, TreeEntry]:
        found, data = self._read(name)
        entries = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(found) // 2), data)
        return {os.fsdecode(file): TreeEntry(mode, raw.hex()) for mode, file, raw in entries}

    def _read(self, name: str) -> tuple[str, bytes]:
        """An object's id and content. Both are empty if there is no such object."""
        if time.monotonic() >= self._deadline:
            raise OutOfTime
        with self._lock:
            try:
                return self._ask(self._process or self._start(), name)
            except (StilltrueError, OSError, EOFError):
                self.close()
        raise (
            OutOfTime()
            if time.monotonic() >= self._deadline
            else Unrunnable("git could not read this checkout")
        )

    def _ask(self, process: subprocess.Popen[bytes], name: str) -> tuple[str, bytes]:
        assert process.stdin and process.stdout
        process.stdin.write(f"{name}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline().decode().split()
        if not header:
            raise EOFError
        if header[-1] in ("missing", "ambiguous"):
            return "", b""
        found, size = header[0], int(header[2])
        if size > content.MAX_BYTES:
            self.close()
            return found, b""
        data = process.stdout.read(size + 1)
        if len(data) <= size:
            raise EOFError
        return found, data[:-1]

    def _start(self) -> subprocess.Popen[bytes]:
        process = self._process = git.start(self._root, "cat-file", "--batch", quiet=True)
        # A read from a pipe cannot be given a timeout, but it ends when the process does.
        timer = threading.Timer(self._deadline - time.monotonic(), git.end, [process])
        timer.daemon = True
        if self._deadline < math.inf:
            timer.start()
        self._stop = weakref.finalize(self, _stop, process, timer)
        return process


def _stop(process: subprocess.Popen[bytes], timer: threading.Timer) -> None:
    """Git ends when its pipes are closed."""
    timer.cancel()
    with suppress(OSError), process:
        pass
