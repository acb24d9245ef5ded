"""One checkout as the checks see it, with what has been read from it so far."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from stilltrue.checks import content, generated, git_grep
from stilltrue.checks.listing import Listing
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import Deferred, Unrunnable
from stilltrue.checks.snapshot import Selector, Snapshot
from stilltrue.checks.timeline import Commit, Timeline

_KEPT_CHARACTERS = 32 << 20

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class Worktree(Snapshot):
    """`deadline` is a time on the monotonic clock. `command_seconds` limits each cmd check."""

    def __init__(self, root: str, deadline: float = math.inf) -> None:
        super().__init__(Listing(root, deadline))
        self.deadline = deadline
        self.command_seconds = math.inf
        self.hits: git_grep.Hits = {}  # of the words that have been searched for
        self.timeline = Timeline(self, self.hits)
        self._wanted: set[str] = set()
        self._failure: Unrunnable | None = None
        self._texts: dict[str, str] = {}
        self._kept = 0

    def at(self, commit: str) -> Commit:
        """The project at a commit. HEAD stands in for a mark that names none.

        Ask for all the commits first and then for their files by name, so that git compares them in one go.
        """
        return self.timeline.at(commit if commit.isalnum() else "HEAD")

    def answer_all(
        self, questions: Iterable[Question], answer: Callable[[Question], Answer]
    ) -> dict[Question, Answer | None]:
        """An answer to each, or None where the project cannot be read.

        Those that are deferred are asked again after one search for them all.
        """
        answers: dict[Question, Answer | None] = dict.fromkeys(questions)
        waiting = list(answers)
        while waiting:
            asked, waiting = waiting, []
            for question in asked:
                try:
                    answers[question] = answer(question)
                except Deferred:
                    waiting.append(question)
                except (OSError, ValueError, Unrunnable):
                    continue
            self._search()
            self.timeline.search()
        return answers

    @memoized
    def other(self, root: str) -> Worktree:
        """Another checkout, with the same deadline."""
        return self if root == self.root else Worktree(root, self.deadline)

    def repository(self, repo: str) -> str:
        """The folder that a check's `repo=` names. Raises Unrunnable if it is not there."""
        if not os.path.isdir(folder := self.locate(repo)):
            raise Unrunnable(f"there is no repository at {repo}")
        return folder

    def files(self) -> list[str]:
        """Every file that git does not ignore. Raises Unrunnable if they cannot be listed in time."""
        return [*self.listing.index, *self.listing.untracked]

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        if self._failure:
            raise self._failure
        if missing := [word for word in words if word not in self.hits]:
            self._wanted.update(missing)
            raise Deferred
        return [self.hits[word] for word in words]

    def _search(self) -> None:
        """Reads the project once for all the words that are wanted."""
        words, self._wanted = self._wanted, set()
        try:
            self.hits |= git_grep.in_worktree(self, words) if words else {}
        except Unrunnable as error:
            self._failure = error

    def exists(self, path: str) -> bool:
        full = self.locate(path)
        return os.path.exists(full) and not generated.holds_only_litter(full)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.locate(path))

    def is_source(self, path: str) -> bool:
        listing = self.listing
        if path in listing.tracked:
            return not generated.is_generated(path, True)
        is_unignored = not listing.is_git or listing.submodule_of(path) or self.is_listed(path)
        return bool(is_unignored) and not generated.is_generated(path, False)

    @memoized
    def is_own(self, path: str) -> bool:
        """Whether a path that the project's own files may have chosen is safe to read.

        A link can lead anywhere, so its target has to be one of the project's files.
        """
        is_in_real_folder = self._is_real_folder(os.path.dirname(path))
        return (is_in_real_folder and not os.path.islink(self.locate(path))) or self.is_listed(path)

    def is_listed(self, path: str) -> bool:
        """Whether a path, with its links followed, is in the checkout, and neither in `.git` nor ignored.

        What exists must be in git's own list, so no other spelling of a name gets by. Raises Unrunnable.
        """
        real = generated.inside(os.path.realpath(self.locate(path)), os.path.realpath(self.root))
        if real is None or ".git" in real.lower().split("/"):
            return False
        if real == "." or not os.path.exists(self.locate(real)) or real in self.listing.tracked:
            return True
        return real in self.listing.by_name.get(real.rpartition("/")[2], ())

    def text(self, path: str) -> str:
        with suppress(OSError, ValueError, Unrunnable):
            return self.read_own(path)
        return ""

    def read_own(self, path: str) -> str:
        """As `text`, but it raises if a file is there and cannot be read.

        What these reads find is quoted to the agent, so they follow a link only to another of the project's files.
        """
        if not self.is_own(path):
            raise Unrunnable(f"{path} is not one of the project's files")
        with suppress(FileNotFoundError, NotADirectoryError):
            return self.read(path)
        return ""

    def read(self, path: str) -> str:
        """Any file, wherever a link leads. Raises OSError or Unrunnable."""
        if (text := self._texts.get(path)) is None:
            text = content.read_text(self.locate(path), path)
            self._kept += len(text)
            if self._kept < _KEPT_CHARACTERS:
                self._texts[path] = text
        return text

    def locate(self, path: str) -> str:
        return os.path.join(self.root, os.path.expanduser(path))

    def is_behind_broken_link(self, full: str) -> bool:
        """A link to something unbuilt or unmounted says nothing about what lies beyond it."""
        while not os.path.lexists(full) and full != os.path.dirname(full):
            full = os.path.dirname(full)
        return os.path.islink(full) and not os.path.exists(full)

    @memoized
    def select(self, selector: Selector) -> list[str]:
        return selector(self.files())

    def _named(self, name: str) -> Iterable[str]:
        return self.listing.by_name.get(name, ())

    @memoized
    def _is_real_folder(self, folder: str) -> bool:
        """Whether it is in the checkout, with no link on the way."""
        real = generated.inside(os.path.realpath(self.locate(folder)), os.path.realpath(self.root))
        return real == (folder or ".")
