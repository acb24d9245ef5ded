"""Which workspace an imported note belongs to."""

from __future__ import annotations

import os

from stilltrue.config.routing import Settings
from stilltrue.gate.screen import screen
from stilltrue.known_checkouts import KnownCheckouts
from stilltrue.transfer.record import Record
from stilltrue.workspace import Workspace, locate, normalise_remote


class Placing:
    """A record goes where its source says, unless the person `chose`. `default` serves for the rest."""

    def __init__(self, settings: Settings, default: Workspace | None, *, chose: bool) -> None:
        self._settings = settings
        self._default = default
        self._chose = chose
        self._found: dict[str, Workspace | None] = {"": None}

    def __call__(self, record: Record) -> Workspace | None:
        if self._chose or record.scope is None:
            return self._default
        if record.scope not in self._found:
            self._found[record.scope] = self._workspace(record.scope.strip())
        return self._found[record.scope]

    def _workspace(self, scope: str) -> Workspace | None:
        is_path = scope.startswith(("/", "~")) or scope[1:2] == ":"
        scope = scope.replace("\\", "/").rstrip("/") if is_path else normalise_remote(scope).lower()
        # The name is written into the repo, so it passes the screen like any other field.
        if not scope or not scope.isprintable() or screen(scope):
            return self._default
        here = self._settings.workspace
        if here and scope in here.keys:
            return here
        if is_path and os.path.isdir(os.path.expanduser(scope)):
            found = locate(os.path.expanduser(scope))
            return here if found and here and found.id == here.id else found
        for folder in KnownCheckouts(self._settings.private).folders(scope):
            if (found := locate(folder)) and found.id == scope:
                return found
        return Workspace("", "", scope, None)
