"""The file check: a file or a folder exists, and has a given line."""

from __future__ import annotations

import os
import posixpath
import stat
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from stilltrue.checks import content, generated
from stilltrue.checks.check import Absence, Check, cited_like
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import Result
from stilltrue.checks.worktree import Worktree


@dataclass(frozen=True, kw_only=True)
class FileCheck(Check):
    kind = "file"
    keys: ClassVar = {"path": "path", "line": "line", "name": "name", "sum": "digest"}
    required = ("path",)

    line: int = 0
    digest: str = ""  # of that line
    name: str = ""  # the text gave only this end of the path, so the file may move
    sought: str = ""  # while deriving: the end of the path from which a search found the rest

    def run(self, tree: Worktree) -> Result | Absence:
        found = super().run(tree)
        if isinstance(found, Absence) and found.whole and self.name:
            found.cited_name, found.namesake = self.name, tree.find(self.name)
        return found

    def look(self, tree: Worktree) -> Result | Absence:
        if not self.line:
            full = tree.locate(self.path)
            if stat.S_ISDIR(os.stat(full).st_mode) and self.derived and generated.holds_only_litter(full):
                raise FileNotFoundError
            return self.passed(f"{self.path} exists")
        text = tree.text(self.path)
        if not self.holds_in(text):
            return Absence(self, tree, f"{self.path} has no line {self.line}")
        changed = self.digest not in ("", content.line_digest(text, self.line))
        return self.passed(f"{self.path} exists and has a line {self.line}", changed=changed)

    @property
    def reads_content(self) -> bool:
        return bool(self.line)

    def holds_in(self, text: str) -> bool:
        return content.has_line(text, self.line)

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
