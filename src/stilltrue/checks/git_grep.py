"""Asks `git grep` for many whole words at once, in the work tree or in old versions of files."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from stilltrue.checks import file_types
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.snapshot import Snapshot

Hits = dict[str, dict[str, bool]]  # for each word its files, each with whether it seems to declare the word
Version = tuple[str, str]  # a path and a blob

# The pathspec that leaves prose out, and the variable without which git would take it for file names.
BUT_PROSE = ("--", *(f":(exclude)*{ending}" for ending in file_types.PROSE_ENDINGS))
WITH_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_UNTRACKED = 2000  # files, in a git checkout
_SEARCHED_BYTES = 1 << 20  # of an old version
_PATTERN_CHARACTERS = 12_000  # within PCRE's limit on a pattern, and Windows' on a command line
_BLOBS_A_COMMAND = 400
_DECLARING = "class|def|function|fn|func|type|interface|struct|enum|trait|const"
_OPTIONS = (
    "-Ioz",
    "--no-line-number",
    "--no-column",
    "--no-color",
    "--no-textconv",
    "--no-recurse-submodules",
)


def in_worktree(tree: Snapshot, words: Collection[str]) -> Hits:
    """In code and configuration, but not in what git ignores."""
    listing = tree.listing
    hits: Hits = {word: {} for word in words}
    if listing.is_git:
        for word, files in _search(listing, words, BUT_PROSE, WITH_GLOBS).items():
            hits[word] = {path: files[path] for path in filter(file_types.is_searched, files)}
    # `git grep --untracked` would pass over the tracked files that match an ignore rule.
    untracked = list(filter(file_types.is_searched, listing.untracked))
    for path in untracked[:_UNTRACKED] if listing.is_git else untracked:
        listing.check_deadline()
        text = tree.text(path)
        for word in words:
            if word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text):
                hits[word][path] = False
    return hits


def in_versions(
    listing: Listing, words: Collection[str], versions: Iterable[Version]
) -> dict[str, dict[Version, bool]]:
    """Each blob is read once, however many paths have had it."""
    paths: dict[str, list[str]] = defaultdict(list)
    # A file's versions are packed as deltas of each other, so together they are much quicker to unpack.
    for path, blob in sorted(each for each in versions if _may_bear_out(each[0])):
        paths[blob].append(path)
    found: dict[str, dict[Version, bool]] = {word: {} for word in words}
    for hits in _in_blobs(listing, words, _small(listing, paths)) if paths else ():
        for word, names in hits.items():
            for name, declares in names.items():
                blob = name.rpartition("-")[2]
                found[word] |= {(path, blob): declares for path in paths[blob]}
    return found


@lru_cache(maxsize=1 << 16)
def _may_bear_out(path: str) -> bool:
    """Among tests and examples only a declaration counts, and their data has none."""
    is_code = file_types.of(path) == file_types.CODE
    return file_types.is_searched(path) and (is_code or not file_types.is_peripheral(path))


def _small(listing: Listing, blobs: Collection[str]) -> list[str]:
    """Those that git has at hand and that are worth searching."""
    answers = listing.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
    rows = map(str.split, answers.decode().splitlines())
    return [row[0] for row in rows if row[1] == "blob" and int(row[2]) <= _SEARCHED_BYTES]


def _in_blobs(listing: Listing, words: Collection[str], blobs: Sequence[str]) -> list[Hits]:
    """Git searches an index of blobs on all cores, and with half the work of a list of them on its command line."""
    import tempfile  # slow to load, and a hook's check of a note never gets here

    entries = "".join(
        f"100644 {blob}\t{position:08}-{blob}\n" for position, blob in enumerate(blobs)
    ).encode()
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            listing.run("-c", "core.splitIndex=false", "update-index", "--index-info", stdin=entries, env=env)
            return [_search(listing, words, ["--cached"], env)]
    except OSError:  # an agent's read-only sandbox
        starts = range(0, len(blobs), _BLOBS_A_COMMAND)
        return [_search(listing, words, [*blobs[at : at + _BLOBS_A_COMMAND], "--"], {}) for at in starts]


def _search(listing: Listing, words: Collection[str], where: Sequence[str], env: dict[str, str]) -> Hits:
    """The files, or the blobs, in which git finds each word."""
    hits: Hits = {word: {} for word in words}
    ordered = sorted(words)
    size = max(1, len(ordered) * _PATTERN_CHARACTERS // (sum(map(len, ordered)) + 2 * len(ordered) or 1))
    for start in range(0, len(ordered), size):
        pattern = f"(({_DECLARING}) )?{_trie(ordered[start : start + size])}"
        try:
            output = listing.run(
                "grep", *_OPTIONS, "-P", "-e", rf"(?<!\w){pattern.replace('(', '(?:')}\b", *where, env=env
            )
        except Unrunnable:  # git can be built without PCRE, which is several times quicker
            output = listing.run("grep", *_OPTIONS, "-wE", "-e", pattern, *where, env=env)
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
