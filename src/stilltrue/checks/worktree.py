"""One checkout as the checks see it, with what has been read from it so far."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from typing import Any, TypeVar

from stilltrue.checks import content, generated
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.search import Search

_KEPT_CHARACTERS = 32 << 20

Value = TypeVar("Value")


class Worktree:
    """`deadline` is a time on the monotonic clock. `command_seconds` limits each cmd check."""

    def __init__(self, root: str, deadline: float = math.inf) -> None:
        self.root = root
        self.deadline = deadline
        self.command_seconds = math.inf
        self.listing = Listing(root, deadline)
        self.search = Search(self.listing, self.own_text, deadline)
        self._cache: dict[tuple[object, ...], Any] = {}
        self._real_folders: dict[str, bool] = {}
        self._texts: dict[str, str] = {}
        self._kept = 0

    def cached(self, make: Callable[..., Value], *args: str) -> Value:
        """`make(self, *args)`, worked out once for all the checks that ask."""
        if (make, args) not in self._cache:
            self._cache[make, args] = make(self, *args)
        value: Value = self._cache[make, args]
        return value

    def other(self, root: str) -> Worktree:
        """Another checkout, with the same deadline."""
        return self if root == self.root else self.cached(_other, root)

    def repository(self, repo: str) -> str:
        """The folder that a check's `repo=` names. Raises Unrunnable if it is not there."""
        if not os.path.isdir(folder := self.locate(repo)):
            raise Unrunnable(f"there is no repository at {repo}")
        return folder

    def files(self) -> list[str]:
        """Every file that git does not ignore. Raises Unrunnable if they cannot be listed in time."""
        return [*self.listing.index, *self.listing.untracked]

    def exists(self, path: str) -> bool:
        return os.path.exists(self.locate(path))

    def is_own(self, path: str) -> bool:
        """Whether a path that the project's own files may have chosen is safe to read.

        A link can lead anywhere, so its target has to be one of the project's files.
        """
        folder = os.path.dirname(self.locate(path))
        if folder not in self._real_folders:
            within = generated.inside(os.path.realpath(folder), os.path.realpath(self.root))
            self._real_folders[folder] = within == (os.path.dirname(path) or ".")
        return (self._real_folders[folder] and not os.path.islink(self.locate(path))) or self.is_listed(path)

    def is_listed(self, path: str) -> bool:
        """Whether a path, with its links followed, is in the checkout, and neither in `.git` nor ignored.

        What exists must be in git's own list, so no other spelling of a name gets by. Raises Unrunnable.
        """
        real = generated.inside(os.path.realpath(self.locate(path)), os.path.realpath(self.root))
        if real is None or ".git" in real.lower().split("/"):
            return False
        if real == "." or not self.exists(real) or real in self.listing.tracked:
            return True
        return real in self.listing.by_name.get(real.rpartition("/")[2], ())

    def own_text(self, path: str, *, strict: bool = False) -> str:
        """A file of the project, or nothing if it is missing or, unless `strict`, cannot be read.

        What these reads find is quoted to the agent, so they follow a link only to another of its files.
        """
        try:
            if not self.cached(Worktree.is_own, path):
                raise Unrunnable(f"{path} is not one of the project's files")
            return self.text(path)
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except (OSError, ValueError, Unrunnable):
            if strict:
                raise
            return ""

    def text(self, path: str) -> str:
        if (text := self._texts.get(path)) is None:
            text = content.read_text(self.locate(path), path)
            self._kept += len(text)
            if self._kept < _KEPT_CHARACTERS:
                self._texts[path] = text
        return text

    def locate(self, path: str) -> str:
        return os.path.join(self.root, os.path.expanduser(path))

    def is_behind_broken_link(self, full: str) -> bool:
        """A link to something unbuilt or unmounted says nothing about what lies beyond it."""
        while not os.path.lexists(full) and full != os.path.dirname(full):
            full = os.path.dirname(full)
        return os.path.islink(full) and not os.path.exists(full)

    def find(self, name: str) -> str:
        """A file or folder whose path ends in `name`; empty if there is none."""
        alike = self.listing.by_name.get(name.rpartition("/")[2], [])
        return min(
            (path for path in alike if f"/{path}".endswith(f"/{name}") and self.exists(path)), default=""
        )


def _other(tree: Worktree, root: str) -> Worktree:
    return Worktree(root, tree.deadline)
