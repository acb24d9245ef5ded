"""The project as it was at earlier commits. What they share with the work tree is listed and searched only there."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stilltrue.checks import generated, git_grep
from stilltrue.checks.memo import memoized
from stilltrue.checks.objects import FOLDER, LINK
from stilltrue.checks.result import Deferred, Unrunnable
from stilltrue.checks.snapshot import Selector, Snapshot

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_COMMON = 40  # files: a word that more of them have is sought only in those that have it now


class Timeline:
    """The commits that have been asked for. Git lists their paths in one go, and searches their files in one go."""

    def __init__(self, present: Snapshot, present_hits: git_grep.Hits) -> None:
        self.listing = present.listing
        self.present = present
        self.present_hits = present_hits
        self.hits: dict[str, dict[git_grep.Version, bool]] = defaultdict(dict)  # by word
        self.failure: Unrunnable | None = None
        self._commits: dict[str, Commit] = {}
        self._unlisted: set[str] = set()
        self._gone: set[str] = set()
        self._gone_by_name: dict[str, list[str]] = defaultdict(list)
        self._selected: dict[Selector, list[str]] = {}
        self._started: Future[None] | None = None

    def at(self, commit: str) -> Commit:
        if commit not in self._commits:
            self._commits[commit] = Commit(self, commit)
            self._unlisted.add(commit)
        return self._commits[commit]

    def named(self, name: str) -> set[str]:
        self._list()
        return {*self.listing.by_name.get(name, ()), *self._gone_by_name.get(name, ())}

    def select(self, selector: Selector) -> list[str]:
        self._list()
        if selector not in self._selected:
            self._selected[selector] = selector(self._gone.union(self.listing.index))
        return self._selected[selector]

    def start_search(self, pool: Executor) -> None:
        """Begins what `search` will wait for, so that git works while the caller does."""
        self._started = pool.submit(self._search, self._unsearched())

    def search(self) -> None:
        """Looks for the words that are wanted at each commit, in its files that have changed since."""
        if self._started:
            self._started.result()
        self._search(self._unsearched())

    def _unsearched(self) -> dict[Commit, set[str]]:
        commits = list(self._commits.values())  # Another thread may ask for one more.
        return {each: words for each in commits if (words := each.wanted - each.searched)}

    def _search(self, wanted: dict[Commit, set[str]]) -> None:
        if self.failure or not wanted:
            return
        words = set[str]().union(*wanted.values())
        try:
            versions = self.listing.old_versions((commit.id for commit in wanted), "DMT")
            for word, found in git_grep.in_versions(self.listing, words, versions).items():
                self.hits[word] |= found
        except Unrunnable as error:
            self.failure = error
            return
        for commit in wanted:
            commit.searched |= words

    def _list(self) -> None:
        """One comparison serves for all the commits that have been asked for since the last."""
        if self._unlisted:
            gone = {path for path, _ in self.listing.old_versions(self._unlisted, "D")} - self._gone
            self._gone |= gone
            for path in generated.with_folders(gone):
                self._gone_by_name[path.rpartition("/")[2]].append(path)
            self._unlisted, self._selected = set(), {}


class Commit(Snapshot):
    def __init__(self, timeline: Timeline, commit: str) -> None:
        super().__init__(timeline.listing)
        self.id = commit
        self.wanted: set[str] = set()
        self.searched: set[str] = set()
        self._timeline = timeline
        self._objects = timeline.listing.objects

    def blob(self, path: str) -> str:
        """The id of a file or a folder, or nothing."""
        return self._objects.entry(self.id, path).id

    def exists(self, path: str) -> bool:
        return bool(self.blob(path))

    def is_folder(self, path: str) -> bool:
        return self._objects.entry(self.id, path).mode == FOLDER

    def is_source(self, path: str) -> bool:
        return not generated.is_generated(path, True)

    def text(self, path: str) -> str:
        entry = self._objects.entry(self.id, path)
        if entry.mode == LINK:
            target = posixpath.join(posixpath.dirname(path), self._objects.text(entry.id))
            entry = self._objects.entry(self.id, posixpath.normpath(target))
        return "" if entry.mode == FOLDER else self._objects.text(entry.id)

    def want(self, words: Iterable[str]) -> set[str]:
        """Has the next search look for those of the words that are known to be rare today, and returns them."""
        today = self._timeline.present_hits
        rare = {word for word in words if word in today and len(today[word]) <= _COMMON}
        self.wanted |= rare
        return rare

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        today = self._timeline.present.files_with(*words)
        rare = self.want(words)
        if not rare <= self.searched:
            raise self._timeline.failure or Deferred
        return [
            self._with_rare(word, files) if word in rare else self._existing(files)
            for word, files in zip(words, today, strict=True)
        ]

    def _existing(self, files: dict[str, bool]) -> dict[str, bool]:
        return {path: declares for path, declares in files.items() if self.exists(path)}

    def _with_rare(self, word: str, today: dict[str, bool]) -> dict[str, bool]:
        """Those of today's files that are as they were, and the old versions that this commit has."""
        kept = {path: declares for path, declares in today.items() if self._is_as_now(path)}
        versions = self._timeline.hits[word].items()
        return kept | {path: declares for (path, blob), declares in versions if self.blob(path) == blob}

    @memoized
    def select(self, selector: Selector) -> list[str]:
        return list(filter(self.exists, self._timeline.select(selector)))

    def _named(self, name: str) -> Iterable[str]:
        return self._timeline.named(name)

    def _is_as_now(self, path: str) -> bool:
        at_head = self.listing.in_head(path)
        return bool(at_head) and self.blob(path) == at_head and path not in self.listing.modified
