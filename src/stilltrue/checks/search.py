"""Which files hold a word. Words are gathered first, so that the project is read once for them all."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import groupby

from stilltrue.checks import file_types
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Deferred, OutOfTime, Unrunnable

Hits = dict[str, dict[str, bool]]  # for each word its files, each with whether it seems to declare the word

_UNTRACKED = 2000  # files, in a git checkout
_PATTERN_CHARACTERS = 12_000  # within PCRE's limit on a pattern, and Windows' on a command line
_DECLARING = "class|def|function|fn|func|type|interface|struct|enum|trait|const"
_GREP = ("grep", "-I", "-o", "-z", "--no-line-number", "--no-column", "--no-color", "--no-textconv")


class Search:
    """Searches the code and configuration of a work tree. It passes over what git ignores."""

    def __init__(self, listing: Listing, read: Callable[[str], str], deadline: float) -> None:
        self._listing = listing
        self._read = read
        self._deadline = deadline
        self._hits: Hits = {}
        self._wanted: set[str] = set()
        self._failure: Unrunnable | None = None

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        """The files of each word. Raises Deferred until `run` has been called, or Unrunnable."""
        if self._failure:
            raise self._failure
        if missing := [word for word in words if word not in self._hits]:
            self._wanted.update(missing)
            raise Deferred
        return [self._hits[word] for word in words]

    def count(self, word: str) -> int:
        """How many files a word was found in, if it has been searched for."""
        return len(self._hits.get(word, ()))

    def run(self) -> None:
        words, self._wanted = self._wanted, set()
        if not words:
            return
        try:
            tracked, untracked = self._in_tracked(words), self._in_untracked(words)
        except Unrunnable as error:
            self._failure = error
            return
        self._hits |= {word: tracked.get(word, {}) | untracked[word] for word in words}

    def _in_tracked(self, words: set[str]) -> Hits:
        if not self._listing.is_git:
            return {}
        excluded = (f":(exclude)*{ending}" for ending in file_types.PROSE_ENDINGS)
        hits = grep(self._listing, words, "--no-recurse-submodules", "--", *excluded)
        searched = set(filter(file_types.is_searched, set[str]().union(*hits.values())))
        return {word: {path: files[path] for path in files.keys() & searched} for word, files in hits.items()}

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


def grep(listing: Listing, words: Collection[str], *where: str) -> Hits:
    """The files, or the blobs, in which git finds each word."""
    hits: Hits = {word: {} for word in words}
    ordered = sorted(words)
    size = max(1, len(ordered) * _PATTERN_CHARACTERS // (sum(map(len, ordered)) + 2 * len(ordered) or 1))
    for start in range(0, len(ordered), size):
        pattern = f"(({_DECLARING}) )?{_trie(ordered[start : start + size])}"
        env = {"GIT_LITERAL_PATHSPECS": "0"}
        try:
            output = listing.run(
                *_GREP, "-P", "-e", rf"(?<!\w){pattern.replace('(', '(?:')}\b", *where, env=env
            )
        except Unrunnable:  # git can be built without PCRE, which is several times quicker
            output = listing.run(*_GREP, "-wE", "-e", pattern, *where, env=env)
        for line in set(output.split(b"\n")):
            path, _, match = os.fsdecode(line).partition("\0")
            keyword, _, word = match.rpartition(" ")
            if word in hits:
                hits[word][path] = hits[word].get(path) or bool(keyword)
            for inner in _within(word) & hits.keys():
                hits[inner].setdefault(path, False)
    return hits


@lru_cache(maxsize=4096)
def _within(word: str) -> frozenset[str]:
    """The shorter words inside one such as `api/order-lines`. Git gives only the longest match at a place."""
    spans = [found.span() for found in re.finditer(r"\w+", word)]
    return frozenset(word[start:end] for start, _ in spans for _, end in spans if start < end) - {word}


def _trie(words: Sequence[str]) -> str:
    """A pattern for sorted words, with their common beginnings drawn out: it is as quick for many as for few."""
    branches = []
    for first, group in groupby(words, key=lambda word: word[:1]):
        if first:
            same = list(group)
            shared = os.path.commonprefix(same)  # noqa: RUF071 (these are words)
            branches.append(
                shared.replace("$", "[$]").replace(".", "[.]") + _trie([word[len(shared) :] for word in same])
            )
    if not branches:
        return ""
    return f"({'|'.join(branches)})" + "?" * (not words[0])
