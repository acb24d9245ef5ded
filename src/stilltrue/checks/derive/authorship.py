"""Which commits wrote a line of a file. A line keeps its age when it is reformatted, moved or lightly edited."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from stilltrue.checks.listing import LOG, Change, Listing, pathspecs

_RENAMES = 3
_CANDIDATES = 40
_EARLIER = 2
_WORD = re.compile(r"\w+")
_DOCUMENTS = (".md", ".mdc", "rules")


class Authorship:
    """It reads the history of all the files at once: `git blame` would take a process for each."""

    def __init__(self, listing: Listing, paths: Collection[str]) -> None:
        self._listing = listing
        self._changes: dict[str, list[Change]] = {}
        self._texts: dict[str, str] = {}
        self._sources: dict[str, list[str]] = {}  # the files that each took its text from
        self._added: dict[str, dict[str, list[str]]] = {}
        self._committed: dict[str, set[str]] = {}
        self._with_word: dict[str, dict[str, list[str]]] = {}
        wanted = {path for path in paths if path in listing.blobs}
        for _ in range(_RENAMES + 1):
            if not wanted:
                break
            changes = listing.changes(*LOG, "HEAD", "--stdin", stdin=pathspecs(wanted))
            for change in changes:
                self._changes.setdefault(change.path, []).append(change)
            self._read(changes)
            wanted = self._predecessors(changes) - self._changes.keys()

    def commits(self, path: str, line: str, term: str) -> list[str]:
        """The commits that wrote a line, and then those that wrote earlier wordings which have a term too."""
        added, key = self._lines(path), _key(line)
        own = added.get(key, []) if self.is_committed(path, line) else []
        words, term = set(key.split()), f" {_key(term)} "
        alike = [
            commits[-1]
            for other in self._with_word[path].get(max(term.split(), key=len, default=""), ())[:_CANDIDATES]
            if other != key and term in f" {other} " and _are_alike(words, set(other.split()))
            for commits in [added[other]]
        ]
        return list(dict.fromkeys((*own[-1:], *own[:1], *alike[:1], *alike[-_EARLIER:])))

    def is_committed(self, path: str, line: str) -> bool:
        if path not in self._committed:
            text = self._texts.get(self._listing.blobs.get(path, ""), "")
            self._committed[path] = set(map(_key, text.split("\n")))
        return _key(line) in self._committed[path]

    def _lines(self, path: str) -> dict[str, list[str]]:
        """For each line that the file has had, the commits that added it, latest first."""
        if path not in self._added:
            added: dict[str, list[str]] = {}
            lineage = [path]
            for file in lineage:
                lineage += [source for source in self._sources.get(file, ()) if source not in lineage]
            changes = [change for file in lineage for change in self._changes.get(file, ())]
            for change in sorted(changes, key=lambda change: -change.time):
                for line in self._lines_of(change.new) - self._lines_of(change.old):
                    added.setdefault(_key(line), []).append(change.commit)
            self._added[path], self._with_word[path] = added, {}
            for key in added:
                for word in set(key.split()):
                    self._with_word[path].setdefault(word, []).append(key)
        return self._added[path]

    def _predecessors(self, changes: list[Change]) -> set[str]:
        """The files that lost, in the commit that made one of these, much of what it began with."""
        grown = [
            c for c in changes if c.new and len(self._texts.get(c.old, "")) < 100
        ]  # nothing, a link or an import
        asked = "".join(f"{commit}\n" for commit in {change.commit for change in grown}).encode()
        others: dict[str, list[Change]] = {}
        for other in (
            self._listing.changes("diff-tree", "-r", "--diff-filter=DMT", "--stdin", stdin=asked)
            if asked
            else ()
        ):
            if other.path.endswith(_DOCUMENTS):
                others.setdefault(other.commit, []).append(other)
        pairs = [
            (change, other)
            for change in grown
            for other in sorted(
                others.get(change.commit, ()), key=lambda o: _stem(o.path) != _stem(change.path)
            )[:_CANDIDATES]
        ]
        self._read([other for _, other in pairs])
        for change, other in pairs:
            taken = (self._lines_of(other.old) - self._lines_of(other.new)) & self._lines_of(change.new)
            if 4 * sum(map(len, taken)) > len(self._texts.get(change.new, "")):
                self._sources.setdefault(change.path, []).append(other.path)
        return {source for sources in self._sources.values() for source in sources}

    def _read(self, changes: list[Change]) -> None:
        blobs = {blob for change in changes for blob in (change.old, change.new) if blob}
        self._texts |= self._listing.texts(blobs - self._texts.keys())

    def _lines_of(self, blob: str) -> set[str]:
        return set(self._texts.get(blob, "").split("\n"))


def _key(line: str) -> str:
    return " ".join(_WORD.findall(line))


def _are_alike(words: set[str], others: set[str]) -> bool:
    return 2 * len(words & others) >= len(words | others)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
