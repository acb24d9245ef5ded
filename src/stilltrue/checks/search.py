"""Which files hold a word. Words are gathered first, so that the project is read once for them all."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import groupby

from stilltrue.checks import file_types
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Deferred, OutOfTime, Unrunnable

Hits = dict[str, dict[str, bool]]  # for each word its files, each with whether it seems to declare the word
Version = tuple[str, str]  # a path and a blob

_SEARCHED_BYTES = 1 << 20  # of an old version
_UNTRACKED = 2000  # files, in a git checkout
_PATTERN_CHARACTERS = 12_000  # within PCRE's limit on a pattern, and Windows' on a command line
_BLOBS_A_COMMAND = 400
_DECLARING = "class|def|function|fn|func|type|interface|struct|enum|trait|const"
_GREP = (
    "grep",
    "-I",
    "-o",
    "-z",
    "--no-line-number",
    "--no-column",
    "--no-color",
    "--no-textconv",
    "--no-recurse-submodules",
)


class Search:
    """Searches the code and configuration of a work tree and of earlier commits. It passes over what git ignores."""

    def __init__(self, listing: Listing, read: Callable[[str], str], deadline: float) -> None:
        self._listing = listing
        self._read = read
        self._deadline = deadline
        self._hits: Hits = {}
        self._wanted: set[str] = set()
        self._old_hits: dict[str, dict[Version, bool]] = defaultdict(dict)
        self._searched_at: dict[str, set[str]] = defaultdict(set)  # the words, by commit
        self._wanted_at: dict[str, set[str]] = defaultdict(set)
        self._failure: Unrunnable | None = None
        self._old_failure: Unrunnable | None = None

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        """The files of each word. Raises Deferred until `run` has been called, or Unrunnable."""
        if self._failure:
            raise self._failure
        if missing := [word for word in words if word not in self._hits]:
            self._wanted.update(missing)
            raise Deferred
        return [self._hits[word] for word in words]

    def versions_with(self, commit: str, words: Collection[str]) -> dict[str, dict[Version, bool]]:
        """The same for the files of a commit that have changed since. Other commits' versions come with them."""
        if missing := set(words) - self._searched_at[commit]:
            if self._old_failure:
                raise self._old_failure
            self._wanted_at[commit] |= missing
            raise Deferred
        return {word: self._old_hits[word] for word in words}

    def count(self, word: str) -> int:
        """How many files a word was found in, if it has been searched for."""
        return len(self._hits.get(word, ()))

    def run(self) -> None:
        """Searches for all that has been deferred."""
        words, self._wanted = self._wanted, set()
        wanted_at, self._wanted_at = self._wanted_at, defaultdict(set)
        try:
            if words:
                tracked, untracked = self._in_tracked(words), self._in_untracked(words)
                self._hits |= {word: tracked.get(word, {}) | untracked[word] for word in words}
        except Unrunnable as error:
            self._failure = error
        try:
            if wanted_at:
                self._in_commits(set[str]().union(*wanted_at.values()), wanted_at.keys())
        except Unrunnable as error:
            self._old_failure = error

    def _in_commits(self, words: set[str], commits: Collection[str]) -> None:
        """Each blob is read once, however many of the commits have it."""
        paths: dict[str, list[str]] = defaultdict(list)
        # A file's versions are packed as deltas of each other, so together they are much quicker to unpack.
        for path, blob in sorted(self._listing.old_versions(commits, "DMT")):
            if file_types.is_searched(path):
                paths[blob].append(path)
        for word, blobs in _grep_blobs(self._listing, words, _small(self._listing, paths)).items():
            self._old_hits[word] |= {(path, blob): blobs[blob] for blob in blobs for path in paths[blob]}
        for commit in commits:
            self._searched_at[commit] |= words

    def _in_tracked(self, words: set[str]) -> Hits:
        if not self._listing.is_git:
            return {}
        excluded = (f":(exclude)*{ending}" for ending in file_types.PROSE_ENDINGS)
        hits = _grep(self._listing, words, ["--", *excluded], {"GIT_LITERAL_PATHSPECS": "0"})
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


def _small(listing: Listing, blobs: Collection[str]) -> list[str]:
    """Those that git has at hand and that are worth searching."""
    rows = listing.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode()).decode()
    return [
        row[0]
        for row in map(str.split, rows.splitlines())
        if row[1] == "blob" and int(row[2]) <= _SEARCHED_BYTES
    ]


def _grep_blobs(listing: Listing, words: Collection[str], blobs: Sequence[str]) -> Hits:
    """Git searches an index of blobs on all cores, and with half the work of a list of them on its command line."""
    import tempfile  # slow to load, and a hook's check of a note never gets here

    entries = "".join(f"100644 {blob}\t{position:08}-{blob}\n" for position, blob in enumerate(blobs))
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            listing.run(
                "-c", "core.splitIndex=false", "update-index", "--index-info", stdin=entries.encode(), env=env
            )
            batches = [_grep(listing, words, ["--cached"], env)]
    except OSError:  # an agent's read-only sandbox
        starts = range(0, len(blobs), _BLOBS_A_COMMAND)
        batches = [_grep(listing, words, [*blobs[at : at + _BLOBS_A_COMMAND], "--"], {}) for at in starts]
    return {
        word: {name.rpartition("-")[2]: declares for hits in batches for name, declares in hits[word].items()}
        for word in words
    }


def _grep(listing: Listing, words: Collection[str], where: Sequence[str], env: dict[str, str]) -> Hits:
    """The files, or the blobs, in which git finds each word."""
    hits: Hits = {word: {} for word in words}
    ordered = sorted(words)
    size = max(1, len(ordered) * _PATTERN_CHARACTERS // (sum(map(len, ordered)) + 2 * len(ordered) or 1))
    for start in range(0, len(ordered), size):
        pattern = f"(({_DECLARING}) )?{_trie(ordered[start : start + size])}"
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
