"""From a folder to its profile and settings, alike for hooks, CLI and MCP."""

from __future__ import annotations

import os
from collections.abc import Iterable

from stilltrue.base import cache
from stilltrue.config.workspace import KnownCheckouts, Workspace, git_root, locate
from stilltrue.errors import StilltrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHARACTERS_PER_TOKEN = 4
# Those that move the config, data and cache folders.
_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA")


class Settings:
    """What applies in one folder. `settings["review"]` gives a tunable; `unknown` lists misspelt keys."""

    def __init__(
        self, routes: dict[str, Any], folder: str | None, profile: str | None, absent: Workspace | None
    ) -> None:
        self.folder = os.path.realpath(folder) if folder else None
        self.workspace = locate(self.folder) if self.folder else absent
        self.config: str = routes["file"]
        override: dict[str, Any] = {}
        # Of several entries that match, the first has the last word.
        for entry in reversed(routes["workspaces"]):
            if self.workspace and _matches(entry, self.workspace, self.config):
                override |= entry["values"]
        self.routed_to: str | None = override.pop("profile", None)
        self.profiles: list[str] = sorted(routes["profiles"])
        self.profile: str = (
            profile or os.environ.get("STILLTRUE_PROFILE") or self.routed_to or routes["profile"]
        )
        if self.profile not in self.profiles:
            from stilltrue.config import schema

            self.profile = schema.profile_name(self.profile)
        chosen = routes["profiles"].get(self.profile, routes["any_profile"]) | override
        self.model_is_chosen = "model" in chosen or bool(chosen.get("model_command"))
        self.values: dict[str, Any] = routes["defaults"] | chosen
        self.bars_models = override.get("model") == "off"
        if self.bars_models:
            self.bar_models()
        # A folder that is gone no longer shows its remote, which may have routed it elsewhere.
        is_gone = self.folder and not os.path.isdir(self.folder)
        self.is_unrouted = bool(is_gone) and any(entry["remote"] for entry in routes["workspaces"])
        self.enabled: bool = self.values["enabled"] and not self.is_unrouted
        self.unknown: list[str] = routes["unknown"]
        self.data: str = routes["folders"]["data"]
        self.cache: str = routes["folders"]["cache"]
        self.repo: str = self["repo"] or os.path.join(self.data, self.profile, "memory")
        self.private = os.path.join(self.data, self.profile, "private")
        self.index = os.path.join(self.cache, self.profile, "index.db")
        if self.folder and self.workspace:
            KnownCheckouts(self.private).identify(self.workspace)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def bar_models(self) -> None:
        self.values.update(model="off", model_command="", dream_command="")

    def may_use(self, other: Settings) -> bool:
        """Whether a session with these settings may be given another folder's notes."""
        return other.enabled and other.profile == self.profile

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


def resolve(folder: str | None, profile: str | None = None, absent: Workspace | None = None) -> Settings:
    """Raises StilltrueError("bad-config") if config.toml cannot be understood: no default is safe then.

    With no `folder`, `absent` is a project that has no checkout here.
    """
    key = [cache.chosen_home(), *map(os.environ.get, _VARIABLES)]
    return Settings(cache.compiled("routing.json", key, _compile_routes), folder, profile, absent)


def repos_inside(settings: Settings, paths: Iterable[str]) -> list[Settings]:
    """The settings of the repos below a session's folder that hold these paths, and that it may use."""
    roots = dict.fromkeys(git_root(os.path.join(settings.root, path)) for path in paths)
    below = [resolve(root) for root in roots if root and root.startswith(os.path.join(settings.root, ""))]
    return [each for each in below if settings.may_use(each)]


def _compile_routes(sources: cache.Sources) -> dict[str, Any]:
    from stilltrue.config import file

    return file.compile_routes(sources)


def _matches(entry: dict[str, Any], workspace: Workspace, config: str) -> bool:
    if entry["path"]:
        pattern, main = (
            os.path.normcase(path).replace("\\", "/") for path in (entry["path"], workspace.main)
        )
        if not (_fits(pattern, main) or _fits(pattern + "/*", main)):
            return False
    pattern, names = entry["remote"], [name.lower() for name in workspace.remotes]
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
