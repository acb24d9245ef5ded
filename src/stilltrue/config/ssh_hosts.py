"""The host behind a name in the person's ssh config. Light."""

from __future__ import annotations

import os

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DEEPEST_INCLUDE = 16  # ssh's own limit


def real_host(alias: str, config: str) -> str:
    """As in ssh, the first `HostName` that applies wins."""
    return next(_host_names(alias, config, os.path.dirname(config), 0), alias).replace("%h", alias)


def _host_names(alias: str, path: str, folder: str, depth: int) -> Iterator[str]:
    block = ["host", "*"]
    for line in files.read_names(path).splitlines():
        if not line.lstrip().lower().startswith(("host", "match", "include")):
            continue
        key, *values = [word.strip('"') for word in line.partition(" #")[0].replace("=", " ").split()]
        key = key.lower()
        if key in ("host", "match"):
            block = [key, *values]
        elif key == "hostname" and values and _applies(block, alias):
            yield values[0]
        elif key == "include" and depth < _DEEPEST_INCLUDE and _applies(block, alias):
            for value in values:
                for included in _files_like(os.path.join(folder, os.path.expanduser(value))):
                    yield from _host_names(alias, included, folder, depth + 1)


def _applies(block: list[str], alias: str) -> bool:
    """A `Match` on anything but the host, such as `exec`, cannot be judged here and does not apply."""
    kind, *words = block
    if kind == "host":
        return _is_listed(alias, words)
    if [word.lower() for word in words] == ["all"]:
        return True
    return len(words) % 2 == 0 and all(
        criterion.lower() in ("host", "originalhost")
        and _is_listed(alias.lower(), patterns.lower().split(","))
        for criterion, patterns in zip(words[::2], words[1::2], strict=True)
    )


def _is_listed(alias: str, patterns: list[str]) -> bool:
    found = [pattern for pattern in patterns if files.matches(pattern.removeprefix("!"), alias)]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)


def _files_like(pattern: str) -> list[str]:
    if not any(mark in pattern for mark in "*?["):
        return [pattern]
    import glob

    return sorted(glob.glob(pattern))
