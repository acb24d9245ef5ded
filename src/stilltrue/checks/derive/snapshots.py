"""The project as a text's author saw it: the work tree as it is, or a commit of the past.

A question that needs git raises Deferred, and is kept. `answer_all` then asks git once for all of them.
"""

from __future__ import annotations

import os
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from stilltrue.checks import dependencies, file_types, generated, manifests, search
from stilltrue.checks.listing import LOG, group_by_name
from stilltrue.checks.result import Deferred, Unrunnable
from stilltrue.checks.worktree import Worktree

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_CONFIGURATION_FILES = 100
_COMMON = 40  # files
_SEARCHED_BYTES = 1 << 20
_BLOBS_A_PROCESS = 400 if sys.platform == "win32" else 10_000


class _ContentDeferred(Deferred):
    """Only a file's content is awaited, which is quick to get and may spare a search."""


class Snapshot:
    """This one is the work tree."""

    def __init__(self, tree: Worktree) -> None:
        self.tree = tree
        self._manifests: dict[int, list[tuple[str, str]]] = {}
        self._endings: dict[str, list[str]] = {}

    def exists(self, path: str) -> bool:
        full = os.path.join(self.tree.root, path)
        return os.path.exists(full) and not (os.path.isdir(full) and generated.holds_only_litter(full))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.tree.root, path))

    def is_source(self, path: str) -> bool:
        """Whether a path that exists is the project's own, rather than generated or local."""
        listing = self.tree.listing
        is_tracked = path in listing.tracked
        return not generated.is_generated(path, is_tracked) and (is_tracked or not listing.is_ignored(path))

    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends in `name`, shallowest first."""
        if name not in self._endings:
            alike = (path for path in self._named(name.rpartition("/")[2]) if f"/{path}".endswith(f"/{name}"))
            self._endings[name] = sorted(filter(self.exists, alike), key=lambda path: (path.count("/"), path))
        return self._endings[name]

    def texts(self, paths: Sequence[str]) -> Iterable[str]:
        """Empty for a file that cannot be read."""
        return map(self.tree.own_text, paths)

    def text(self, path: str) -> str:
        return next(iter(self.texts([path])))

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        return self.tree.search.files_with(*words)

    @cached_property
    def manifests(self) -> list[str]:
        return dependencies.in_order(self.tree.files())

    @cached_property
    def configuration(self) -> list[str]:
        return _configuration(self.tree.files())

    def declaring(self, key: str, depth: int) -> list[str]:
        """The manifests that declare a package, of those that lie no deeper than `depth`."""
        if depth not in self._manifests:
            paths = [path for path in self.manifests if path.count("/") <= depth]
            self._manifests[depth] = list(zip(paths, self.texts(paths), strict=True))
        return [path for path, text in self._manifests[depth] if manifests.declares(text, path, key)]

    def _named(self, name: str) -> Iterable[str]:
        return self.tree.listing.by_name.get(name, ())


class AnyTime(Snapshot):
    """Every path that HEAD's history has held, for a text that cannot be dated. It has no file's content."""

    @cached_property
    def _paths(self) -> set[str]:
        changes = (
            self.tree.listing.changes(*LOG, "--diff-filter=D", "HEAD", "--")
            if self.tree.listing.is_git
            else []
        )
        return generated.with_folders([*(change.path for change in changes), *self.tree.listing.index])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return group_by_name(self._paths)

    def exists(self, path: str) -> bool:
        return path in self._paths

    def is_source(self, path: str) -> bool:
        return not generated.is_generated(path, True)

    def _named(self, name: str) -> Iterable[str]:
        return self._by_name.get(name, ())


class Timeline:
    """Some commits, each kept as its difference from the next newer one: many cost little more than one."""

    def __init__(self, tree: Worktree, commits: Collection[str]) -> None:
        self.tree = tree
        listing, head = tree.listing, tree.listing.head
        asked = "\n".join(set(commits) - {head}).encode()
        older = listing.run("rev-list", "--no-walk", "--stdin", stdin=asked).decode().split() if asked else []
        order = [head, *older]
        self.at = {commit: Commit(self, step) for step, commit in enumerate(order)}
        # For each path, the steps back at which it changed, and what it was from each of them on.
        self.steps: dict[str, list[int]] = {}
        self.versions: dict[str, list[str]] = {}
        pairs = "".join(f"{newer} {old}\n" for newer, old in zip(order, older, strict=False)).encode()
        for change in (
            listing.changes("diff-tree", "-r", "-t", "--always", "--stdin", stdin=pairs) if pairs else ()
        ):
            steps, versions = (
                self.steps.setdefault(change.path, []),
                self.versions.setdefault(change.path, []),
            )
            version = "/" if change.was_folder else change.old
            if steps[-1:] == [change.number]:  # a file that became a folder is listed twice
                versions[-1] = versions[-1] or version
            else:
                steps.append(change.number)
                versions.append(version)
        self.blobs: dict[str, str] = {}
        self.hits: search.Hits = {}
        self.searched: dict[str, set[int]] = {}
        self.wanted_blobs: set[str] = set()
        self.wanted_words: dict[str, set[int]] = {}
        self.paths_of: dict[str, set[str]] = {}

    def version(self, path: str, step: int) -> str:
        """A file's object id, "/" for a folder, or nothing."""
        if index := bisect_right(self.steps.get(path, ()), step):
            return self.versions[path][index - 1]
        listing = self.tree.listing
        return listing.blobs.get(path) or "/" * (path in listing.committed)

    def is_as_now(self, path: str, version: str) -> bool:
        listing = self.tree.listing
        return (
            version == listing.blobs.get(path)
            and path not in listing.modified
            and listing.index.get(path) == "H"
        )

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        return group_by_name(self.tree.listing.committed | self.steps.keys())

    @cached_property
    def manifests(self) -> list[str]:
        return dependencies.in_order(self.tree.listing.blobs.keys() | self.steps.keys())

    @cached_property
    def configuration(self) -> list[str]:
        return _configuration(self.tree.listing.blobs.keys() | self.steps.keys())

    def fetch(self) -> None:
        if self.wanted_blobs:
            wanted, self.wanted_blobs = self.wanted_blobs, set()
            self.blobs |= dict.fromkeys(wanted, "")
            self.blobs |= self.tree.listing.texts(wanted)
            return
        self.tree.search.run()
        if self.wanted_words:
            self._search()

    def _search(self) -> None:
        """The work tree's search serves for the files that have not changed since."""
        words, self.wanted_words = self.wanted_words, {}
        for word, steps in words.items():
            self.searched.setdefault(word, set()).update(steps)
            self.hits.setdefault(word, {})
        listing, asked = self.tree.listing, sorted(set[int]().union(*words.values()))
        blobs = set()
        for path in filter(file_types.is_searched, self.steps.keys() | listing.modified):
            # Of the commits asked about, the first at or after each change has that change's version.
            firsts = {bisect_left(asked, step) for step in (0, *self.steps.get(path, ()))} - {len(asked)}
            for version in {self.version(path, asked[first]) for first in firsts} - {"", "/"}:
                if not self.is_as_now(path, version):
                    blobs.add(version)
                    self.paths_of.setdefault(version, set()).add(path)
        small = [blob for blob, size in listing.sizes(blobs).items() if size <= _SEARCHED_BYTES]
        for start in range(0, len(small), _BLOBS_A_PROCESS):
            for word, found in search.grep(listing, words, *small[start : start + _BLOBS_A_PROCESS]).items():
                self.hits[word] |= found


