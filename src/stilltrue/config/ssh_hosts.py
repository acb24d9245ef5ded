"""The host behind a name in the person's ssh config.

`ssh -G` is not asked: it would run `Match exec` commands with a host name that a cloned project chose.
"""

import glob
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from stilltrue.base import files
from stilltrue.config.compiled import Sources

_DEEPEST_INCLUDE = 16  # ssh's own limit


def real_host(alias: str, config: str, sources: Sources) -> str:
    """As in ssh, the first `HostName` that applies wins."""
    names = _host_names(alias, config, os.path.dirname(config), sources)
    return next(names, alias).replace("%h", alias)


def _host_names(alias: str, path: str, folder: str, sources: Sources, depth: int = 0) -> Iterator[str]:
    sources.add(path)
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
                pattern = os.path.join(folder, os.path.expanduser(value))
                sources.add(os.path.dirname(pattern))  # Its signature changes when it gains a file.
                for included in sorted(glob.glob(pattern)):
                    yield from _host_names(alias, included, folder, sources, depth + 1)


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
    found = [pattern for pattern in patterns if fnmatchcase(alias, pattern.removeprefix("!"))]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)
