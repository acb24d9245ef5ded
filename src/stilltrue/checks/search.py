"""Which files hold a word. Words are gathered first, so that the project is read once for them all."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

from stilltrue.checks import file_types, git_grep
from stilltrue.checks.git_grep import Hits
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Deferred, OutOfTime, Unrunnable

_UNTRACKED = 2000  # files, in a git checkout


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
