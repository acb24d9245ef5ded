"""What is fixed when a session begins: its project, its profile, whether it is on, and which model may read it."""

from __future__ import annotations

import json
import os

from stilltrue.base.cache import checksum
from stilltrue.base.database import Database
from stilltrue.base.session import key_of
from stilltrue.config.harnesses import Harness
from stilltrue.config.routing import Settings, repos_inside, resolve

_SCHEMA = "CREATE TABLE IF NOT EXISTS starts(session TEXT PRIMARY KEY, start TEXT) WITHOUT ROWID"
# Longer than for other tables: a session whose start is not read could be served under another profile.
_BUSY_SECONDS = 2


class SessionStart:
    """Starts are kept outside every profile, as they name the profile."""

    def __init__(
        self, folder: str | None, project: str | None, profile: str, enabled: bool, reader: str | None
    ) -> None:
        self.folder = folder
        self.project = project
        self.profile = profile
        self.enabled = enabled
        self.reader = reader

    @staticmethod
    def load(harness: str, session_id: str) -> SessionStart | None:
        return _read(_database(resolve(None)), key_of(harness, session_id))

    def values(self) -> list[object]:
        return list(vars(self).values())

    def settings(self, folder: str | None, *, any_model: bool = False) -> Settings:
        """What applies to the session while it is in `folder`.

        With `any_model`, the person asks for this reading, and only the project's own bar holds.
        """
        return self.narrow(resolve(folder, self.profile), any_model=any_model)

    def narrow(self, here: Settings, *, any_model: bool = False, is_window: bool = False) -> Settings:
        """The settings of a folder, held to this start: a config that has changed since can only narrow them.

        With `is_window`, the folder is one that the person has opened in the editor.
        """
        found = here if here.profile == self.profile else resolve(here.folder, self.profile)
        is_same_repo = found.workspace and found.workspace.git_dir and self.project in found.scopes
        if found.folder != self.folder and not is_same_repo:
            first = resolve(self.folder, self.profile)
            if is_window:
                is_open = first.may_use(here)
            else:
                is_repo = first.workspace and first.workspace.git_dir
                is_open = bool(here.folder and not is_repo and repos_inside(first, [here.folder]))
            found = found if is_open else first
        found.enabled = found.enabled and self.enabled
        if self.reader is None or not (any_model or self.reader == _reader(found)):
            found.bar_models()
        return found


def for_session(
    harness: str, session_id: str, folder: str | None, profile: str | None = None, *, any_model: bool = False
) -> Settings:
    """The settings of a session that ran in `folder`. `profile` counts only if no hook saw it begin."""
    start = SessionStart.load(harness, session_id)
    return start.settings(folder, any_model=any_model) if start else resolve(folder, profile)


def enter(harness: Harness, session_id: str, folder: str | None, *, is_fresh: bool) -> Settings:
    """The settings of a hook's session. The first event that is seen of it fixes its start."""
    here = resolve(folder)
    db, key = _database(here), key_of(harness.name, session_id)
    start = None if is_fresh else _read(db, key)
    if not start:
        named = filter(None, map(os.environ.get, harness.project_variables))
        first = next(filter(os.path.isdir, named), folder) if folder else None
        began = here if first == folder else resolve(first)
        project = began.workspace.id if began.workspace else None
        start = SessionStart(began.folder, project, began.profile, began.enabled, _reader(began))
        if session_id:
            _write(db, key, start, replace=is_fresh)
    settings = start.narrow(here, is_window=harness.has_several_folders)
    if start.enabled and not settings["enabled"] and session_id:
        # For good, or what is typed now would be learned from the transcript once stilltrue is on again.
        start.enabled = False
        _write(db, key, start, replace=True)
    return settings


def _reader(settings: Settings) -> str | None:
    """A mark for the choice of model, as a command may hold a key. None if the project bars every model."""
    return None if settings.bars_models else checksum(f"{settings['model']} {settings['model_command']}")


def _database(settings: Settings) -> Database:
    """No profile's name begins with a dot."""
    return Database(os.path.join(settings.data, ".starts.db"), _SCHEMA, busy_seconds=_BUSY_SECONDS)


def _read(db: Database, key: str) -> SessionStart | None:
    rows = db.rows("SELECT start FROM starts WHERE session = ?", (key,))
    return SessionStart(*json.loads(rows[0][0])) if rows else None


def _write(db: Database, key: str, start: SessionStart, *, replace: bool) -> None:
    verb = "REPLACE" if replace else "IGNORE"
    db.write(f"INSERT OR {verb} INTO starts VALUES (?, ?)", (key, json.dumps(start.values())))
