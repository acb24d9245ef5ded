"""A file of a project, edited line by line. Every byte outside the edit stays as it was."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Sequence

from stilltrue.base import decoding, files
from stilltrue.config import agent_files
from stilltrue.errors import StilltrueError

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class ProjectFile:
    """`lines` have no line ends, and are numbered from 1. The file need not exist yet."""

    def __init__(self, path: str, root: str) -> None:
        self.path = path
        self.name = agent_files.relative(path, root)
        if not agent_files.stays_inside(path, root):
            raise StilltrueError("bad-file", f"{path} leads out of the project. Name a file inside {root}.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise StilltrueError("bad-file", f"{path} is not a regular file. Name a markdown file.")
        self._data = files.read(path)
        try:
            text = decoding.decode_for_edit(self._data or b"", "surrogateescape")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise StilltrueError("bad-file", f"{path} is not text. Save it as UTF-8 and try again.")
        found = [pair for pair in _LINE.findall(text) if any(pair)]
        self.lines: list[str] = [line for line, _ in found]
        self._ends = [end for _, end in found]
        self._original = list(self.lines)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def number_of(self, line: str) -> int:
        """0 for an empty line."""
        return self.lines.index(line) + 1 if line else 0

    def insert(self, after: int, lines: Sequence[str]) -> None:
        end = next((end for end in reversed(self._ends[: after or 1]) if end), "\n")
        ends = [end] * len(lines)
        if after and not self._ends[after - 1]:  # A file with no final line end stays so.
            self._ends[after - 1], ends[-1] = end, ""
        self.lines[after:after] = lines
        self._ends[after:after] = ends

    def diff(self) -> str:
        before = "/dev/null" if self._data is None else f"a/{self.name}"
        lines = difflib.unified_diff(self._original, self.lines, before, f"b/{self.name}", lineterm="")
        return decoding.well_formed("".join(f"{line}\n" for line in lines))

    def save(self) -> None:
        if self.lines == self._original:
            return
        if files.read(self.path) != self._data:
            raise StilltrueError("busy", f"{self.path} was edited meanwhile. Try again.")
        text = "".join(line + end for line, end in zip(self.lines, self._ends, strict=True))
        if self._data is None:
            # Made in the usual way, it gets the mode of the project's other files rather than a private one.
            os.makedirs(os.path.dirname(os.path.realpath(self.path)), exist_ok=True)
            with open(self.path, "ab"):
                pass
        elif not os.access(self.path, os.W_OK):
            raise StilltrueError("io", f"{self.path} is read-only. Make it writable and try again.")
        files.write(self.path, decoding.encode_like(text, self._data or b""))
