"""Checks from a note's own words: only those that pass now, and whose failure would undo the note."""

from __future__ import annotations

import os
import posixpath
import tempfile
from functools import cached_property

from stilltrue.checks import content, generated, spec, tasks
from stilltrue.checks.anchor import is_absolute, seen_mark
from stilltrue.checks.derive.mentions import Mention, mentions
from stilltrue.checks.git_files import Checkout, machine
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Unrunnable

MAX_DERIVED = 16


class Deriver:
    """Derives checks for notes of the checkout `root` (None for global notes) written in `folder`.

    It remembers what it has looked up, so make one for each batch of notes.
    """

    def __init__(self, root: str | None, folder: str | None = None) -> None:
        self._root = root
        within = generated.inside(os.path.abspath(folder), root) if root and folder else None
        self._bases = [within, ""] if within and within != "." else [""]
        self._specs: dict[tuple[str, str, str, str], str] = {}
        self._targets: dict[str, set[str]] = {}

    def derive(self, text: str) -> list[str]:
        found = mentions(text)
        kept: dict[str, bool] = {}
        for mention in found:
            key = (mention.value, mention.runner, mention.line, mention.folder)
            if key not in self._specs:
                self._specs[key] = self._spec(mention)
            # Named twice, and disowned once ("`a.sh` is old; delete `a.sh`"), is disowned.
            if (check := self._specs[key]) and kept.get(check, True):
                # Its patterns are slow to compile, and most notes name nothing that exists.
                from stilltrue.checks.derive.reliance import relied_on

                kept[check] = relied_on(text, mention, found)
        return [check for check, relied in kept.items() if relied][:MAX_DERIVED]

    @cached_property
    def _listing(self) -> Listing:
        return Listing(Checkout(self._root or ""))

    def _spec(self, mention: Mention) -> str:
        try:
            check = self._command(mention) if mention.runner else self._file(mention)
            if check is None:
                return ""
            if "machine" not in check:
                check["seen"] = seen_mark(self._listing, check)
        except (OSError, ValueError, Unrunnable):
            return ""
        return spec.spell({**check, "derived": "yes"})

    def _file(self, mention: Mention) -> dict[str, str] | None:
        written = mention.value if os.name == "nt" else mention.value.replace("\\", "/")
        check = self._absolute(written) if is_absolute(written) else self._relative(written)
        if check is None:
            return None
        full = os.path.join(self._root or "", os.path.expanduser(check["path"]))
        if os.path.isdir(full) and generated.holds_only_litter(full):
            return None
        by_line = mention.line and "name" not in check and os.path.isfile(full)
        if by_line and content.has_line(content.read_text(full, full), int(mention.line)):
            check["line"] = mention.line
        return {"kind": "file", **check}

    def _absolute(self, written: str) -> dict[str, str] | None:
        full = os.path.normpath(os.path.expanduser(written))
        if not os.path.isabs(full) or not os.path.exists(full):
            return None
        if self._root and (path := generated.inside(full, self._root)):
            return {"path": path} if path != "." and self._is_source(path) else None
        # One part alone, such as /home or /media, is more often a route than a folder.
        if full.count(os.sep) < 2 or _is_volatile(full) or is_generated(full.replace(os.sep, "/"), False):
            return None
        return {"path": written.rstrip("/") if written.startswith("~") else full, "machine": machine()}

    def _relative(self, written: str) -> dict[str, str] | None:
        if self._root is None:
            return None
        written = written.replace("\\", "/")
        name = posixpath.normpath(written)
        loose = not written.startswith(("./", "../")) and not written.endswith("/")
        for path in candidates(written, self._bases):
            if os.path.exists(os.path.join(self._root, path)):
                if not self._is_source(path):
                    return None
                # A bare name says nothing of where the file is, so the note survives its moving.
                bare = loose and "/" not in name and os.path.isfile(os.path.join(self._root, path))
                return {"path": path, "name": name} if bare else {"path": path}
        if loose:
            for path in namesakes(self._listing.by_name, name):
                if os.path.exists(os.path.join(self._root, path)) and self._is_source(path):
                    return {"path": path, "name": name}
        return None

    def _command(self, mention: Mention) -> dict[str, str] | None:
        if self._root is None:
            return None
        for path in runner_files(mention, self._bases):
            if path not in self._targets:
                folder, name = os.path.split(os.path.join(self._root, path))
                # Listed, since on some disks "makefile" would answer for "Makefile".
                exists = os.path.isfile(os.path.join(folder, name)) and name in os.listdir(folder)
                self._targets[path] = tasks.Definitions(self._root, path).names if exists else set()
            if mention.value in self._targets[path] and self._is_source(path):
                return {"kind": "grep", "path": path, "target": mention.value}
        return None

    def _is_source(self, path: str) -> bool:
        return not is_generated(path, path in self._listing.committed) and not self._listing.is_ignored(path)


def candidates(written: str, bases: list[str]) -> list[str]:
    """Where in the checkout a relative path could be, nearest first."""
    paths = (posixpath.normpath(posixpath.join(base, written)) for base in bases)
    return [path for path in paths if path not in (".", "..") and not path.startswith(("../", "/", "~"))]


def namesakes(by_name: dict[str, list[str]], name: str) -> list[str]:
    """The paths that end in `name`, shallowest first."""
    found = (path for path in by_name.get(name.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{name}"))
    return sorted(found, key=lambda path: (path.count("/"), path))


def runner_files(mention: Mention, bases: list[str]) -> list[str]:
    """The files that could define what a command runs, nearest first."""
    names = [posixpath.join(mention.folder, name) for name in tasks.FILES[mention.runner]]
    return [path for base in bases for name in names for path in candidates(name, [base])]


def is_generated(path: str, committed: bool) -> bool:
    parts = path.split("/")
    if not generated.GENERATED.isdisjoint(parts):
        return True
    if committed:
        return False
    usual = not is_absolute(path) and not generated.USUALLY_GENERATED.isdisjoint(parts)
    return usual or path.endswith(generated.GENERATED_ENDINGS)


def _is_volatile(path: str) -> bool:
    home = os.path.expanduser("~")
    for folder in (*generated.VOLATILE, tempfile.gettempdir()):
        # A home that is itself under such a folder, as in a container, is still a home.
        if generated.inside(path, folder) and not (
            generated.inside(home, folder) and generated.inside(path, home)
        ):
            return True
    return False
