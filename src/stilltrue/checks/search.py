"""Which files hold a word. Words are gathered first, so that the project is read once for them all."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from stilltrue.checks import file_types, git_grep
from stilltrue.checks.git_grep import Hits, Version
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Deferred, OutOfTime, Unrunnable

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_UNTRACKED = 2000  # files, in a git checkout
_COMMON = 40  # files: a word that more of them have is not sought in old versions


class Search:
    """Searches the code and configuration of a work tree. It passes over what git ignores."""

    def __init__(self, listing: Listing, read: Callable[[str], str], deadline: float) -> None:
        self._listing = listing
        self._read = read
        self._deadline = deadline
        self._wanted: set[str] = set()
        self._failure: Unrunnable | None = None
        self.hits: Hits = {}

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        """The files of each word. Raises Deferred until `run` has been called, or Unrunnable."""
        if self._failure:
            raise self._failure
        if missing := [word for word in words if word not in self.hits]:
            self._wanted.update(missing)
            raise Deferred
        return [self.hits[word] for word in words]

    def run(self) -> None:
        words, self._wanted = self._wanted, set()
        if not words:
            return
        try:
            tracked = git_grep.in_tracked(self._listing, words) if self._listing.is_git else {}
            untracked = self._in_untracked(words)
        except Unrunnable as error:
            self._failure = error
            return
        self.hits |= {word: tracked.get(word, {}) | untracked[word] for word in words}

    def _in_untracked(self, words: set[str]) -> Hits:
        """`git grep --untracked` would pass over the tracked files that match an ignore rule."""
        hits: Hits = {word: {} for word in words}
        paths = list(filter(file_types.is_searched, self._listing.untracked))
        for path in paths[:_UNTRACKED] if self._listing.is_git else paths:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            text = self._read(path)
            for word in words:
                if word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text):
                    hits[word][path] = False
        return hits


class PastSearch:
    """Searches the files of earlier commits that have changed since. It may read the project several times over."""

    def __init__(self, listing: Listing, present: Search) -> None:
        self._listing = listing
        self._present = present
        self._hits: dict[str, dict[Version, bool]] = defaultdict(dict)
        self._searched: dict[str, set[str]] = defaultdict(set)  # words, by commit
        self._wanted: dict[str, set[str]] = defaultdict(set)
        self._failure: Unrunnable | None = None
        self._started: Future[None] | None = None

    def versions_with(self, commit: str, words: Iterable[str]) -> dict[str, dict[Version, bool]]:
        """The versions of each word that is rare today, other commits' among them. Raises as `Search.files_with`."""
        rare = self.want(commit, words)
        if rare <= self._searched[commit]:
            return {word: self._hits[word] for word in rare}
        raise self._failure or Deferred

    def want(self, commit: str, words: Iterable[str]) -> set[str]:
        """Has the next search look for those of the words that are known to be rare today, and returns them."""
        today = self._present.hits
        rare = {word for word in words if word in today and len(today[word]) <= _COMMON}
        self._wanted[commit] |= rare
        return rare

    def start(self, pool: Executor) -> None:
        """Begins a search that `run` will wait for, so that git works while the caller does."""
        self._started = pool.submit(self._search, self._take_wanted())

    def run(self) -> None:
        if self._failure:
            return
        try:
            if self._started:
                self._started.result()
            self._search(self._take_wanted())
        except Unrunnable as error:
            self._failure = error

    def _take_wanted(self) -> dict[str, set[str]]:
        wanted, self._wanted = self._wanted, defaultdict(set)
        return {commit: new for commit, words in wanted.items() if (new := words - self._searched[commit])}

    def _search(self, wanted: dict[str, set[str]]) -> None:
        if wanted:
            words, versions = set[str]().union(*wanted.values()), self._listing.old_versions(wanted, "DMT")
            for word, found in git_grep.in_versions(self._listing, words, versions).items():
                self._hits[word] |= found
            for commit in wanted:
                self._searched[commit] |= words
