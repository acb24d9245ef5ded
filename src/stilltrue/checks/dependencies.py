"""The dependency check: that a manifest declares a package or a language, and at which version."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stilltrue.checks import file_types, generated, manifests, names
from stilltrue.checks.manifests import Requirement
from stilltrue.checks.result import PASSED, Absence, Result, Unrunnable

if TYPE_CHECKING:
    from stilltrue.checks.kinds import Check
    from stilltrue.checks.worktree import Worktree

_MANIFESTS = 400
_VERSION = re.compile(r"(?<![<\w.])(?<!<=)(?<!!=)(?<!< )v?(\d+(?:\.\d+)*)")


def look(check: Check, tree: Worktree, home: str) -> Result | Absence:
    name, stated = check["package"], check.get("is", "")
    own = declared(tree.own_text(home, strict=True), home, name)
    if agrees(own, stated):
        return _found(check, home)
    absence = Absence(check, tree.root, home, f"{name} is no longer a dependency in {home}", whole=False)
    versions = {lowest(each.version) for each in own} - {()}
    if versions:
        now = min(versions)
        absence.detail = f"{name} is now {'.'.join(map(str, now))} in {home}, not {stated}"
        if len(versions) == 1:
            absence.now = _spelled_like(stated, now)
        else:
            absence.detail = f"{name} is no longer {stated} in {home}"
        if stated.endswith("+") and now > lowest(stated) and not any(each.minimum for each in own):
            absence.doubt = f"{stated} allows that"
    elif own:
        absence.detail, absence.doubt = f"{home} has {name}", "it no longer gives its version"
    try:
        others = [] if "in" in check and versions else in_order(tree.files())
    except Unrunnable:
        others, absence.doubt = [], absence.doubt or ("" if versions else "another manifest may have it")
    absence.files = [home]
    for path in others if name != manifests.OWN_VERSION else ():
        found = declared(tree.own_text(path), path, name, strict=False)
        if path == home or not found:
            continue
        absence.files = [*absence.files, path]
        if agrees(found, stated):
            if not versions:
                return _found(check, path)
            # The manifest nearest the root speaks for the project, whatever one of its packages still has.
            if path.count("/") <= home.count("/"):
                absence.doubt = f"{path} still has {stated}"
        elif not versions and (
            now := min(filter(None, (lowest(each.version) for each in found)), default=())
        ):
            absence.detail = f"{name} is now {'.'.join(map(str, now))} in {path}, not {stated}"
            absence.doubt = f"{stated} allows that" if stated.endswith("+") and now > lowest(stated) else ""
    if not own and manifests.is_platform(name) and len(absence.files) == 1:
        absence.detail, absence.doubt = (
            f"{home} no longer gives a version of {name}",
            "the project may still use it",
        )
    if not own and len(absence.files) == 1:
        absence.doubt = absence.doubt or _successor(name, home, tree)
        # A word of prose may mean a protocol, a service or a notion rather than the package of its name.
        if name[0].isupper() and not (stated or absence.doubt):
            _look_in_source(absence, tree)
    return absence


def holds(text: str, check: Check) -> bool:
    return agrees(declared(text, check["path"], check["package"], strict=False), check.get("is", ""))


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


def _found(check: Check, path: str) -> Result:
    result = Result("dependency", PASSED, f"{path} has {check['package']} {check.get('is', '')}".rstrip())
    result.files = list(dict.fromkeys((check["path"], path)))
    return result


def _spelled_like(stated: str, version: tuple[int, ...]) -> str:
    numbers = re.sub(r"(?:\.x)*\+?$", "", stated)
    return ".".join(map(str, version[: numbers.count(".") + 1])) + stated[len(numbers) :]


def _look_in_source(absence: Absence, tree: Worktree) -> None:
    word = absence.check["package"]
    if "/" in absence.path and not tree.exists(absence.path):
        absence.doubt = "only that part of the project may have gone"
        return
    try:
        found = tree.search.files_with(word, word.lower())
    except Unrunnable:
        absence.doubt = "the project may still use it"
        return
    own = sorted(path for files in found for path in files if not file_types.is_peripheral(path))
    for path in own[:_MANIFESTS]:
        if any(names.role_in(tree.own_text(path), path, spelling) for spelling in (word, word.lower())):
            absence.doubt, absence.files = f"{path} still has the name", [*absence.files, path]
            return


def _successor(name: str, home: str, tree: Worktree) -> str:
    """A library is often still there under a longer name, as `@scope/NAME` or `NAME-core`."""
    wanted = manifests.key(name)
    for each in (
        each for found in manifests.requirements(tree.own_text(home), home).values() for each in found
    ):
        scope, _, package = each.name.lstrip("@").rpartition("/")
        if wanted in map(manifests.key, (scope, package, re.sub(r"[-_](?:core|binary)$|\d+$", "", package))):
            return "a package of nearly that name is"
    return ""
