"""The project at one revision: the work tree as it is now, or a commit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from stilltrue.checks.listing import Listing
from stilltrue.checks.memo import memoized

Selector = Callable[[Iterable[str]], list[str]]


class Snapshot(ABC):
    """It keeps what it has read. A question that git cannot answer raises Unrunnable."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.root = listing.root

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def is_source(self, path: str) -> bool:
        """Whether a path that exists is the project's own, rather than generated or local."""

    @abstractmethod
    def text(self, path: str) -> str:
        """Empty for a file that is missing or cannot be read."""

    @abstractmethod
    def files_with(self, *words: str) -> list[dict[str, bool]]:
        """The files of each word, each with whether it seems to declare the word. Raises Deferred."""

    @abstractmethod
    def select(self, selector: Selector) -> list[str]:
        """The files that `selector` picks by their paths, in its order."""

    @abstractmethod
    def _named(self, name: str) -> Iterable[str]:
        """The paths with this last part, among which are all that exist."""

    @memoized
    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends in `name`, shallowest first."""
        alike = (path for path in self._named(name.rpartition("/")[2]) if f"/{path}".endswith(f"/{name}"))
        return sorted(filter(self.exists, alike), key=lambda path: (path.count("/"), path))
