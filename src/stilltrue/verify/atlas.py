"""The workspaces that a memory knows, each with the checkout on this machine in which to check its notes."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.known_checkouts import KnownCheckouts
from stilltrue.note import Note
from stilltrue.store.catalog import Catalog
from stilltrue.verify.checker import checker_for
from stilltrue.verify.result import Result, verdict
from stilltrue.verify.spec import compile_check
from stilltrue.workspace import name_of

_SECONDS = 8
Subject = tuple[list[dict[str, str]], str, str]  # a note's compiled checks, scope and id


class Place(NamedTuple):
    """A workspace, or with the id "" the global notes. `scopes` are the names that its notes are filed under."""

    id: str
    name: str
    checkout: str | None
    scopes: tuple[str, ...]
    is_here: bool = False


class Atlas:
    """Checks any workspace's notes where they belong, and starts no `cmd` check."""

    def __init__(self, catalog: Catalog, scopes: Iterable[str]) -> None:
        """`scopes` are those that hold notes."""
        self._here = catalog.settings
        self._settings: dict[str, Settings] = {}
        self._by_scope = {"": Place("", "Global", None, ("",))}
        used = set(scopes)
        for settings in _checkouts(self._here):
            Catalog(catalog.db, settings)  # lets the workspace adopt its aliases
            workspace = settings.workspace
            if workspace and workspace.id not in self._by_scope:
                keys = tuple(key for key in workspace.keys if key not in self._by_scope)
                if workspace.git_dir or used.intersection(keys):
                    place = Place(workspace.id, workspace.name, workspace.root, keys, settings is self._here)
                    self._by_scope.update(dict.fromkeys(keys, place))
                    self._settings[place.id] = settings
        for scope in sorted(used - self._by_scope.keys()):
            self._by_scope[scope] = Place(scope, name_of(scope), None, (scope,))

    @property
    def places(self) -> list[Place]:
        """The global notes, this workspace, the others that are on this machine, then the rest."""
        return list(dict.fromkeys(self._by_scope.values()))

    def place(self, scope: str) -> Place:
        return self._by_scope.get(scope) or Place(scope, name_of(scope), None, (scope,))

    def run(self, subjects: Sequence[Subject]) -> list[list[Result]]:
        groups: dict[str, list[int]] = {}
        for position, (_, scope, _) in enumerate(subjects):
            groups.setdefault(self.place(scope).id, []).append(position)
        deadline = time.monotonic() + _SECONDS
        results: dict[int, list[Result]] = {}
        for key, positions in groups.items():
            settings = self._settings.get(key, self._here)
            checker = checker_for(settings, processes=True, seconds=deadline - time.monotonic())
            checker.commands = False
            results.update(zip(positions, checker.run_all([subjects[at] for at in positions]), strict=True))
        return [results[position] for position in range(len(subjects))]

    def checked(self, notes: Sequence[Note]) -> list[Note]:
        results = self.run([([*map(compile_check, note.specs)], note.scope, note.id) for note in notes])
        return [
            note.but(checks=tuple(found), verdict=verdict(found))
            for note, found in zip(notes, results, strict=True)
        ]


def _checkouts(here: Settings) -> Iterator[Settings]:
    """This checkout, then the others. One that the config now routes to another profile is not this memory's."""
    yield here
    overridden = routing.resolve(here.folder).profile != here.profile
    for main in sorted(KnownCheckouts(here.private).mains(), key=name_of):
        settings = routing.resolve(main, here.profile if overridden else None)
        if settings.profile == here.profile:
            yield settings
