"""The value check: a file sets a key, a constant or a variable to a given value."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from typing import ClassVar, Self

from stilltrue.checks import file_types, names, source, values
from stilltrue.checks.check import Absence, PlacedCheck
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import Result
from stilltrue.checks.worktree import Worktree

_EXAMINED = 20  # files


class ValueCheck(PlacedCheck):
    """Its subject is the `value` that `path` gives `key`."""

    kind = "value"
    keys: ClassVar = {"key": "key", "is": "value", "path": "path", "in": "place", "under": "section"}
    required = ("key", "is", "path")
    subject_field = "value"

    key: str
    value: str
    section: str = ""  # given only where the file has the key in several

    def look(self, tree: Worktree) -> Result | Absence:
        absence = Absence(self, tree, f"{self.path} no longer sets {self.key}")
        path, found = self.path, self._values(tree.read_own(self.path), self.path)
        if not found and self.place and tree.exists(self.path):
            absence.doubt = self._inherited(tree)
        elif not found:
            path, found = self._look_elsewhere(tree, absence)
        if self._is_among(found):
            return self.passed(f"{self.key} is {self.value} in {path}", path)
        if None in found:
            absence.detail = f"the line that sets {self.key} in {path} has changed"
            absence.doubt = "its value is now computed"
        elif values.may_set(tree.text(path), path, self.key, self.value, is_set=bool(found)):
            absence.doubt = "it still has the name"
        elif found:
            absence.detail, absence.doubt = f"{self.key} is no longer {self.value} in {path}", ""
            now, *others = found
            if now is not None and not others and values.can_show(self.key, now):
                absence.detail, absence.now = f"`{self.key}` is now {now} in {path}, not {self.value}", now
        return absence

    def holds_in(self, text: str) -> bool:
        return self._is_among(self._values(text, self.path))

    def corrected_to(self, now: str) -> Self:
        return replace(self, value=now, seen="")

    @property
    def owner(self) -> str:
        return self.key

    @property
    def keywords(self) -> tuple[str, ...]:
        # A text that names the file may give the key in words of its own.
        return (self.place or self.key, self.value)

    def covers(self, claim: Mention) -> bool:
        if claim.kind == "value":
            return claim.given == self.value and claim.value in ("", self.key)
        return claim.names_symbol(self.key)

    def comes_from(self, claim: Mention) -> bool:
        return claim.kind == "value" and self.covers(claim) and self.fits_place(claim)

    def _is_among(self, found: set[str | None]) -> bool:
        return any(values.is_same(self.key, value, self.value) for value in found)

    def _values(self, text: str, path: str) -> set[str | None]:
        """What a file sets the key to; None stands for a computed value."""
        settings = values.settings(text, path, self.key)
        own = {each.value for each in settings if f".{each.under}".endswith(f".{self.section}")}
        found = own or {each.value for each in settings}
        # The other sections had other values, so one with this value is the same section under a new name.
        return {
            value for value in found if own or not self.section or values.is_same(self.key, value, self.value)
        }

    def _inherited(self, tree: Worktree) -> str:
        """A doubt, if its file names another that gives the key this value, as with `extends` or `import *`."""
        code = source.read(tree.text(self.path), self.path).code
        for path in names.candidates(self.key, tree.files_with)[:_EXAMINED]:
            stem = posixpath.splitext(posixpath.basename(path))[0]
            if has_word(code, stem) and self._is_among(self._values(tree.text(path), path)):
                return f"it may take that from {path}"
        return ""

    def _look_elsewhere(self, tree: Worktree, absence: Absence) -> tuple[str, set[str | None]]:
        """The first other file that sets the key, with its values. Any doubt is noted on `absence`."""
        paths = names.candidates(self.key, tree.files_with)[:_EXAMINED]
        absence.files = list(dict.fromkeys((self.path, *paths)))
        for path in paths:
            if names.is_within(path, self.place) if self.place else not file_types.is_peripheral(path):
                if found := self._values(tree.text(path), path):
                    return path, found
                if names.role_in(tree.text(path), path, self.key) >= source.USED:
                    absence.doubt = f"{path} still has the name"
        return self.path, set()
