"""Which commits wrote a line of a file. A line keeps its age when it is reformatted, moved or lightly edited."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from stilltrue.checks.listing import Change, Listing

_RENAMES = 3
_CANDIDATES = 40
_NEAR = 3  # words
_PROSE = re.compile(r"(?<![\w/@.-])[^\W\d_]+(?![\w/@-]|\.\w)")
_STUB = 100  # characters: a shorter file is at most a link or an import
_DOCUMENTS = (".md", ".mdc", "rules")


class Authorship:
    """It reads the history of all the files at once.

    `git blame` walks the history again for each file, and dates a line by its last edit, which may have come
    after the line went stale.
    """

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._text = listing.objects.text
        self._changes: dict[str, list[Change]] = defaultdict(list)
        self._sources: dict[str, set[str]] = defaultdict(set)  # the files that each took its text from
        self._files: dict[str, FileHistory] = {}

    def histories(self, paths: Collection[str]) -> dict[str, FileHistory]:
        """Those of these files that are committed, and of any that were asked for before."""
        new = set(filter(self._listing.in_head, set(paths) - self._files.keys()))
        wanted = new - self._changes.keys()
        for _ in range(_RENAMES + 1):
            if not wanted:
                break
            changes = self._listing.log(wanted, "HEAD")
            for change in changes:
                self._changes[change.path].append(change)
            self._find_sources(changes)
            wanted = set[str]().union(*self._sources.values()) - self._changes.keys()
        for path in new:
            self._files[path] = FileHistory(self._lines(self._listing.in_head(path)), self._added(path))
        return self._files

    def _added(self, path: str) -> Iterator[tuple[str, str]]:
        """Each line that was added to a file or its sources, with its commit, latest first."""
        lineage = [path]
        for file in lineage:
            lineage += sorted(self._sources[file].difference(lineage))
        changes = [change for file in lineage for change in self._changes[file]]
        for change in sorted(changes, key=lambda change: -change.time):
            for line in sorted(self._lines(change.new) - self._lines(change.old)):
                yield line, change.commit

    def _find_sources(self, changes: list[Change]) -> None:
        """A source lost, in the commit that made a file, a quarter or more of what that file began with."""
        created = [each for each in changes if each.new and len(self._text(each.old)) < _STUB]
        if not created:
            return
        commits = "".join(f"{commit}\n" for commit in {change.commit for change in created}).encode()
        documents = defaultdict(list)
        for other in self._listing.changes("diff-tree", "-r", "--diff-filter=DMT", "--stdin", stdin=commits):
            if other.path.endswith(_DOCUMENTS):
                documents[other.commit].append(other)
        for change in created:
            likeliest = sorted(documents[change.commit], key=lambda o: _stem(o.path) != _stem(change.path))
            for other in likeliest[:_CANDIDATES]:
                old, left, new = (
                    set(map(_wording, self._lines(b))) for b in (other.old, other.new, change.new)
                )
                if 4 * sum(map(len, (old - left) & new)) > sum(map(len, new)):
                    self._sources[change.path].add(other.path)

    def _lines(self, blob: str) -> set[str]:
        return set(self._text(blob).split("\n"))


class FileHistory:
    """The lines that one file has had. They are compared by their words alone."""

    def __init__(self, committed: Iterable[str], added: Iterable[tuple[str, str]]) -> None:
        self._committed = set(map(_wording, committed))
        self._commits: dict[str, list[str]] = defaultdict(list)  # by wording, latest first
        for line, commit in added:
            self._commits[_wording(line)].append(commit)
        self._with_word: dict[str, list[str]] = defaultdict(list)
        for wording in self._commits:
            for word in set(wording.split()):
                self._with_word[word].append(wording)

    def is_committed(self, line: str) -> bool:
        return _wording(line) in self._committed

    def commits(self, line: str, term: str) -> list[str]:
        """The commits that wrote a line, and then those that wrote similar lines which have the term too."""
        near, wording, term = _words_around(term, line), _wording(line), _wording(term)
        own = self._commits.get(wording, []) if wording in self._committed else []
        similar = [
            self._commits[other][-1]
            for other in self._with_word[max(term.split(), key=len, default="")][:_CANDIDATES]
            if other != wording
            and f" {term} " in f" {other} "
            and _are_similar(wording, other)
            # New words beside the term may say, in any language, that it is gone.
            and near <= set(other.casefold().split())
        ]
        # Only the first and the last few: each commit costs a comparison of trees.
        return list(dict.fromkeys((*own[-1:], *own[:1], *similar[:1], *similar[-2:])))


def _wording(line: str) -> str:
    return " ".join(re.findall(r"\w+", line))


def _words_around(term: str, line: str) -> set[str]:
    prose = re.sub(r"`[^`]*`", lambda code: f" {term} " * (term in code[0]), line)
    before, _, after = (_PROSE.findall(side.casefold()) for side in prose.partition(term))
    return {*before[-_NEAR:], *after[:_NEAR]}


def _are_similar(wording: str, other: str) -> bool:
    words, others = set(wording.split()), set(other.split())
    return 2 * len(words & others) >= len(words | others)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
