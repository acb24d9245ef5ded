"""Reading and changing config.toml."""

from __future__ import annotations

import os
import re
from typing import Any

from stilltrue.base import files
from stilltrue.base import folders as places
from stilltrue.config import remotes, schema
from stilltrue.errors import StilltrueError

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def location(folders: dict[str, str] | None = None) -> str:
    return os.path.join((folders or places.folders())["config"], "config.toml")


def compile_routes(folders: dict[str, str]) -> dict[str, Any]:
    """The config in the form that the routing cache holds: checked, and with real paths."""
    path = location(folders)
    signature = files.signature(path)
    try:
        config, unknown = _checked(_document(path), path, folders)
    except ValueError as error:
        raise _unreadable(path, error) from None
    named = [table["profile"] for table in (config, *config["workspaces"]) if "profile" in table]
    profiles = sorted({schema.DEFAULT_PROFILE, *schema.PROFILE_DEFAULTS, *config["profiles"], *named})
    return {
        "folders": folders,
        "file": path,
        "signature": signature,
        "config": config,
        "unknown": unknown,
        "profiles": profiles,
    }


def split_key(key: str, profile: str) -> tuple[str, str]:
    """The profile and the setting that `KEY` or `profiles.NAME.KEY` names."""
    parts = key.strip().lower().split(".")
    name = parts[-1].replace("-", "_")
    if len(parts) == 3 and parts[0] == "profiles" and name in {**schema.TUNABLES, **schema.PROFILE_ONLY}:
        return schema.profile_name(parts[1]), name
    known = ["profile", *schema.PROFILE_ONLY, *schema.TUNABLES]
    if len(parts) != 1 or name not in known:
        raise StilltrueError("bad-setting", f"There is no setting {key!r}. Use one of: {', '.join(known)}.")
    return profile, name


def parse_value(name: str, value: object) -> object:
    """A value as typed on a command line, in its setting's type."""
    if not isinstance(value, str):
        return value
    default, _ = {**schema.TUNABLES, **schema.PROFILE_ONLY}.get(name, ("", ""))
    word = value.strip().lower()
    if name == "remote":
        return remotes.address(value, os.curdir)
    if isinstance(default, bool):
        return word in _YES if word in _YES + _NO else value
    if isinstance(default, list):
        return re.findall(r"[\w-]+", word)
    if isinstance(default, int | float):
        try:
            return type(default)(word)
        except ValueError:
            return value
    return (
        os.path.abspath(os.path.expanduser(value)) if name in ("repo", "semantic_model") and value else value
    )


def store(profile: str, name: str, value: object) -> None:
    """Set one value. `profile` itself goes at the top, and all else into the given profile's table."""
    import tomli_w
    from filelock import FileLock

    folders = places.folders()
    path = location(folders)
    files.make_folder(folders["cache"])
    with FileLock(os.path.join(folders["cache"], "config.lock"), timeout=30):
        try:
            table = document = _document(path)
        except ValueError as error:
            raise _unreadable(path, error) from None
        for part in () if name == "profile" else ("profiles", profile):
            table = table.setdefault(_spelling(table, part), {})
            if not isinstance(table, dict):
                raise _unreadable(path, ValueError(f"`{part}` must be a table"))
        key = _spelling(table, name)
        if table.get(key) == value:
            return
        table[key] = value
        try:
            _checked(document, path, folders)
        except ValueError as error:
            raise StilltrueError("bad-setting", f"Nothing was changed: {error}.") from None
        before = files.read(path)
        if before and b"#" in before:
            files.write(path + ".bak", before)  # tomli-w cannot keep comments
        files.write(path, tomli_w.dumps(document).encode())


def _spelling(table: dict[str, Any], name: str) -> str:
    return next((key for key in table if key.strip().lower() == name), name)


def _document(path: str) -> dict[str, Any]:
    try:
        data = files.read(path)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if data is None and os.path.islink(path):
        raise ValueError("it is a link to a file that is missing")
    if not data:
        return {}
    import tomllib

    return tomllib.loads(files.decode(data))


def _checked(
    document: dict[str, Any], path: str, folders: dict[str, str]
) -> tuple[dict[str, Any], list[str]]:
    config, unknown = schema.validate(document)
    for entry in config["workspaces"]:
        if entry.get("path") and not entry["path"].startswith("*"):
            entry["path"] = _real(entry["path"], path)
    owners = {
        _real(os.path.join(folders["data"], name, "memory"), path): name
        for name in (schema.DEFAULT_PROFILE, *schema.PROFILE_DEFAULTS, *config["profiles"])
    }
    for name, profile in config["profiles"].items():
        if profile.get("remote"):
            profile["remote"] = remotes.address(profile["remote"], os.path.dirname(path))
        if profile.get("repo"):
            profile["repo"] = _real(profile["repo"], path)
            other = owners.setdefault(profile["repo"], name)
            if other != name:
                raise ValueError(
                    f"the profiles {other} and {name} have the same `repo`, and each needs its own"
                )
    return config, unknown


def _real(path: str, config_file: str) -> str:
    return os.path.realpath(os.path.join(os.path.dirname(config_file), os.path.expanduser(path)))


def _unreadable(path: str, error: ValueError) -> StilltrueError:
    return StilltrueError("bad-config", f"{path} cannot be read: {error}. Correct the file, or delete it.")
