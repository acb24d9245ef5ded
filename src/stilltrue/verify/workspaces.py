"""Checks for notes of any workspace: each against the checkout in use, or else one known on this machine."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.config import routing
from stilltrue.known_checkouts import KnownCheckouts
from stilltrue.note import Note
from stilltrue.verify.checker import Checker, checker_for
from stilltrue.verify.result import verdict
from stilltrue.verify.spec import compile_check


class Checkers:
    def __init__(self, settings: routing.Settings) -> None:
        self._settings = settings
        self._by_scope = dict.fromkeys(settings.scopes, checker_for(settings, processes=True))

    def of(self, scope: str) -> Checker:
        """With no checkout of that workspace here, the checker finds all its checks unrunnable."""
        if scope not in self._by_scope:
            checker = self._by_scope[""]
            for folder in KnownCheckouts(self._settings.private).folders(scope)[:1]:
                checker = checker_for(routing.resolve(folder, self._settings.profile), processes=True)
            self._by_scope[scope] = checker
        return self._by_scope[scope]

    def check(self, notes: Sequence[Note]) -> list[Note]:
        """The notes with their results and verdicts."""
        checked = list(notes)
        groups: dict[Checker, list[int]] = {}
        for position, note in enumerate(notes):
            groups.setdefault(self.of(note.scope if note.specs else ""), []).append(position)
        for checker, positions in groups.items():
            group = [notes[position] for position in positions]
            found = checker.run_all([([*map(compile_check, n.specs)], n.scope, n.id) for n in group])
            for position, results in zip(positions, found, strict=True):
                checked[position] = notes[position].but(checks=tuple(results), verdict=verdict(results))
        return checked
