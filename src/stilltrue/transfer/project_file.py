"""A file of a project, edited line by line. Every byte outside the edit stays as it was."""

import difflib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from stilltrue.base import decoding, files
from stilltrue.config import agent_files
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError
from stilltrue.transfer import foreign_lines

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

    def obstacle(self) -> str:
        """Why the file, as it was read, may not be changed. Empty if it may."""
        cause = foreign_lines.whole_file(os.path.realpath(self.path), self._original)
        return cause and f"{self.name} {cause}."

    def barred_lines(self) -> set[int]:
        """The numbers of the lines that an edit must keep out of."""
        return {number for block in foreign_lines.blocks(self.lines) for number in block}

    def check(self) -> None:
        """Raise unless the edits can be written."""
        if obstacle := self.obstacle():
            raise StilltrueError("bad-file", obstacle)
        before = "".join(self._original)
        if before != decoding.well_formed(before) and not "".join(set(self.text) - set(before)).isascii():
            detail = f"{self.name} is not UTF-8, and the new text is not ASCII. Save the file as UTF-8 and try again."
            raise StilltrueError("bad-file", detail)
        if files.read(self.path) != self._data:
            raise StilltrueError("busy", f"{self.path} was edited meanwhile. Try again.")
        if self._data is not None and not os.access(self.path, os.W_OK):
            raise StilltrueError("io", f"{self.path} is read-only. Make it writable and try again.")

    def _write(self) -> None:
        text = "".join(line + end for line, end in zip(self.lines, self._ends, strict=True))
        self._replace(decoding.encode_like(text, self._data or b""))

    def _put_back(self) -> None:
        if self._data is None:
            files.remove(self.path)
        else:
            self._replace(self._data)

    def _replace(self, data: bytes) -> None:
        folder = os.path.dirname(os.path.realpath(self.path))
        os.makedirs(folder, exist_ok=True)
        workspace = locate(folder)
        # Staged in git's folder, a write that is killed leaves nothing for `git add` to pick up.
        files.write(self.path, data, new_mode=0o666, stage_in=(workspace and workspace.git_dir) or "")


def save_all(edited: Iterable[ProjectFile], *, dry_run: bool = False) -> None:
    """Write all of the files, or none."""
    changed = [file for file in edited if file.lines != file._original]
    for file in changed:
        file.check()
    with ExitStack() as on_failure:
        for file in () if dry_run else changed:
            file._write()
            on_failure.callback(file._put_back)
        on_failure.pop_all()
