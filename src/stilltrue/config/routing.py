"""From a folder to its profile and settings, alike for hooks, CLI and MCP."""

from __future__ import annotations

import os

from stilltrue.base import folders
from stilltrue.config import compiled
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.workspace import Workspace, locate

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
            if self.workspace and _matches(entry, self.workspace):
                override.update(entry)
        chosen = (
            profile or os.environ.get("STILLTRUE_PROFILE") or override.get("profile") or routes["profile"]
        )
        self.profile: str = chosen if chosen in routes["profiles"] else _profile_name(chosen)
        own = config["profiles"].get(self.profile, {})
        layers = {**routes["profile_defaults"].get(self.profile, {}), **config, **own, **override}
        self.values: dict[str, Any] = {
            **{name: layers.get(name, default) for name, default in routes["tunables"].items()},
            **{name: own.get(name, default) for name, default in routes["profile_only"].items()},
        }
        self._choose_model(config, own, override)
        self.enabled: bool = self.values["enabled"]
        self.profiles: list[str] = routes["profiles"]
        self.unknown: list[str] = routes["unknown"]
        self.config: str = routes["file"]
        self.cache: str = routes["folders"]["cache"]
        self.repo: str = own.get("repo") or os.path.join(data, self.profile, "memory")
        self.private = os.path.join(data, self.profile, "private")
        self.index = os.path.join(self.cache, self.profile, "index.db")
        if self.workspace:
            self.workspace.adopt(KnownCheckouts(self.private).ids(self.workspace))

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def _choose_model(self, config: dict[str, Any], own: dict[str, Any], override: dict[str, Any]) -> None:
        """`model` and `model_command` are one choice, made by the nearest table that has either."""
        tables = [
            table for table in (override, own, config) if "model" in table or table.get("model_command")
        ]
        self.model_is_chosen = bool(tables)
        if tables and "model_command" not in tables[0]:
            self.values["model_command"] = ""
        # A folder that is gone no longer shows its remote, and may have been one that opts out.
        unsure = any(
            entry.get("remote")
            and (
                entry.get("model") == "off"
                or entry.get("model_command") == ""
                or entry.get("enabled") is False
            )
            for entry in config["workspaces"]
        )
        if override.get("model") == "off" or (unsure and self.folder and not os.path.isdir(self.folder)):
            self.values.update(model="off", model_command="", dream_command="")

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


def resolve(folder: str | None, profile: str | None = None) -> Settings:
    """Raises StilltrueError("bad-config") if config.toml cannot be read: no default is safe then."""
    return Settings(compiled.load("routing.json", [*folders.fingerprint()], _compile_routes), folder, profile)


def _compile_routes(sources: compiled.Sources) -> dict[str, Any]:
    from stilltrue.config import file

    return file.compile_routes(sources)


def _profile_name(written: str) -> str:
    from stilltrue.config import schema

    return schema.profile_name(written)


def _matches(entry: dict[str, Any], workspace: Workspace) -> bool:
    if entry.get("remote") and not any(_fits(entry["remote"], name.lower()) for name in workspace.remotes):
        return False
    if entry.get("path"):
        pattern, main = (
            os.path.normcase(path).replace("\\", "/") for path in (entry["path"], workspace.main)
        )
        return _fits(pattern, main) or _fits(pattern + "/*", main)
    return True


def _fits(pattern: str, name: str) -> bool:
    """Most shell patterns are plain, or a prefix, and not worth compiling in a hook."""
    head = pattern.removesuffix("*")
    if not any(mark in head for mark in "*?["):
        return name == pattern if head == pattern else name.startswith(head)
    from fnmatch import fnmatchcase

    return pattern == name or fnmatchcase(name, pattern)
