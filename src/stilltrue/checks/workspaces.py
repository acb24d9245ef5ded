"""Checks for notes of any workspace: each against the checkout in use, or else one known on this machine."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stilltrue.checks import coverage
from stilltrue.checks.checker import Checker, checker_for
from stilltrue.checks.result import PARTLY_CHECKED, Result, label, verdict
from stilltrue.checks.spec import compile_check
from stilltrue.config import routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.checks.checker import Subject


def with_results(note: Note, results: Sequence[Result]) -> Note:
    """A note with what its checks found, and what they leave unchecked."""
    unchecked = coverage.unchecked(note.text, [*map(compile_check, note.specs)], results)
    found = verdict(results)
    is_partly = label(found, unchecked, results) == PARTLY_CHECKED
    return note.but(checks=tuple(results), verdict=found, unchecked=unchecked, is_partly_checked=is_partly)


class Checkers:
    """Without `commands`, no cmd check is started. What is not done within `seconds` is unrunnable."""

    def __init__(
        self, settings: routing.Settings, *, commands: bool = True, seconds: float = math.inf
    ) -> None:
        self._settings = settings
        self._commands = commands
        self._deadline = time.monotonic() + seconds
        self._by_scope = dict.fromkeys(settings.scopes, self._checker(settings))

    def of(self, scope: str) -> Checker:
        """With no checkout of that workspace here, the checker finds all its checks unrunnable."""
        if scope not in self._by_scope:
            checker = self._by_scope[""]
            for folder in KnownCheckouts(self._settings.private).folders(scope)[:1]:
                checker = self._checker(routing.resolve(folder, self._settings.profile))
            self._by_scope[scope] = checker
        return self._by_scope[scope]

    def check(self, notes: Sequence[Note]) -> list[Note]:
        """The notes with their results and verdicts."""
        found = self.run([([*map(compile_check, note.specs)], note.scope, note.id) for note in notes])
        return [with_results(note, results) for note, results in zip(notes, found, strict=True)]

    def run(self, subjects: Sequence[Subject]) -> list[list[Result]]:
        """As `Checker.run_all`, in one batch for each checkout."""
        groups: dict[Checker, list[int]] = {}
        for position, (checks, scope, _) in enumerate(subjects):
            groups.setdefault(self.of(scope if checks else ""), []).append(position)
        results: dict[int, list[Result]] = {}
        for checker, positions in groups.items():
            results.update(zip(positions, checker.run_all([subjects[at] for at in positions]), strict=True))
        return [results[position] for position in range(len(subjects))]

    def _checker(self, settings: routing.Settings) -> Checker:
        checker = checker_for(settings, processes=True, seconds=self._deadline - time.monotonic())
        checker.commands = self._commands
        return checker
