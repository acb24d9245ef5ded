"""Which manifests a project has, and whether they declare a package or a language at a given version."""

from __future__ import annotations

import re
from collections.abc import Iterable

from stilltrue.checks import file_types, generated, manifests
from stilltrue.checks.manifests import Requirement
from stilltrue.checks.result import Unrunnable

_MANIFESTS = 400
_VERSION = re.compile(r"(?<![<\w.])(?<!<=)(?<!!=)(?<!< )v?(\d+(?:\.\d+)*)")


def declared(text: str, path: str, name: str, *, strict: bool = True) -> list[Requirement]:
    try:
        return manifests.requirements(text, path).get(manifests.key(name), [])
    except Unrunnable:
        if strict:
            raise
        return []


def agrees(found: list[Requirement], stated: str) -> bool:
    """Whether one of them is the stated version, to as many places as were stated: `^18.2.0` is React 18."""
    wanted = lowest(stated)
    versions = (lowest(each.version) for each in found)
    return any(not stated or (version and (*version, 0, 0)[: len(wanted)] == wanted) for version in versions)


def lowest(version: str) -> tuple[int, ...]:
    found = _VERSION.search(version)
    return tuple(int(part[:18]) for part in found[1].split(".")) if found else ()


def in_order(paths: Iterable[str]) -> list[str]:
    """The project's own manifests among some paths, those nearest the root first."""
    found = (path for path in filter(manifests.is_manifest, paths) if not file_types.is_peripheral(path))
    own = (path for path in found if generated.GENERATED.isdisjoint(path.split("/")))
    # A manifest comes before a dotfile that pins the same tool.
    return sorted(own, key=lambda path: (path.count("/"), "/." in f"/{path}", path))[:_MANIFESTS]