class Commit(Snapshot):
    def __init__(self, timeline: Timeline, step: int) -> None:
        super().__init__(timeline.tree)
        self._timeline = timeline
        self._step = step

    def exists(self, path: str) -> bool:
        return bool(self._version(path))

    def is_folder(self, path: str) -> bool:
        return self._version(path) == "/"

    def is_source(self, path: str) -> bool:
        return not generated.is_generated(path, True)

    def texts(self, paths: Sequence[str]) -> Iterable[str]:
        timeline = self._timeline
        versions = [(path, self._version(path).strip("/")) for path in paths]
        blobs = {version for path, version in versions if version and not timeline.is_as_now(path, version)}
        if missing := blobs - timeline.blobs.keys():
            timeline.wanted_blobs |= missing
            raise _ContentDeferred
        return (timeline.blobs[v] if v in blobs else v and self.tree.own_text(path) for path, v in versions)

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        timeline = self._timeline
        present = super().files_with(*words)
        # A word that is all over the project is sought only in the files that have it now.
        rare = [word for word, now in zip(words, present, strict=True) if len(now) <= _COMMON]
        if missing := [word for word in rare if self._step not in timeline.searched.get(word, ())]:
            for word in missing:
                timeline.wanted_words.setdefault(word, set()).add(self._step)
            raise Deferred
        return [
            self._hits(word, now) if word in rare else {path: now[path] for path in filter(self.exists, now)}
            for word, now in zip(words, present, strict=True)
        ]

    def _hits(self, word: str, now: dict[str, bool]) -> dict[str, bool]:
        timeline = self._timeline
        hits = {path: mark for path, mark in now.items() if timeline.is_as_now(path, self._version(path))}
        for blob, mark in timeline.hits[word].items():
            hits |= {path: mark for path in timeline.paths_of[blob] if self._version(path) == blob}
        return hits

    @cached_property
    def manifests(self) -> list[str]:
        return list(filter(self.exists, self._timeline.manifests))

    @cached_property
    def configuration(self) -> list[str]:
        return list(filter(self.exists, self._timeline.configuration))

    def _named(self, name: str) -> Iterable[str]:
        return self._timeline.by_name.get(name, ())

    def _version(self, path: str) -> str:
        return self._timeline.version(path, self._step)


def _configuration(paths: Iterable[str]) -> list[str]:
    near = (path for path in paths if path.count("/") <= 3 and file_types.of(path) == file_types.CONFIG)
    own = (path for path in near if not file_types.is_peripheral(path))
    return sorted(own, key=lambda path: (path.count("/"), path))[:_CONFIGURATION_FILES]


def answer_all(
    questions: Sequence[Question], answer: Callable[[Question], Answer], fetch: Callable[[], None]
) -> list[Answer | None]:
    """An answer to each, or None where the project cannot be read. `fetch` gets what the deferred ones wait for."""
    answers: list[Answer | None] = [None] * len(questions)
    batch, searching = list(range(len(questions))), list[int]()
    while batch:
        reading = []
        for at in batch:
            try:
                answers[at] = answer(questions[at])
            except _ContentDeferred:
                reading.append(at)
            except Deferred:
                searching.append(at)
            except (OSError, ValueError, Unrunnable):
                continue
        batch, searching = (reading, searching) if reading else (searching, [])
        try:
            if batch:
                fetch()
        except Unrunnable:
            break
    return answers
