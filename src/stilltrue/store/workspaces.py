"""The workspaces that a memory knows, each with its checkout on this machine."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.config import routing
from stilltrue.config.workspace import KnownCheckouts, name_of
from stilltrue.store.index_read import Catalog


class Place(NamedTuple):
    """A workspace, or with the id "" the global notes. `scopes` are the names that its notes are filed under."""

    id: str
    name: str
    checkout: str | None
    scopes: tuple[str, ...]
    is_here: bool = False


class Workspaces:
    def __init__(self, catalog: Catalog, wanted: Sequence[str] = ()) -> None:
        """`wanted` are scopes to list even if they are plain folders with no note yet."""
        used = set(catalog.scopes_in_use())
        self._by_scope = {"": Place("", "Global", None, ("",))}
        for settings in _checkouts(catalog.settings):
            catalog.adopt_aliases(settings)
            workspace = settings.workspace
            if workspace and workspace.id not in self._by_scope:
                # The plain folders above and below one are places of their own.
                own = workspace.keys if workspace.git_dir else (workspace.id, workspace.name)
                keys = tuple(key for key in own if key not in self._by_scope)
                # Any plain folder that a command was run in is known too, and most are of no interest.
                if workspace.git_dir or any(key in used or key in wanted for key in keys):
                    checkout = workspace.root if workspace.git_dir else workspace.main
                    place = Place(workspace.id, workspace.name, checkout, keys, settings is catalog.settings)
                    self._by_scope.update(dict.fromkeys(keys, place))
        self._by_scope.update({scope: self.place(scope) for scope in used})

    @property
    def places(self) -> list[Place]:
        """This workspace, the others on this machine, the global notes, then the workspaces that are elsewhere."""
        return sorted(
            set(self._by_scope.values()),
            key=lambda place: (not place.is_here, not place.checkout, bool(place.id), place.name, place.id),
        )

    def place(self, scope: str) -> Place:
        return self._by_scope.get(scope) or Place(scope, name_of(scope), None, (scope,))


def _checkouts(here: routing.Settings) -> Iterator[routing.Settings]:
    """This checkout, then the others. One that the config routes to another profile is not this memory's."""
    yield here
    overridden = routing.resolve(here.folder).profile != here.profile
    for main in KnownCheckouts(here.private).mains():
        settings = routing.resolve(main, here.profile if overridden else None)
        if settings.profile == here.profile:
            yield settings
