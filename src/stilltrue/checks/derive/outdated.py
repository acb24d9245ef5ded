"""The figures of audited lines that matched a quantity of the project when they were written, and no longer do.

Words alone cannot tell which setting or list a figure means. That it had the figure's value then, can.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse, islice, product

from stilltrue.checks import file_types, values
from stilltrue.checks.derive import quantities
from stilltrue.checks.derive.dating import Dating
from stilltrue.checks.derive.figures import FEW, Figure
from stilltrue.checks.derive.quantities import FOLDER, LITERAL, TALLY, Quantity, stems
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import FAILED, Result, Unrunnable
from stilltrue.checks.snapshot import Snapshot
from stilltrue.checks.worktree import Worktree

_FILES = 1000  # nearest the root
_LARGEST_FILE = 200_000  # characters
_FILES_FOR_SHORT, _FILES_FOR_LONG = 5, 30  # in which what a figure means is sought
_MOST_ALIKE = 10  # folders


def mark(figures: Sequence[Figure], dating: Dating, base: str) -> None:
    """Gives each a failed result as its remark, and `was_stale` if it was wrong at the commit `base` already."""
    tree = dating.tree
    if not (figures and tree.listing.head):
        return
    with suppress(Unrunnable):
        present = _Present(tree, figures)
        suspects = {figure: found for figure in figures if (found := present.suspects(figure))}
        dating.date([figure.word for figure in suspects])
        for figure, found in suspects.items():
            word = figure.word
            # A line that is not committed may be about a change that is not either.
            commits = [at for at in word.commits if word.is_committed or at != tree.listing.head]
            held = ((now, at) for now in found for at in commits if _had(tree, at, now, figure))
            now, written = next(held, (None, ""))
            if now:
                word.remark = Result("value", FAILED, _difference(now, figure), subject=figure.value)
                if base and written not in dating.newer(base):
                    word.was_stale = not _had(tree, base, now, figure)


def _is_central(path: str) -> bool:
    return not file_types.is_peripheral(path) and "test" not in stems(posixpath.dirname(path))


def _had(tree: Worktree, commit: str, now: Quantity, figure: Figure) -> bool:
    """Whether a quantity had the figure's value at a commit. Those with one key are paired in their order."""
    then, today = tree.at(commit), _with_key(now, tree, now.path)
    name = posixpath.basename(now.path)
    is_moved = name and not then.exists(now.path)
    for path in filterfalse(tree.exists, then.ending_in(name)) if is_moved else [now.path]:
        if len(earlier := _with_key(now, then, path)) == len(today):
            return any(figure.meant(old, new) for old, new in zip(earlier, today, strict=True) if new == now)
    return False


def _with_key(like: Quantity, snapshot: Snapshot, path: str) -> list[Quantity]:
    noun = like.key[0] if like.kind == TALLY else ""
    return [each for each in _read(snapshot, like.kind, path, noun) if each.key == like.key]


@memoized
def _read(snapshot: Snapshot, kind: int, path: str, noun: str) -> list[Quantity]:
    if kind == TALLY:
        return list(quantities.tallies(snapshot, path, noun))
    if kind == FOLDER:
        return list(quantities.folder_sizes(snapshot, path))
    read = quantities.literals if kind == LITERAL else quantities.lists
    return list(read(snapshot.text(path), path))


def _difference(now: Quantity, figure: Figure) -> str:
    stated = figure.value + figure.unit
    if now.kind != LITERAL:
        place = " in ".join((*(f"`{name}`" for name in now.names), now.path or "the project"))
        return f"{place} now has {now.value}, not {figure.phrase}"
    name = max(now.names, key=lambda name: len(figure.near.intersection(stems(name))), default="a setting")
    if values.can_show(" ".join(now.names), now.value):
        return f"`{name}` is now {now.value} in {now.path}, not {stated}"
    return f"`{name}` is no longer {stated} in {now.path}"


class _Present:
    """The quantities of the work tree that some figures may mean."""

    def __init__(self, tree: Worktree, figures: Sequence[Figure]) -> None:
        self._tree = tree
        files = tree.files()
        self._folders: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(tree.listing.tracked.difference(files), key=len):
            for stem in stems(posixpath.basename(folder))[-1:]:
                self._folders[stem].append(folder)
        counted = {word for each in figures if each.count for word in (*each.nouns, *each.names)}

        @cache
        def is_counted(name: str) -> bool:
            return not counted.isdisjoint((name, *stems(name)[-1:]))

        searched = sorted(filter(file_types.is_searched, files), key=lambda path: path.count("/"))
        nearest = list(islice(filter(_is_central, searched), _FILES))
        self._literals: dict[str, list[Quantity]] = defaultdict(list)  # by word
        self._lists: dict[str, list[Quantity]] = defaultdict(list)  # by word, and by name
        for path in dict.fromkeys((*nearest, *(path for figure in figures for path in figure.paths))):
            if file_types.of(path) and len(text := tree.text(path)) < _LARGEST_FILE:
                for each in quantities.literals(text, path):
                    for word in each.words:
                        self._literals[word].append(each)
                for each in quantities.lists(text, path, is_counted) if counted else ():
                    for word in (*each.words, *each.names):
                        self._lists[word].append(each)

    def suspects(self, figure: Figure) -> list[Quantity]:
        """Those that fit the figure better than any that has its value, the best first."""
        fits = {each: figure.fit(each) for each in self._candidates(figure)}
        bar = max((fit for each, fit in fits.items() if figure.equals(each)), default=0)
        ranked = sorted((each for each in fits if fits[each] > bar), key=lambda each: -fits[each])
        # Among many that fit alike, one had a short number by chance.
        most, paths = _FILES_FOR_SHORT if len(figure.value) < 3 else _FILES_FOR_LONG, set[str]()
        for each in ranked:
            paths.add(each.path)
            if len(paths) > most:
                return [better for better in ranked if fits[better] > fits[each]]
        return ranked

    def _candidates(self, figure: Figure) -> Iterator[Quantity]:
        for word in sorted(figure.near):
            yield from self._literals[word]
        if not figure.count:
            return
        tree, nouns = self._tree, sorted(figure.nouns)
        for word in (*nouns, *sorted(figure.names)):
            yield from self._lists[word]
        cited = [f"{path}/" if tree.is_folder(path) else path for path in sorted(figure.paths)]
        namesakes = [f"{folder}/" for noun in nouns for folder in self._folders[noun][:_MOST_ALIKE]]
        for path in (path for path in (*cited, *namesakes) if path.endswith("/")):
            yield from _read(tree, FOLDER, path, "")
        base = f"{figure.word.passage.bases[0]}/".lstrip("/")
        for path, noun in product((*cited, base), nouns) if figure.count > FEW else ():
            yield from _read(tree, TALLY, path, noun)
