"""From a folder or a session to its profile and settings, alike for hooks, CLI and MCP."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable

from stilltrue.base import cache
from stilltrue.base.database import Database
from stilltrue.base.session import key_of
from stilltrue.config.harnesses import Harness
from stilltrue.config.workspace import KnownCheckouts, Workspace, git_root, locate
from stilltrue.errors import StilltrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHARACTERS_PER_TOKEN = 4
# Those that move the config, data and cache folders.
_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA")
_SCHEMA = "CREATE TABLE IF NOT EXISTS starts(session TEXT PRIMARY KEY, start TEXT) WITHOUT ROWID"
# Longer than for other tables: a session whose start is not read could be served under another profile.
_BUSY_SECONDS = 2


class Settings:
    """What applies in one folder. `settings["review"]` gives a tunable; `unknown` lists misspelt keys."""

    def __init__(self, routes: dict[str, Any], folder: str | None, profile: str | None) -> None:
        config, data = routes["config"], routes["folders"]["data"]
        self.folder = os.path.realpath(folder) if folder else None
        self.workspace = locate(self.folder) if self.folder else None
        override: dict[str, Any] = {}
        # Of several entries that match, the first has the last word.
        for entry in reversed(config["workspaces"]):
            if self.workspace and _matches(entry, self.workspace, routes["file"]):
                override.update(entry)
        self.routed_to: str | None = override.get("profile")
        self.bars_models = override.get("model") == "off"
        chosen = profile or os.environ.get("STILLTRUE_PROFILE") or self.routed_to or routes["profile"]
        if chosen not in routes["profiles"]:
            from stilltrue.config import schema

            chosen = schema.profile_name(chosen)
        self.profile: str = chosen
        own = config["profiles"].get(self.profile, {})
        layers = {**routes["profile_defaults"].get(self.profile, {}), **config, **own, **override}
        self.values: dict[str, Any] = {
            **{name: layers.get(name, default) for name, default in routes["tunables"].items()},
            **{name: own.get(name, default) for name, default in routes["profile_only"].items()},
        }
        self._choose_model(override, own, config)
        # A folder that is gone no longer shows its remote, which may have routed it elsewhere.
        is_gone = self.folder and not os.path.isdir(self.folder)
        self.is_unrouted = bool(is_gone) and any(entry.get("remote") for entry in config["workspaces"])
        self.enabled: bool = self.values["enabled"] and not self.is_unrouted
        self.profiles: list[str] = routes["profiles"]
        self.unknown: list[str] = routes["unknown"]
        self.config: str = routes["file"]
        self.data: str = data
        self.cache: str = routes["folders"]["cache"]
        self.repo: str = own.get("repo") or os.path.join(data, self.profile, "memory")
        self.private = os.path.join(data, self.profile, "private")
        self.index = os.path.join(self.cache, self.profile, "index.db")
        if self.workspace:
            KnownCheckouts(self.private).identify(self.workspace)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def _choose_model(self, *nearest_first: dict[str, Any]) -> None:
        """`model` and `model_command` are one choice, made by the nearest table that has either."""
        tables = [table for table in nearest_first if "model" in table or table.get("model_command")]
        self.model_is_chosen = bool(tables)
        if tables and "model_command" not in tables[0]:
            self.values["model_command"] = ""
        if self.bars_models:
            self.bar_models()

    def bar_models(self) -> None:
        self.values.update(model="off", model_command="", dream_command="")

    def may_use(self, other: Settings) -> bool:
        """Whether a session with these settings may be given another folder's notes."""
        return other.enabled and other.profile == self.profile

    @property
    def reader(self) -> int | None:
        """A mark for the choice of model, as a command may hold a key. None if the project bars every model."""
        choice = ascii((self.values["model"], self.values["model_command"]))
        return None if self.bars_models else zlib.crc32(choice.encode())

    @property
    def has_model(self) -> bool:
        return self.enabled and (self.values["model"] != "off" or bool(self.values["model_command"]))

    @property
    def root(self) -> str:
        """Where relative paths start: in the checkout, or with none in the home folder."""
        return self.workspace.root if self.workspace else os.path.expanduser("~")

    @property
    def budget(self) -> int:
        """`max_tokens`, in characters."""
        return int(self.values["max_tokens"]) * CHARACTERS_PER_TOKEN

    @property
    def scopes(self) -> tuple[str, ...]:
        """The scopes that a read covers: the workspace's, and "" for the global notes."""
        return (*(self.workspace.keys if self.workspace else ()), "")


