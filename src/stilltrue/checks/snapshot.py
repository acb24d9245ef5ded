"""The project at one revision: the work tree as it is now, or a commit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from typing import Any, TypeVar

from stilltrue.checks.listing import Listing

Value = TypeVar("Value")
Selector = Callable[[Iterable[str]], list[str]]


class Snapshot(ABC):
    """It keeps what it has read. A question that git cannot answer raises Unrunnable."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.root = listing.root
        self._cache: dict[Hashable, Any] = {}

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
    def _selected(self, selector: Selector) -> list[str]:
        """What a selector picks of some paths, among which are all the files."""

    @abstractmethod
    def _has_file(self, path: str) -> bool:
        """Whether one of those paths is a file here."""

    @abstractmethod
    def _named(self, name: str) -> Iterable[str]:
        """The paths with this last part, among which are all that exist."""

    def select(self, selector: Selector) -> list[str]:
        """The files that `selector` picks by their paths, in its order."""
        return self.cached(Snapshot._select, selector)

    def files_in(self, folder: str, *, nested: bool = True) -> list[str]:
        """In order. `folder` is empty for the root."""
        prefix = f"{folder}/".lstrip("/")
        paths = self._selected(sorted)
        start = bisect_left(paths, prefix)
        inside = takewhile(lambda path: path.startswith(prefix), paths[start:])
        return [
            path for path in inside if (nested or "/" not in path[len(prefix) :]) and self._has_file(path)
        ]

    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends in `name`, shallowest first."""
        return self.cached(Snapshot._ending_in, name)

    def cached(self, make: Callable[..., Value], *args: Hashable) -> Value:
        """`make(self, *args)`, worked out once for all who ask."""
        if (make, args) not in self._cache:
            self._cache[make, args] = make(self, *args)
        value: Value = self._cache[make, args]
        return value

    def _select(self, selector: Selector) -> list[str]:
        return list(filter(self._has_file, self._selected(selector)))

    def _ending_in(self, name: str) -> list[str]:
        alike = (path for path in self._named(name.rpartition("/")[2]) if f"/{path}".endswith(f"/{name}"))
        return sorted(filter(self.exists, alike), key=lambda path: (path.count("/"), path))
