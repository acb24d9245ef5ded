"""The project as it was at earlier commits.

A commit is kept as its difference from the work tree, so the work tree's search serves for all other files.
`git grep COMMIT` would read the whole project again for each commit.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from stilltrue.checks import dependencies, file_types, generated, search
from stilltrue.checks.derive.snapshots import ContentDeferred, Snapshot, configuration_files
from stilltrue.checks.listing import FOLDER, Listing, group_by_name
from stilltrue.checks.result import Deferred
from stilltrue.checks.worktree import Worktree

_COMMON = 40  # files: a word that more of them have is sought only in those that have it now
_SEARCHED_BYTES = 1 << 20
_BLOBS_A_PROCESS = 400 if sys.platform == "win32" else 2000


class Timeline:
    """Some commits, and what git has been asked about their files."""

    def __init__(self, tree: Worktree, commits: Collection[str]) -> None:
        self.tree = tree
        self.at: dict[str, Commit] = {}
        self.paths_of: dict[str, set[str]] = defaultdict(set)  # by blob
        changed: dict[str, str] = {}
        for commit, undone in _steps_back(tree.listing, commits):
            changed = changed | undone
            self.at[commit] = Commit(self, changed)
            for path, version in undone.items():
                self.paths_of[version].add(path)
        paths = tree.listing.committed.union(*self.paths_of.values())
        self.by_name = group_by_name(paths)
        self.manifests = dependencies.in_order(paths)
        self.configuration = configuration_files(paths)
        self.texts: dict[str, str] = {}
        self.hits: search.Hits = defaultdict(dict)
        self.wanted_blobs: set[str] = set()
        self.wanted_words: set[str] = set()
        self.wanted_commits: set[Commit] = set()

    def fetch(self) -> None:
        """Gets what the deferred questions wait for. Contents come first, as they may spare a search."""
        listing = self.tree.listing
        if self.wanted_blobs:
            blobs, self.wanted_blobs = self.wanted_blobs, set()
            self.texts |= dict.fromkeys(blobs, "") | listing.texts(blobs)
            return
        self.tree.search.run()
        if self.wanted_words:
            self._search(self.wanted_words, self.wanted_commits)
            self.wanted_words, self.wanted_commits = set(), set()

    def _search(self, words: set[str], commits: set[Commit]) -> None:
        listing = self.tree.listing
        versions = set[tuple[str, str]]().union(*(commit.changed.items() for commit in commits))
        # A file's versions are packed as deltas of each other, so together they are much quicker to unpack.
        code = (
            blob
            for path, blob in sorted(versions)
            if blob not in ("", FOLDER) and file_types.is_searched(path)
        )
        blobs = [blob for blob, size in listing.sizes(code).items() if size <= _SEARCHED_BYTES]
        # Git searches blobs on one core, so each core gets a process.
        starts = range(0, len(blobs), _BLOBS_A_PROCESS)
        batches = (blobs[start : start + _BLOBS_A_PROCESS] for start in starts)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for hits in pool.map(lambda batch: search.grep(listing, words, *batch, "--"), batches):
                for word, found in hits.items():
                    self.hits[word] |= found
        for commit in commits:
            commit.searched |= words


class Commit(Snapshot):
    """`changed` has the version at this commit of each path that may differ in the work tree."""

    def __init__(self, timeline: Timeline, changed: dict[str, str]) -> None:
        super().__init__(timeline.tree)
        self._timeline = timeline
        self.changed = changed
        self.searched: set[str] = set()  # the words that have been sought in those

    def exists(self, path: str) -> bool:
        return bool(self._version(path))

    def is_folder(self, path: str) -> bool:
        return self._version(path) == FOLDER

    def is_source(self, path: str) -> bool:
        return not generated.is_generated(path, True)

    def text(self, path: str) -> str:
        if path not in self.changed:
            return self.tree.own_text(path) if self.exists(path) else ""
        self._require([path])
        return self._timeline.texts.get(self.changed[path], "")

    def texts(self, paths: Sequence[str]) -> Iterable[tuple[str, str]]:
        self._require(paths)
        return super().texts(paths)

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        now = dict(zip(words, super().files_with(*words), strict=True))
        rare = {word for word in words if len(now[word]) <= _COMMON}
        if missing := rare - self.searched:
            self._timeline.wanted_words |= missing
            self._timeline.wanted_commits.add(self)
            raise Deferred
        found = []
        for word in words:
            files = {path: declares for path, declares in now[word].items() if self.exists(path)}
            if word in rare:
                files = {path: declares for path, declares in files.items() if path not in self.changed}
                files |= self._changed_files_with(word)
            found.append(files)
        return found

    @cached_property
    def manifests(self) -> list[str]:
        return list(filter(self.exists, self._timeline.manifests))

    @cached_property
    def configuration(self) -> list[str]:
        return list(filter(self.exists, self._timeline.configuration))

    def _changed_files_with(self, word: str) -> dict[str, bool]:
        return {
            path: declares
            for blob, declares in self._timeline.hits[word].items()
            for path in self._timeline.paths_of[blob]
            if self.changed.get(path) == blob and file_types.is_searched(path)
        }

    def _named(self, name: str) -> Iterable[str]:
        return self._timeline.by_name.get(name, ())

    def _require(self, paths: Sequence[str]) -> None:
        blobs = {self.changed.get(path, "") for path in paths} - {"", FOLDER}
        if missing := {blob for blob in blobs if blob not in self._timeline.texts}:
            self._timeline.wanted_blobs |= missing
            raise ContentDeferred

    def _version(self, path: str) -> str:
        """A file's blob, FOLDER, or nothing."""
        if path in self.changed:
            return self.changed[path]
        listing = self.tree.listing
        return listing.blobs.get(path) or (FOLDER if path in listing.committed else "")


def _steps_back(listing: Listing, commits: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """HEAD and each commit, newest first, with its version of the paths that differ in the one before it here."""
    asked = "\n".join(set(commits) - {listing.head}).encode()
    older = listing.run("rev-list", "--no-walk", "--stdin", stdin=asked).decode().split() if asked else []
    pairs = list(zip((listing.head, *older), older, strict=False))
    asked = "".join(f"{newer} {commit}\n" for newer, commit in pairs).encode()
    undone: dict[str, dict[str, str]] = defaultdict(dict)
    for change in listing.changes("diff-tree", "-r", "-t", "--stdin", stdin=asked) if pairs else ():
        # A file that became a folder is listed twice, once with no old version.
        undone[change.commit][change.path] = change.old or undone[change.commit].get(change.path, "")
    edited = listing.modified | (listing.left_out & listing.blobs.keys())
    at_head = {path: listing.blobs.get(path, "") for path in edited}
    return [(listing.head, at_head), *((commit, undone[newer]) for newer, commit in pairs)]
