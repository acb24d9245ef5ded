"""Checks for text whose time of writing is unknown: git's history stands in for it."""

from __future__ import annotations

import os
import posixpath
import re
from functools import cached_property

from stilltrue.checks import generated, spec, tasks
from stilltrue.checks.anchor import is_absolute
from stilltrue.checks.derive import candidates, is_generated, namesakes, runner_files, words
from stilltrue.checks.derive.mentions import Mention, mentions
from stilltrue.checks.derive.reliance import relied_on
from stilltrue.checks.history import LOG
from stilltrue.checks.listing import Listing, group_by_name
from stilltrue.checks.result import Unrunnable


class HistoryDeriver:
    """Finds what a text means among what a checkout has or once had. The checker then gives the verdict."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._root = listing.checkout.root
        self._targets: dict[str, set[str]] = {}

    def checks(
        self, text: str, bases: list[str], *, context: str = "", commands_only: bool = False
    ) -> list[dict[str, str]]:
        """Compiled checks for a text whose relative paths start from one of `bases`, nearest first."""
        found = mentions(text)
        checks = {}
        # "In `web/`, start from `src/main.ts`": a folder that is named is a place to look.
        named = (path for m in (*found, *mentions(context)) for path in candidates(m.value, bases))
        folders = [path for path in named if os.path.isdir(os.path.join(self._root, path))]
        bases = [*bases, *folders, *map(posixpath.dirname, folders)]
        for mention in found:
            if (mention.runner or not commands_only) and relied_on(text, mention, found):
                try:
                    check = self._command(mention, bases) if mention.runner else self._file(mention, bases)
                except (OSError, ValueError, Unrunnable):
                    continue
                if check:
                    # A link names its file twice: by its name, and by its path.
                    checks[check["path"], check.get("line"), check.get("target")] = check | {"derived": "yes"}
        return [{**check, "spec": spec.spell(check)} for check in checks.values()]

    def _file(self, mention: Mention, bases: list[str]) -> dict[str, str] | None:
        written = mention.value.replace("\\", "/")
        if is_absolute(written):
            full = os.path.expanduser(written)
            if (within := generated.inside(full, self._root)) is None:
                # Outside the checkout there is no history, so such a path can pass but never fail.
                return {"kind": "file", "path": written} if os.path.exists(full) and "/" in full[1:] else None
            written, bases = "./" + within, [""]
        path, by_name = self._meaning(written, bases)
        if not path or is_generated(path, path in self._listing.tracked or not self._exists(path)):
            return None
        check = {"kind": "file", "path": path}
        if by_name:
            check["name"] = posixpath.normpath(written)
        elif mention.line:
            check["line"] = mention.line
        return check

    def _meaning(self, written: str, bases: list[str]) -> tuple[str, bool]:
        """The path that is meant, and whether the text gives only the end of it."""
        name = posixpath.normpath(written)
        exact = candidates(written, bases)
        if path := next(filter(self._exists, exact), ""):
            return path, False
        loose = not written.startswith(("./", "../"))
        alike = [path for path in namesakes(self._present, name) if loose and self._exists(path)]
        # `src/app.ts` may be any package's. It was the root's only if the root had one, and one other has.
        if alike and not ("/" in name and len(alike) == 1 and exact and exact[0] in self._past):
            return alike[0], True
        # In a package's own file, `docs/` is too common a name to mean one that the root once had.
        likely = exact if "/" in name else exact[:1]
        if path := next((path for path in likely if path in self._past), ""):
            return path, False
        if loose and _is_file_name(name):
            near = [path for path in namesakes(self._past_by_name, name) if path.startswith(bases[0])]
            if near:
                return near[0], True
        plainly_a_path = " " not in name and (written.endswith("/") or _is_file_name(name))
        return exact[0] if exact and plainly_a_path else "", False

    def _command(self, mention: Mention, bases: list[str]) -> dict[str, str] | None:
        nearest = [path for path in runner_files(mention, bases) if self._exists(path)]
        # The text may be about another package of the repository, and say so only in its prose.
        others = [path for name in tasks.FILES[mention.runner] for path in namesakes(self._present, name)]
        for path in (*nearest, *others):
            if mention.value in self._defined(path):
                return {"kind": "grep", "path": path, "target": mention.value}
        return {"kind": "grep", "path": nearest[0], "target": mention.value} if nearest else None

    def _defined(self, path: str) -> set[str]:
        if path not in self._targets:
            try:
                self._targets[path] = tasks.Definitions(self._root, path).names
            except (OSError, Unrunnable):
                self._targets[path] = set()
        return self._targets[path]

    def _exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._root, path))

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        return group_by_name(generated.with_folders([*self._listing.index, *self._listing.untracked]))

    @cached_property
    def _past(self) -> set[str]:
        """Every file and folder that HEAD's history has held."""
        if not self._listing.checkout.git_dir:
            return set()
        options = ("--name-only", "--diff-filter=AD", "--format=", "--ignore-missing", "HEAD", "--")
        return generated.with_folders([*self._listing.fields(*LOG, *options), *self._listing.index])

    @cached_property
    def _past_by_name(self) -> dict[str, list[str]]:
        return group_by_name(self._past)


def _is_file_name(name: str) -> bool:
    """Whether a name is a file's, rather than an attribute's or a domain's."""
    return bool(
        re.search(rf"(?:^|/)(?!\.\w+\.\w+$)[^/]+\.(?:{words.FILE_ENDINGS})$|^(?:{words.BARE_NAMES})$", name)
    )
