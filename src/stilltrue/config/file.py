"""Finding, reading and changing config.toml."""

import os
import re
import tomllib
from contextlib import suppress
from typing import Any

from stilltrue.base import decoding, files
from stilltrue.base.cache import APP, Sources, chosen_home
from stilltrue.config import remotes, schema
from stilltrue.config.remotes import normalise_remote
from stilltrue.errors import StilltrueError

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def folders() -> dict[str, str]:
    if home := chosen_home():
        return {kind: os.path.join(home, kind) for kind in ("config", "data", "cache")}
    import platformdirs  # Most commands load this module, and find the folders in the cache.

    found = platformdirs.PlatformDirs(APP, appauthor=False)
    return {"config": found.user_config_dir, "data": found.user_data_dir, "cache": found.user_cache_dir}


def compile_routes(sources: Sources) -> dict[str, Any]:
    """The config in the form that the routing cache holds: checked, and with real paths."""
    kept_in = folders()
    path = os.path.join(kept_in["config"], "config.toml")
    sources.add(path)
    sources.add(schema.__file__)
    try:
        config, unknown = _checked(_document(path), path, kept_in)
    except ValueError as error:
        raise _unreadable(path, error) from None
    named = [table["profile"] for table in (config, *config["workspaces"]) if "profile" in table]
    top, profiles = _tunables(config), {}
    for name in (schema.DEFAULT_PROFILE, *schema.PROFILE_DEFAULTS, *config["profiles"], *named):
        own = _tunables(config["profiles"].get(name, {}), *schema.PROFILE_ONLY)
        profiles[name] = schema.PROFILE_DEFAULTS.get(name, {}) | top | own
    return {
        "folders": kept_in,
        "file": path,
        "unknown": unknown,
        "defaults": {name: default for name, (default, _) in schema.SETTINGS.items()},
        "profile": config.get("profile") or schema.DEFAULT_PROFILE,
        "profiles": profiles,
        "any_profile": top,
        "workspaces": [
            {
                "path": entry.get("path", ""),
                "remote": entry.get("remote", ""),
                "values": _tunables(entry, "profile"),
            }
            for entry in config["workspaces"]
        ],
    }


def _tunables(table: dict[str, Any], *others: str) -> dict[str, Any]:
    """`model` and `model_command` are one choice, so a table that names a model hides the commands below it."""
    values = {name: value for name, value in table.items() if name in schema.TUNABLES or name in others}
    return {"model_command": ""} | values if "model" in values else values


def split_key(key: str, profile: str) -> tuple[str, str]:
    """The profile and the setting that `KEY` or `profiles.NAME.KEY` names."""
    parts = key.strip().lower().split(".")
    name = parts[-1].replace("-", "_")
    if len(parts) == 3 and parts[0] == "profiles" and name in schema.SETTINGS:
        return schema.profile_name(parts[1]), name
    known = ["profile", *schema.PROFILE_ONLY, *schema.TUNABLES]
    if len(parts) != 1 or name not in known:
        raise StilltrueError("bad-setting", f"There is no setting {key!r}. Use one of: {', '.join(known)}.")
    return profile, name


def parse_value(name: str, value: object) -> object:
    """A value as typed on a command line, in its setting's type."""
    if not isinstance(value, str):
        return value
    default, _ = schema.SETTINGS.get(name, ("", ""))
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
    """Set one value, and keep the rest of the file as it was written.

    `profile` itself goes at the top, and all else into the given profile's table.
    """
    from filelock import FileLock

    kept_in = folders()
    path = os.path.join(kept_in["config"], "config.toml")
    files.make_folder(kept_in["cache"])
    with FileLock(os.path.join(kept_in["cache"], "config.lock"), timeout=30):
        wanted = _document(path)
        keys = [name] if name == "profile" else ["profiles", profile, name]
        if not _set(wanted, keys, value, path):
            return
        before = files.read(path) or b""
        try:
            _checked(wanted, path, kept_in)
            text = _edited(decoding.decode(before), keys, value, wanted, path)
        except ValueError as error:
            raise StilltrueError("bad-setting", f"Nothing was changed: {error}.") from None
        files.write(path, (text.replace("\n", "\r\n") if b"\r" in before else text).encode())


def _edited(text: str, keys: list[str], value: object, wanted: dict[str, Any], path: str) -> str:
    """The text with the value set. It must read back as `wanted`.

    Among dotted keys tomlkit opens a new table in mid-file, where it captures the keys below. It then goes last.
    """
    import tomlkit

    in_place, table = tomlkit.parse(text), tomlkit.document()
    for document in (in_place, table):
        _set(document, keys, value, path)
    for edited in (in_place.as_string(), f"{text}\n{table.as_string()}"):
        with suppress(ValueError):
            if tomllib.loads(edited) == wanted:
                return edited
    raise ValueError(f"{path} is laid out in a way that cannot be kept, so edit it by hand")


def _set(table: Any, keys: list[str], value: object, path: str) -> bool:
    """False if the value is there already."""
    key, *rest = keys
    key = next((written for written in table if _plain(written, keys) == key), key)
    if key not in table:
        for inner in reversed(rest):
            value = {inner: value}
    elif rest and not isinstance(table[key], dict):
        raise _unreadable(path, f"`{key}` must be a table")
    elif rest:
        return _set(table[key], rest, value, path)
    elif table[key] == value:
        return False
    table[key] = value
    return True


def _plain(written: str, keys: list[str]) -> str:
    """A hyphen stands for an underscore in a setting's name, but not in a profile's."""
    plain = written.strip().lower()
    return plain if len(keys) > 1 else plain.replace("-", "_")


def _document(path: str) -> dict[str, Any]:
    if os.path.islink(path) and not os.path.exists(path):
        raise _unreadable(path, "it is a link to a file that is missing")
    try:
        return tomllib.loads(decoding.decode(files.read(path) or b""))
    except (OSError, ValueError) as error:
        raise _unreadable(path, getattr(error, "strerror", error)) from None


def _checked(
    document: dict[str, Any], path: str, kept_in: dict[str, str]
) -> tuple[dict[str, Any], list[str]]:
    config, unknown = schema.validate(document)
    for entry in config["workspaces"]:
        if entry.get("remote"):
            entry["remote"] = normalise_remote(entry["remote"]).lower()
        if entry.get("path") and not entry["path"].startswith("*"):
            entry["path"] = _real(entry["path"], path)
    owners = {
        _real(os.path.join(kept_in["data"], name, "memory"), path): name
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


def _unreadable(path: str, cause: object) -> StilltrueError:
    return StilltrueError("bad-config", f"{path} cannot be read: {cause}. Correct the file, or delete it.")
