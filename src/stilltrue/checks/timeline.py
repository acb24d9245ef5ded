"""The project as it was at earlier commits. What they share with the work tree is listed and searched only there."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from stilltrue.checks import generated
from stilltrue.checks.listing import Listing
from stilltrue.checks.objects import FOLDER, LINK
from stilltrue.checks.search import PastSearch, Search
from stilltrue.checks.snapshot import Selector, Snapshot


class Timeline:
    """The commits that have been asked for, and every path that one of them has."""

    def __init__(self, listing: Listing, search: Search) -> None:
        self.listing = listing
        self.present_search = search
        self.search = PastSearch(listing, search)
        self._commits: dict[str, Commit] = {}
        self._unlisted: set[str] = set()
        self._gone: set[str] = set()
        self._gone_by_name: dict[str, list[str]] = defaultdict(list)
        self._selected: dict[Selector, list[str]] = {}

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

    def files_with(self, *words: str) -> list[dict[str, bool]]:
        now = dict(zip(words, self._timeline.present_search.files_with(*words), strict=True))
        old = self._timeline.search.versions_with(self.id, words)
        found = []
        for word in words:
            is_kept = self._is_as_now if word in old else self.exists
            kept = {path: declares for path, declares in now[word].items() if is_kept(path)}
            versions = old.get(word, {}).items()
            changed = {path: declares for (path, blob), declares in versions if self.blob(path) == blob}
            found.append(kept | changed)
        return found

    def _selected(self, selector: Selector) -> list[str]:
        return self._timeline.select(selector)

    def _has_file(self, path: str) -> bool:
        return self.exists(path)

    def _named(self, name: str) -> Iterable[str]:
        return self._timeline.named(name)

    def _is_as_now(self, path: str) -> bool:
        at_head = self.listing.in_head(path)
        return bool(at_head) and self.blob(path) == at_head and path not in self.listing.modified
