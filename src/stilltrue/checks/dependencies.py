"""Which manifests a project has, and whether they declare a package or a language at a given version."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from stilltrue.checks import file_types, generated, manifests, versions
from stilltrue.checks.manifests import Requirement
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.snapshot import Snapshot

_MANIFESTS = 400
_LOCKS = {
    "package.json": ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "Pipfile": ("Pipfile.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "composer.json": ("composer.lock",),
    "Gemfile": ("Gemfile.lock",),
}
# A lock file is written by a tool and can be megabytes long, so it is searched and not parsed. This follows a
# package's name in each: a `version` key, `@1.2` or ` (1.2)`.
_LOCKED = r"""(?:(?:"(?:: \{)?,?|@[^\n]*:)\s+"?version"?(?: =|:)? "[v=]*|@| \()(\d[\w.]*)"""


def declared(text: str, path: str, name: str, *, strict: bool = True) -> list[Requirement]:
    try:
        return manifests.requirements(text, path).get(manifests.key(name), [])
    except Unrunnable:
        if strict:
            raise
        return []


def agrees(found: list[Requirement], stated: str) -> bool:
    """Whether one of them gives the stated version. That a range merely allows it is no evidence."""
    return any(
        not stated or versions.starts_at(each.version, manifests.spelled(each.name, stated)) for each in found
    )


def allows(found: list[Requirement], stated: str) -> bool:
    """Whether a range that once gave the stated version still takes it. An oldest supported one is exact."""
    ranges = [
        each.version
        for each in found
        if versions.lowest(each.version) and not (each.minimum and "+" in stated)
    ]
    return agrees(found, stated) or any(versions.allows(each, stated) for each in ranges)


def locked(package: Requirement, manifest: str, read: Callable[[str], str]) -> list[Requirement]:
    """The releases of a package in the lock file beside a manifest, or at the root of its workspace."""
    folder, name = posixpath.split(manifest)
    paths = [
        posixpath.join(base, lock) for base in dict.fromkeys((folder, "")) for lock in _LOCKS.get(name, ())
    ]
    entry = rf"""(?i)(?:["' ]|node_modules/){re.escape(package.name).replace("_", "[-_]")}{_LOCKED}"""
    releases = re.findall(entry, next(filter(None, map(read, paths)), ""))
    return [Requirement(package.name, version) for version in releases]


def declaring(snapshot: Snapshot, key: str, depth: int, folder: str) -> Iterator[str]:
    """The manifests no deeper than `depth` that declare a package, those in `folder` first."""
    texts = _manifest_texts(snapshot, depth, folder)
    return (path for path, text in texts.items() if manifests.declares(text, path, key))


@memoized
def _manifest_texts(snapshot: Snapshot, depth: int, folder: str) -> dict[str, str]:
    paths = [path for path in snapshot.select(in_order) if path.count("/") <= depth]
    paths.sort(key=lambda path: not path.startswith(f"{folder}/"))
    return {path: snapshot.text(path) for path in paths}


def in_order(paths: Iterable[str]) -> list[str]:
    """The project's own manifests among some paths, those nearest the root first."""
    found = (path for path in filter(manifests.is_manifest, paths) if not file_types.is_peripheral(path))
    own = (path for path in found if generated.GENERATED.isdisjoint(path.split("/")))
    # A manifest comes before a dotfile that pins the same tool.
    return sorted(own, key=lambda path: (path.count("/"), "/." in f"/{path}", path))[:_MANIFESTS]