class SessionStart:
    """`reader` marks the choice of model. Starts are kept outside every profile, as they name the profile."""

    def __init__(
        self, folder: str | None, project: str | None, profile: str, enabled: bool, reader: int | None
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
        if self.reader is None or not (any_model or self.reader == found.reader):
            found.bar_models()
        return found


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
        start = SessionStart(began.folder, project, began.profile, began.enabled, began.reader)
        if session_id:
            _write(db, key, start, replace=is_fresh)
    settings = start.narrow(here, is_window=harness.has_several_folders)
    if start.enabled and not settings["enabled"] and session_id:
        # For good, or what is typed now would be learned from the transcript once stilltrue is on again.
        start.enabled = False
        _write(db, key, start, replace=True)
    return settings


def _database(settings: Settings) -> Database:
    """No profile's name begins with a dot."""
    return Database(os.path.join(settings.data, ".starts.db"), _SCHEMA, busy_seconds=_BUSY_SECONDS)


def _read(db: Database, key: str) -> SessionStart | None:
    rows = db.rows("SELECT start FROM starts WHERE session = ?", (key,))
    return SessionStart(*json.loads(rows[0][0])) if rows else None


def _write(db: Database, key: str, start: SessionStart, *, replace: bool) -> None:
    verb = "REPLACE" if replace else "IGNORE"
    db.write(f"INSERT OR {verb} INTO starts VALUES (?, ?)", (key, json.dumps(start.values())))


def resolve(folder: str | None, profile: str | None = None) -> Settings:
    """Raises StilltrueError("bad-config") if config.toml cannot be understood: no default is safe then."""
    key = [cache.chosen_home(), *map(os.environ.get, _VARIABLES)]
    return Settings(cache.compiled("routing.json", key, _compile_routes), folder, profile)


def for_session(
    harness: str, session_id: str, folder: str | None, profile: str | None = None, *, any_model: bool = False
) -> Settings:
    """The settings of a session that ran in `folder`. `profile` counts only if no hook saw it begin."""
    start = SessionStart.load(harness, session_id)
    return start.settings(folder, any_model=any_model) if start else resolve(folder, profile)


def repos_inside(settings: Settings, paths: Iterable[str]) -> list[Settings]:
    """The settings of the repos below a session's folder that hold these paths, and that it may use."""
    roots = dict.fromkeys(git_root(os.path.join(settings.root, path)) for path in paths)
    below = [resolve(root) for root in roots if root and root.startswith(os.path.join(settings.root, ""))]
    return [each for each in below if settings.may_use(each)]


def _compile_routes(sources: cache.Sources) -> dict[str, Any]:
    from stilltrue.config import file

    return file.compile_routes(sources)


def _matches(entry: dict[str, Any], workspace: Workspace, config: str) -> bool:
    if entry.get("path"):
        pattern, main = (
            os.path.normcase(path).replace("\\", "/") for path in (entry["path"], workspace.main)
        )
        if not (_fits(pattern, main) or _fits(pattern + "/*", main)):
            return False
    pattern, names = entry.get("remote", ""), [name.lower() for name in workspace.remotes]
    if not pattern or any(_fits(pattern, name) for name in names):
        return True
    for name in names:
        # An owner with no `/*`, or a name with no host, was most likely meant for this project.
        before, part, after = f"/{name}/".partition(f"/{pattern.strip('/*')}/")
        if part:
            meant = (before + part + "*" * bool(after)).strip("/")
            detail = (
                f'{config} has remote = "{pattern}", which falls short of matching {name}. Write "{meant}".'
            )
            raise StilltrueError("bad-config", detail)
    return False


def _fits(pattern: str, name: str) -> bool:
    """Most shell patterns are plain, or a prefix, and not worth compiling in a hook."""
    head = pattern.removesuffix("*")
    if not any(mark in head for mark in "*?["):
        return name == pattern if head == pattern else name.startswith(head)
    from fnmatch import fnmatchcase

    return pattern == name or fnmatchcase(name, pattern)
