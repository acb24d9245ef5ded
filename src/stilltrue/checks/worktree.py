"""One checkout as the checks see it, with what has been read from it so far. Light."""

from __future__ import annotations

import os
import time

from stilltrue.checks import content, generated
from stilltrue.checks.git_files import LEFT_OUT, TRACKED, UNTRACKED, Checkout, GitIndex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.listing import Listing
    from stilltrue.checks.symbols import Symbols

_PROMPT_BYTES = 2 << 20
_PROMPT_WALK_SECONDS = 0.01
_KEPT_CHARACTERS = 32 << 20


class Worktree:
    """Answers from git when `processes` are allowed, and otherwise from git's files, as far as those go."""

    def __init__(self, root: str, processes: bool, deadline: float) -> None:
        self.root = root
        self.processes = processes
        self.deadline = deadline
        self.checkout = Checkout(root)
        self._texts: dict[str, str] = {}
        self._located: dict[str, str] = {}
        self._broken: dict[str, bool] = {}
        self._kept = 0
        self._listing: Listing | None = None
        self._symbols: Symbols | None = None
        self._index: GitIndex | None = None
        self._walked: list[str] | None = None

    @property
    def listing(self) -> Listing:
        if self._listing is None:
            from stilltrue.checks.listing import Listing

            self._listing = Listing(self.checkout, self.deadline)
        return self._listing

    @property
    def symbols(self) -> Symbols:
        if self._symbols is None:
            from stilltrue.checks.symbols import Symbols

            self._symbols = Symbols(self.listing, self.deadline)
        return self._symbols

    def text(self, path: str) -> str:
        if (text := self._texts.get(path)) is None:
            limit = content.MAX_BYTES if self.processes else _PROMPT_BYTES
            text = content.read_text(self.locate(path), path, limit)
            self._kept += len(text)
            if self._kept < _KEPT_CHARACTERS:
                self._texts[path] = text
        return text

    def locate(self, path: str) -> str:
        if (full := self._located.get(path)) is None:
            full = os.path.join(self.root, os.path.expanduser(path) if path[0] == "~" else path)
            self._located[path] = full
        return full

    def is_behind_broken_link(self, full: str) -> bool:
        """A link to something unbuilt or unmounted says nothing about what lies beyond it."""
        path = full
        while path not in self._broken and not os.path.lexists(path) and path != os.path.dirname(path):
            path = os.path.dirname(path)
        if path not in self._broken:
            self._broken[path] = os.path.islink(path) and not os.path.exists(path)
        self._broken[full] = self._broken[path]
        return self._broken[full]

    def tracking(self, path: str) -> str:
        """One of git_files' four states."""
        if not self.processes:
            return self._git_index().state(path)
        if tag := self.listing.index.get(path):
            return LEFT_OUT if tag == "S" else TRACKED
        if path in self.listing.left_out:
            return LEFT_OUT
        return TRACKED if path in self.listing.tracked else UNTRACKED

    def find(self, name: str) -> str:
        """A file whose path ends in `name`; empty if there is none."""
        if self.processes:
            paths = self.listing.by_name.get(name.rpartition("/")[2], [])
        else:
            if self._walked is None:
                self._walked = generated.walk(self.root, time.monotonic() + _PROMPT_WALK_SECONDS) or []
            paths = self._walked or [name, *self._git_index().ending_in(name)]
        found = (path for path in paths if f"/{path}".endswith(f"/{name}"))
        return min((path for path in found if os.path.exists(self.locate(path))), default="")

    def _git_index(self) -> GitIndex:
        if self._index is None:
            self._index = GitIndex(self.checkout.git_dir)
        return self._index


def is_outside(path: str) -> bool:
    return path.startswith(("~", "../")) or os.path.isabs(path)
