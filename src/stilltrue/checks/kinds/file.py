"""The file check: a file or a folder exists, and a cited line is still where it was."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar, Self

from stilltrue.checks import content, generated, line_numbers
from stilltrue.checks.check import Absence, Check, cited_like
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import Result
from stilltrue.checks.worktree import Worktree


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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

    @classmethod
    def explain(cls, absences: list[Absence], tree: Worktree) -> None:
        """Follows each line through the diff since the commit that had it."""
        by_diff = cache(line_numbers.by_diff)
        for absence in absences:
            check = absence.check
            before = tree.at(check.written or check.seen).text(absence.path)
            if not (isinstance(check, FileCheck) and check.digest and check.holds_in(before)):
                continue
            kept, rewritten = by_diff(before, tree.text(check.path))
            if not line_numbers.is_telling(before.split("\n")[check.line - 1]):
                if abs(shift := line_numbers.shift_near(before, check.line, kept)) > line_numbers.NEAR:
                    absence.is_only_changed = False
                    absence.detail = (
                        f"what was at {check.path}:{check.line} is now near line {check.line + shift}"
                    )
                continue
            # A block that moved past others is not in the diff, but a line that is one of a kind is still found.
            is_unique = line_numbers.by_digest(before, check.digest)
            if check.line in kept or (absence.lines and is_unique):
                check._note_move(absence, kept if check.line in kept else absence.lines)
            else:
                absence.now, absence.is_only_changed = "", check.line in rewritten
                absence.detail = f"what was at {check.path}:{check.line} has been changed or removed"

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
