"""The file check: a file or a folder exists, and a cited line is still where it was."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Self

from stilltrue.checks import content, generated, line_numbers
from stilltrue.checks.check import Absence, Check, cited_like
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import Result
from stilltrue.checks.worktree import Worktree


class FileCheck(Check):
    """Its subject is `path`, or one line of it."""

    kind = "file"
    keys: ClassVar = {"path": "path", "line": "line", "name": "name", "sum": "digest", "exact": "is_exact"}
    required = ("path",)

    digest: str = ""  # of the line
    is_exact: bool = False  # line 1 means that line; some tools cite a whole file by it
    name: str = ""  # the text gave only this end of the path, so the file may move
    sought: str = ""  # while deriving: the end of the path from which a search found the rest

    def run(self, tree: Worktree) -> Result | Absence:
        found = super().run(tree)
        if isinstance(found, Absence) and found.whole and self.name:
            found.cited_name, found.namesake = self.name, min(tree.ending_in(self.name), default="")
        return found

    def look(self, tree: Worktree) -> Result | Absence:
        if not self.line:
            full = tree.locate(self.path)
            if stat.S_ISDIR(os.stat(full).st_mode) and self.derived and generated.holds_only_litter(full):
                raise FileNotFoundError
            return self.passed(f"{self.path} exists")
        text = tree.read(self.path)
        if self.holds_in(text):
            return self.passed(f"{self.path} exists and has a line {self.line}")
        absence = Absence(self, tree, f"{self.path} has no line {self.line}")
        if content.has_line(text, self.line):
            absence.detail, absence.is_only_changed = f"{self.path}:{self.line} has changed", True
        if number := line_numbers.by_digest(text, self.digest):
            self._note_move(absence, {self.line: number})
        return absence

    def follow_line(self, absence: Absence, tree: Worktree) -> None:
        """Through the diff since the commit that had it."""
        before = tree.at(self.written or self.seen).text(self.path)
        if not (self.digest and self.holds_in(before)):
            return
        kept, rewritten = line_numbers.by_diff(before, tree.text(self.path))
        cited = f"what was at {self.path}:{self.line}"
        if not line_numbers.is_telling(before.split("\n")[self.line - 1]):
            if abs(shift := line_numbers.shift_near(before, self.line, kept)) > line_numbers.NEAR:
                absence.detail, absence.is_only_changed = (
                    f"{cited} is now near line {self.line + shift}",
                    False,
                )
        elif self.line in kept:
            self._note_move(absence, kept)
        # A block that moved past others is not in the diff, but a line that is one of a kind has been found.
        elif not (absence.lines and line_numbers.by_digest(before, self.digest)):
            absence.now, absence.is_only_changed = "", self.line in rewritten
            absence.detail = f"{cited} has been changed or removed"

    def _note_move(self, absence: Absence, lines: Mapping[int, int]) -> None:
        absence.now, absence.lines = str(lines[self.line]), lines
        absence.is_proven, absence.is_only_changed = True, False
        absence.detail = f"what was at {self.path}:{self.line} is now at line {absence.now}"

    @property
    def reads_content(self) -> bool:
        return bool(self.line)

    def holds_in(self, text: str) -> bool:
        if not content.has_line(text, self.line):
            return False
        is_whole_file = self.line <= 1 and not self.is_exact
        return is_whole_file or self.digest in ("", content.line_digest(text, self.line))

    def corrected_to(self, now: str) -> Self:
        return replace(self, line=int(now), is_exact=now == "1", seen="")

    def moved_to(self, path: str) -> Self:
        return replace(super().moved_to(path), name=cited_like(self.name, path))

    @property
    def keywords(self) -> tuple[str, ...]:
        name = posixpath.basename(self.name) or self.file_name
        return (name, str(self.line)) if self.line and self.derived else (name,)

    def comes_from(self, claim: Mention) -> bool:
        if self.line and str(self.line) != claim.line:
            return False
        if claim.kind == "path" and self.name not in ("", posixpath.normpath(claim.value.replace("\\", "/"))):
            return self.path == posixpath.normpath(claim.value)
        return self.covers(claim)
