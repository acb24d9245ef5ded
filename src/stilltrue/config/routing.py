"""From a folder or a session to its profile and settings, alike for hooks, CLI and MCP."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable

from stilltrue.base import files, folders
from stilltrue.config.workspace import KnownCheckouts, Workspace, git_root, locate
from stilltrue.errors import StilltrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHARACTERS_PER_TOKEN = 4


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
    """What is fixed when a session begins. It is kept in a small file that no profile owns, as it names the profile."""

    def __init__(
        self, folder: str | None, project: str | None, profile: str, enabled: bool, reader: int | None
    ) -> None:
        self.folder = folder
        self.project = project
        self.profile = profile
        self.enabled = enabled
        self.reader = reader

    @classmethod
    def under(cls, settings: Settings) -> SessionStart:
        project = settings.workspace.id if settings.workspace else None
        return cls(settings.folder, project, settings.profile, settings.enabled, settings.reader)

    @staticmethod
    def load(harness: str, session_id: str) -> SessionStart | None:
        return _read_start(_start_path(harness, session_id))

    def values(self) -> list[object]:
        return list(vars(self).values())

    def save(self, harness: str, session_id: str) -> None:
        try:
            files.write(_start_path(harness, session_id), json.dumps(self.values()).encode(), durable=False)
        except OSError as error:
            from stilltrue.base import log

            log.failure("session start", error)

    def settings(self, folder: str | None, *, any_model: bool = False, is_window: bool = False) -> Settings:
        """What applies to the session while it is in `folder`. A config that has changed since can only narrow it.

        With `any_model`, the person asks for this reading, and only the project's own bar holds.
        With `is_window`, the folder is one that the person has opened in the editor.
        """
        found = resolve(folder, self.profile)
        is_same_repo = found.workspace and found.workspace.git_dir and self.project in found.scopes
        if found.folder != self.folder and not is_same_repo:
            first = resolve(self.folder, self.profile)
            if is_window:
                is_open = _may_use(first, resolve(folder))
            else:
                is_repo = first.workspace and first.workspace.git_dir
                is_open = bool(folder and not is_repo and repos_inside(first, [folder]))
            found = found if is_open else first
        found.enabled = found.enabled and self.enabled
        if self.reader is None or not (any_model or self.reader == found.reader):
            found.bar_models()
        return found


def resolve(folder: str | None, profile: str | None = None) -> Settings:
    """Raises StilltrueError("bad-config") if config.toml cannot be understood: no default is safe then."""
    return Settings(_routes(), folder, profile)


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
    return [each for each in below if _may_use(settings, each)]


def _may_use(own: Settings, other: Settings) -> bool:
    return other.enabled and other.profile == own.profile


def forget_starts(before: float) -> None:
    """Delete the old ones that say no more than the config does. Their transcripts may still be read."""
    for name in os.listdir(folder) if os.path.isdir(folder := _starts_folder()) else ():
        path = os.path.join(folder, name)
        if os.path.getmtime(path) < before:
            start = _read_start(path)
            if not start or (
                start.enabled and start.reader and start.profile == resolve(start.folder).profile
            ):
                files.remove(path)


def _read_start(path: str) -> SessionStart | None:
    try:
        return SessionStart(*json.loads(files.read(path) or b""))
    except (OSError, ValueError, TypeError):
        return None


def _starts_folder() -> str:
    """No profile's name begins with a dot."""
    return os.path.join(_routes()["folders"]["data"], ".sessions")


def _start_path(harness: str, session_id: str) -> str:
    name = f"{harness} {session_id}".encode(errors="backslashreplace")
    return os.path.join(_starts_folder(), f"{harness}-{name[-40:].hex()}{zlib.crc32(name):x}")


def _routes() -> Any:
    def compile_routes(sources: folders.Sources) -> dict[str, Any]:
        from stilltrue.config import file

        return file.compile_routes(sources)

    return folders.compiled("routing.json", [*folders.fingerprint()], compile_routes)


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
