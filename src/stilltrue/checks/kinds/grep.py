"""The grep check: a file holds a literal, whatever its spacing."""

from __future__ import annotations

import re
from typing import ClassVar

from stilltrue.checks import content
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree


class GrepCheck(Check):
    kind = "grep"
    keys: ClassVar = {"path": "path", "needle": "needle"}
    required = ("path", "needle")
    subject_field = "needle"

    needle: str

    def look(self, tree: Worktree) -> Result | Absence:
        text = tree.read(self.path)
        if self.holds_in(text):
            return self.passed(f'{self.path} contains "{self.needle}"')
        if not self.needle.isascii() and "\N{REPLACEMENT CHARACTER}" in text:
            raise Unrunnable(f'{self.path} is not UTF-8, so it may hold "{self.needle}" in another encoding')
        return Absence(self, tree, f'{self.path} does not contain "{self.needle}"')

    def holds_in(self, text: str) -> bool:
        return content.has_needle(text, self.needle)

    @property
    def keywords(self) -> tuple[str, ...]:
        words = re.findall(r"\w+(?:\.\d+)*", self.needle)
        return (self.needle,) if self.derived else (self.file_name, *words)

    def covers(self, claim: Mention) -> bool:
        return has_word(self.needle, claim.given or claim.value) or super().covers(claim)
