"""The questions that deriving a check asks of a project.

A question that needs git raises Deferred, and is kept. `answer_all` then asks git once for all of them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from stilltrue.checks import dependencies, file_types, generated, manifests
from stilltrue.checks.result import Deferred, Unrunnable
from stilltrue.checks.worktree import Worktree

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_CONFIGURATION_FILES = 100


class ContentDeferred(Deferred):
    """Only a file's content is awaited, which is quick to get and may spare a search."""


class Snapshot:
    """The work tree as it is now. `timeline` has the subclasses for earlier commits."""

    def __init__(self, tree: Worktree) -> None:
        self.tree = tree
        self._manifests: dict[tuple[int, str], list[tuple[str, str]]] = {}
        self._endings: dict[str, list[str]] = {}

    def exists(self, path: str) -> bool:
        full = os.path.join(self.tree.root, path)
        return os.path.exists(full) and not (os.path.isdir(full) and generated.holds_only_litter(full))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.tree.root, path))

    def is_source(self, path: str) -> bool:
        """Whether a path that exists is the project's own, rather than generated or local."""
        listing = self.tree.listing
        if path in listing.tracked:
            return not generated.is_generated(path, True)
        is_unignored = not listing.is_git or listing.submodule_of(path) or self.tree.is_listed(path)
        return bool(is_unignored) and not generated.is_generated(path, False)

    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends in `name`, shallowest first."""
        if name not in self._endings:
            alike = (path for path in self._named(name.rpartition("/")[2]) if f"/{path}".endswith(f"/{name}"))
            self._endings[name] = sorted(filter(self.exists, alike), key=lambda path: (path.count("/"), path))
        return self._endings[name]

    def text(self, path: str) -> str:
        """Empty for a file that cannot be read."""
        return self.tree.own_text(path)

    def texts(self, paths: Sequence[str]) -> Iterable[tuple[str, str]]:
        """Each path with its text."""
        return ((path, self.text(path)) for path in paths)

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        return self.tree.search.files_with(*words)

    @cached_property
    def manifests(self) -> list[str]:
        return dependencies.in_order(self.tree.files())

    @cached_property
    def configuration(self) -> list[str]:
        return configuration_files(self.tree.files())

    def declaring(self, key: str, depth: int, folder: str) -> Iterator[str]:
        """The manifests no deeper than `depth` that declare a package, those in `folder` first."""
        if (depth, folder) not in self._manifests:
            paths = [path for path in self.manifests if path.count("/") <= depth]
            paths.sort(key=lambda path: not path.startswith(f"{folder}/"))
            self._manifests[depth, folder] = list(self.texts(paths))
        return (path for path, text in self._manifests[depth, folder] if manifests.declares(text, path, key))

    def _named(self, name: str) -> Iterable[str]:
        return self.tree.listing.by_name.get(name, ())


def configuration_files(paths: Iterable[str]) -> list[str]:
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
            except ContentDeferred:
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
