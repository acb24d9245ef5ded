"""The dependency check: a manifest declares a package or a language, at a given version."""

from __future__ import annotations

import re
from dataclasses import replace
from posixpath import dirname
from typing import ClassVar, Self

from stilltrue.checks import file_types, manifests, names, syntax
from stilltrue.checks.check import Absence, PlacedCheck
from stilltrue.checks.dependencies import agrees, allows, declared, in_order, locked
from stilltrue.checks.manifests import Requirement
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.versions import lowest
from stilltrue.checks.worktree import Worktree

_EXAMINED = 400  # source files


class DependencyCheck(PlacedCheck):
    """Its subject is `package`, at `version` if the text gave one."""

    kind = "dependency"
    keys: ClassVar = {"package": "package", "path": "path", "is": "version", "in": "place"}
    required = ("package", "path")

    package: str
    version: str = ""  # as the text gives it: 18, 2.x or 3.10+

    def look(self, tree: Worktree) -> Result | Absence:
        if not manifests.is_manifest(self.path):
            raise Unrunnable(f"{self.path} is not a kind of manifest that is read")
        own = declared(tree.read_own(self.path), self.path, self.package)
        if allows(own, self.version) and not agrees(own, self.version):
            # A range that merely takes the version leaves it to the lock file, if there is one.
            own = locked(own[0], self.path, tree.text) or own
        if allows(own, self.version):
            return self._found_in(self.path)
        absence = self._absence(tree, own)
        has_version = bool(_versions(own))
        try:
            others = {} if self.place and has_version else self._other_manifests(tree)
        except Unrunnable:
            others = {}
            if not has_version:
                absence.doubt = absence.doubt or "another manifest may have it"
        absence.files = [self.path, *others]
        for path, found in others.items():
            if agrees(found, self.version):
                if not has_version:
                    return self._found_in(path)
                # The manifest nearest the root speaks for the project, whatever one of its packages still has.
                if path.count("/") <= self.path.count("/"):
                    absence.doubt = f"{path} still has {self.version}"
            elif not has_version and (now := min(_versions(found), default=())):
                absence.detail = self._differs(now, path)
                absence.doubt = f"{self.version} allows that" if self._allows(now) else ""
        if not own and not others:
            self._weigh_removal(tree, absence)
        return absence

    def holds_in(self, text: str) -> bool:
        return agrees(declared(text, self.path, self.package, strict=False), self.version)

    def corrected_to(self, now: str) -> Self:
        return replace(self, version=now, seen="")

    @property
    def subject(self) -> str:
        return self.version or self.package

    @property
    def owner(self) -> str:
        return self.package

    @property
    def keywords(self) -> tuple[str, ...]:
        return (self.package, self.version.rstrip("+"), self.place)

    def covers(self, claim: Mention) -> bool:
        if claim.kind == "value":
            return not claim.value and claim.given == self.version
        return claim.kind == "dependency" and (claim.value, claim.given) == (self.package, self.version)

    def comes_from(self, claim: Mention) -> bool:
        return super().comes_from(claim) and self.fits_place(claim)

    def _found_in(self, path: str) -> Result:
        return self.passed(f"{path} has {self.package} {self.version}".rstrip(), path)

    def _differs(self, now: tuple[int, ...], path: str) -> str:
        return f"{self.package} is now {'.'.join(map(str, now))} in {path}, not {self.version}"

    def _allows(self, now: tuple[int, ...]) -> bool:
        return self.version.endswith("+") and now > lowest(self.version)

    def _absence(self, tree: Worktree, own: list[Requirement]) -> Absence:
        """What its own manifest shows."""
        absence = Absence(self, tree, f"{self.package} is no longer a dependency in {self.path}")
        if versions := _versions(own):
            now = min(versions)
            if len(versions) == 1:
                absence.detail, absence.now = self._differs(now, self.path), _spelled_like(self.version, now)
            else:
                absence.detail = f"{self.package} is no longer {self.version} in {self.path}"
            if self._allows(now) and not any(each.minimum for each in own):
                absence.doubt = f"{self.version} allows that"
        elif own:
            absence.detail = f"{self.path} has {self.package}"
            absence.doubt = "it no longer gives its version"
        return absence

    def _other_manifests(self, tree: Worktree) -> dict[str, list[Requirement]]:
        """Those that declare the package, nearest the root first."""
        paths = [] if self.package == manifests.OWN_VERSION else in_order(tree.files())
        return {
            path: found
            for path in paths
            if path != self.path and (found := declared(tree.text(path), path, self.package, strict=False))
        }

    def _weigh_removal(self, tree: Worktree, absence: Absence) -> None:
        """No manifest declares it. Note on `absence` why the project may use it all the same."""
        if manifests.is_platform(self.package):
            absence.detail = f"{self.path} no longer gives a version of {self.package}"
            absence.doubt = "the project may still use it"
        elif path := self._still_named_in(tree):
            absence.doubt = f"{path} still names it, in a way that is not understood"
        elif not absence.doubt and not self.version and (self.package[0].isupper() or self.incidental):
            # A word of prose may mean a protocol or a service rather than the package of its name.
            self._look_in_source(tree, absence)

    def _still_named_in(self, tree: Worktree) -> str:
        """Its own manifest, or one that is not read.

        A library is often still there as `@scope/NAME` or `NAME-core`, and `cargo-NAME` as `owner/NAME`.
        """
        spellings = "|".join(map(re.escape, (self.package, manifests.key(self.package))))
        spellings += rf"|(?<!@)[\w-]+/{re.escape(self.package.rpartition('-')[2])}"
        named = re.compile(rf"(?i)(?<![\w-])(?:{spellings})(?:[-_](?:core|binary)|\d+)?(?![\w-])")
        unread = [path for path in tree.files() if path.endswith(manifests.UNREAD)]
        if not tree.exists(self.path):  # Another tool's manifest may have taken its place.
            beside = (path for path in tree.files() if dirname(path) == dirname(self.path))
            unread += (path for path in beside if file_types.of(path) == file_types.CONFIG)
        code = {path: syntax.parse(tree.text(path), path).code for path in (self.path, *unread)}
        return next((path for path in code if named.search(code[path])), "")

    def _look_in_source(self, tree: Worktree, absence: Absence) -> None:
        if "/" in self.path and not tree.exists(self.path):
            absence.doubt = "only that part of the project may have gone"
            return
        spellings = (self.package, self.package.lower())
        found = tree.files_with(*spellings)
        own = sorted(path for files in found for path in files if not file_types.is_peripheral(path))
        for path in own[:_EXAMINED]:
            if any(names.role_in(tree.text(path), path, spelling) for spelling in spellings):
                absence.doubt, absence.files = f"{path} still has the name", [*absence.files, path]
                return


def _versions(requirements: list[Requirement]) -> set[tuple[int, ...]]:
    return {lowest(each.version) for each in requirements} - {()}


def _spelled_like(stated: str, version: tuple[int, ...]) -> str:
    numbers = re.sub(r"(?:\.x)*\+?$", "", stated)
    return ".".join(map(str, version[: numbers.count(".") + 1])) + stated[len(numbers) :]
