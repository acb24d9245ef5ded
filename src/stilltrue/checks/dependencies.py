"""Which manifests a project has, and whether they declare a package or a language at a given version."""

from __future__ import annotations

from collections.abc import Iterable

from stilltrue.checks import file_types, generated, manifests, versions
from stilltrue.checks.manifests import Requirement
from stilltrue.checks.result import Unrunnable

_MANIFESTS = 400


def declared(text: str, path: str, name: str, *, strict: bool = True) -> list[Requirement]:
    try:
        return manifests.requirements(text, path).get(manifests.key(name), [])
    except Unrunnable:
        if strict:
            raise
        return []


def agrees(found: list[Requirement], stated: str) -> bool:
    """Whether one of them gives the stated version. That a range merely allows it is no evidence."""
    return any(not stated or versions.starts_at(each.version, stated) for each in found)


def allows(found: list[Requirement], stated: str) -> bool:
    """Whether a range that once gave the stated version still takes it. An oldest supported one is exact."""
    ranges = [
        each.version
        for each in found
        if versions.lowest(each.version) and not (each.minimum and "+" in stated)
    ]
    return agrees(found, stated) or any(versions.allows(each, stated) for each in ranges)


def in_order(paths: Iterable[str]) -> list[str]:
    """The project's own manifests among some paths, those nearest the root first."""
    found = (path for path in filter(manifests.is_manifest, paths) if not file_types.is_peripheral(path))
    own = (path for path in found if generated.GENERATED.isdisjoint(path.split("/")))
    # A manifest comes before a dotfile that pins the same tool.
    return sorted(own, key=lambda path: (path.count("/"), "/." in f"/{path}", path))[:_MANIFESTS]
