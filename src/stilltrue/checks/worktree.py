"""One checkout as the checks see it, with what has been read from it so far. Light."""

from __future__ import annotations

import os
import time

from stilltrue.checks import content, generated
from stilltrue.checks.git_files import LEFT_OUT, TRACKED, UNTRACKED, Checkout, GitIndex
from stilltrue.checks.result import Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.listing import Listing
    from stilltrue.checks.search import Search
    from stilltrue.checks.symbols import Symbols
    from stilltrue.checks.tasks import Definitions

_PROMPT_BYTES = 2 << 20
_PROMPT_WALK_SECONDS = 0.03
_SMALL_INDEX_BYTES = 40_000  # some 400 files
_LARGE_INDEX_BYTES = 400_000
_KEPT_CHARACTERS = 32 << 20


class Worktree:
    """Answers from git when `processes` are allowed, and otherwise from git's files, as far as those go."""

    def __init__(self, root: str, processes: bool, deadline: float) -> None:
        self.root = root
        self.processes = processes
        self.deadline = deadline
        self.checkout = Checkout(root)
        self.tasks: dict[tuple[str, str], Definitions] = {}
        self._search: Search | None = None
        self._own: set[str] = set()
        self._real_folders: dict[str, bool] = {}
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

    @property
    def search(self) -> Search:
        if self._search is None:
            from stilltrue.checks.search import Search

            self._search = Search(self)
        return self._search

    def files(self) -> list[str]:
        """Every file that git does not ignore. Raises Unrunnable if they cannot be listed in time."""
        if self.processes:
            return [*self.listing.index, *self.listing.untracked]
        if self._walked is None:
            seconds = _PROMPT_WALK_SECONDS * self.is_small()
            self._walked = generated.walk(self.root, time.monotonic() + seconds) or []
        if not self._walked:
            raise Unrunnable("the project is too large to search here")
        return self._walked

    def is_small(self) -> bool:
        """Whether a hook could search it with no process."""
        return self._index_bytes() < _SMALL_INDEX_BYTES

    def is_large(self) -> bool:
        """Whether merely asking git what has changed would hold up a session's start."""
        return self._index_bytes() > _LARGE_INDEX_BYTES

    def _index_bytes(self) -> int:
        index = os.path.join(self.checkout.git_dir, "index")
        return os.path.getsize(index) if os.path.isfile(index) else 0

    def exists(self, path: str) -> bool:
        return os.path.exists(self.locate(path))

    def is_own(self, path: str) -> bool:
        """Whether a path stays inside the checkout when its links are followed."""
        full = self.locate(path)
        folder = os.path.dirname(full)
        if generated.is_outside(path) or os.path.islink(full):
            return generated.inside(os.path.realpath(full), os.path.realpath(self.root)) is not None
        if folder not in self._real_folders:
            real = generated.inside(os.path.realpath(folder), os.path.realpath(self.root))
            self._real_folders[folder] = real is not None
        return self._real_folders[folder]

    def own_text(self, path: str, *, strict: bool = False) -> str:
        """A file of the project, or nothing if it is missing or, unless `strict`, cannot be read.

        What these reads find is quoted to the agent, so they never follow a link out of the checkout.
        """
        try:
            if path not in self._own and not self.is_own(path):
                raise Unrunnable(f"{path} leads out of the checkout")
            self._own.add(path)
            return self.text(path)
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except (OSError, ValueError, Unrunnable):
            if strict:
                raise
            return ""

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
        """A file or folder whose path ends in `name`; empty if there is none."""
        if self.processes:
            paths = self.listing.by_name.get(name.rpartition("/")[2], [])
        else:
            try:
                paths = list(generated.with_folders(self.files()))
            except Unrunnable:
                paths = [name, *self._git_index().ending_in(name)]
        return min(
            filter(self.exists, (path for path in paths if f"/{path}".endswith(f"/{name}"))), default=""
        )

    def _git_index(self) -> GitIndex:
        if self._index is None:
            self._index = GitIndex(self.checkout.git_dir)
        return self._index
