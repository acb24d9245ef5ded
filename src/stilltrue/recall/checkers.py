"""Checks for notes of any workspace: each against the checkout in use, or else one known on this machine."""

import math
import time
from collections.abc import Mapping, Sequence

from stilltrue.checks.checker import Checker, checker_for
from stilltrue.checks.recheck import last_command_outcomes
from stilltrue.checks.result import UNRUNNABLE, Reason, Result, verdict, what_held
from stilltrue.checks.spec import compile_check
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config import routing
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.note import Note

Subject = tuple[Sequence[str], str, str]  # the specs of a note's checks, its scope and its id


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

    def check(self, notes: Sequence[Note], uncovered: Mapping[str, Sequence[str]] = {}) -> list[Note]:
        """The notes with their results and verdicts. `uncovered` has, by id, what the index says no check covers."""
        checked = []
        found = self.run([(note.specs, note.scope, note.id) for note in notes])
        for note, results in zip(notes, found, strict=True):
            left = uncovered.get(note.id)
            if left is None or any(each.result == UNRUNNABLE for each in results):
                from stilltrue.checks.derive import coverage  # Loading it takes a fifth of a `recall`.

                left = coverage.unchecked(note.text, [*map(compile_check, note.specs)], results)
            note = note.but(checks=tuple(results), unchecked=tuple(left))
            checked.append(note.but(verdict=verdict(results), held=what_held(results)))
        return checked

    def run(self, subjects: Sequence[Subject]) -> list[list[Result]]:
        """As `Checker.run_all`, in one batch for each checkout."""
        groups: dict[Checker, list[int]] = {}
        for position, (checks, scope, _) in enumerate(subjects):
            groups.setdefault(self.of(scope if checks else ""), []).append(position)
        results: dict[int, list[Result]] = {}
        for checker, positions in groups.items():
            own = (subjects[at] for at in positions)
            found = checker.run_all(
                [([*map(compile_check, specs)], scope, note) for specs, scope, note in own]
            )
            results.update(zip(positions, found, strict=True))
        return [self._with_last_runs(subject, results[at]) for at, subject in enumerate(subjects)]

    def _with_last_runs(self, subject: Subject, results: list[Result]) -> list[Result]:
        """A command that was not run shows what it found when a session last started."""
        if not any(result.reason == Reason.NOT_RUN for result in results):
            return results
        checks, scope, note = subject
        table = VerdictTable(self._settings.private, self.of(scope).root)
        commands = [result for result in results if result.needs_trust]
        outcomes = last_command_outcomes(self._settings, table, note, checks)
        for result, last in zip(commands, outcomes, strict=True):
            if result.reason == Reason.NOT_RUN and last.reason != Reason.NOT_RUN:
                result.result, result.reason = last.result, last.reason
                result.detail = f"{last.detail} (when a session last started)"
        return results

    def _checker(self, settings: routing.Settings) -> Checker:
        return checker_for(settings, seconds=self._deadline - time.monotonic(), commands=self._commands)
