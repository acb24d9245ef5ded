"""Which notes a harness has already read in its instruction files, so that none is given twice."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache, cached_property

from stilltrue.base import fences
from stilltrue.config import agent_files, built_in_memory, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.store.index_read import Catalog, Row
from stilltrue.text.labels import changes_meaning

_MARKUP = b" *_`#|:.\\\"'"

# The label of a fenced line. It may be an example, so it states only a note that has code itself.
_FENCED = "<fenced>"


class Loaded:
    """`skips(row)` says that a note is not to be injected. No file is read until it is first asked."""

    def __init__(self, catalog: Catalog, harness: str) -> None:
        self._catalog = catalog
        self._harness = HARNESSES.get(harness)
        workspace = catalog.settings.workspace
        self._root = workspace.root if workspace else ""
        self._folder = catalog.settings.folder or self._root
        self._wording = cache(lambda path: Wording(agent_files.read(path)))

    def skips(self, row: Row) -> bool:
        """True if the harness has loaded the note, or if the file that it follows no longer says it."""
        sources = self._sources(row)
        if self._is_own_memory(sources):
            return True
        followed = [path for path in sources if agent_files.stays_inside(path, self._root)]
        if followed and not any(self._wording(path).says(row.text, scattered=True) for path in followed):
            return True
        harness = self._harness
        if harness and any(loaded_files.loads_when_touched(harness, path, self._root) for path in followed):
            return True
        # An import puts a bullet's headings before it, and these stand elsewhere in the file.
        return any(
            wording.says(row.text, scattered=row.origin != "user", as_rule=True) for wording in self._shown
        )

    @cached_property
    def texts(self) -> list[str]:
        return loaded_files.loaded_texts(self._harness, self._root, self._folder) if self._harness else []

    @cached_property
    def _shown(self) -> list[Wording]:
        return [*map(Wording, self.texts)]

    def _is_own_memory(self, paths: list[str]) -> bool:
        workspace = self._catalog.settings.workspace
        if not (paths and workspace and self._harness):
            return False
        return not set(built_in_memory.folders(self._harness, workspace)).isdisjoint(
            os.path.realpath(os.path.dirname(path)) for path in paths
        )

    def _sources(self, row: Row) -> list[str]:
        """The files that a note follows, as far as this machine has them."""
        if row.origin == "user" or not row.scope or not self._root:
            return []
        names = map(decoded, self._catalog.followed_files(row.id))
        paths = [os.path.join(self._root, os.path.expanduser(name)) for name in names]
        return [os.path.normpath(path) for path in paths if os.path.isfile(path)]


class Wording:
    """What a file says, without its wrapping, markup or letter case."""

    def __init__(self, text: str) -> None:
        self._source = text
        self._letters = _without_markup(text.casefold())
        self._text = b""
        # Where each clause starts, with the labels over it that change its meaning.
        self._edges: dict[int, list[str]] = {}

    def says(self, text: str, *, scattered: bool = False, as_rule: bool = False) -> bool:
        """Whether it holds `text` as whole clauses: "Never push to main" does not say "push to main".

        With `as_rule`, what stands under a label such as "Never do this" counts only if `text` has that label too.
        """
        clauses = list(_clauses(text))
        # Most notes have a word that the file lacks, which spares a hook from cutting the file into clauses.
        if not clauses or not all(
            _without_markup(word) in self._letters for word in " ".join(clauses).split()
        ):
            return False
        if not self._text:
            self._cut()
        whole = _without_markup("".join(clauses))
        own_labels = whole + _FENCED.encode() if "`" in text or "~~~" in text else whole
        return all(
            any(
                not as_rule or all(_without_markup(label) in own_labels for label in labels)
                for labels in self._labels_over(part)
            )
            for part in (map(_without_markup, clauses) if scattered else [whole])
        )

    def _cut(self) -> None:
        text = bytearray()
        for line, labels in _labelled_lines(self._source):
            for clause in _clauses(line):
                self._edges[len(text)] = labels
                text += _without_markup(clause)
        self._edges[len(text)] = []
        self._text = bytes(text)

    def _labels_over(self, part: bytes) -> Iterator[list[str]]:
        """For each place where `part` stands as whole clauses."""
        start = self._text.find(part)
        while start >= 0:
            if start in self._edges and start + len(part) in self._edges:
                yield self._edges[start]
            start = self._text.find(part, start + 1)


def _labelled_lines(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each line, with those of its headings and of the lines that lead its list that change its meaning."""
    lines = agent_files.visible_lines(text.casefold())
    over: dict[int, str] = {}
    for line, is_code in zip(lines, fences.fenced(lines), strict=True):
        words = line.replace("*", " ").split()
        if is_code or not words:
            yield line, [*over.values(), *([_FENCED] if is_code else [])]
            continue
        is_heading = not words[0].strip("#")
        is_item = line.lstrip().startswith("* ") or _is_marker(words[0])
        # Headings have the depths 1 to 6, then come paragraphs, then list items by their indentation.
        depth = len(words[0]) if is_heading else 7 + is_item + len(line) - len(line.lstrip())
        over = {outer: label for outer, label in over.items() if outer < depth}
        label = " ".join(words[is_heading or _is_marker(words[0]) :])
        opening, colon, _ = label.partition(": ")
        yield line, [*over.values(), *([opening] if colon and changes_meaning(opening) else [])]
        if (is_heading or line.rstrip().endswith((":", "**"))) and changes_meaning(label):
            over[depth] = label


def decoded(value: str) -> str:
    """A file's name as the bullet's metadata spells it."""
    if "%" not in value:
        return value
    from urllib.parse import unquote  # Slow to load, and hardly ever needed.

    return unquote(value)


def _clauses(text: str) -> Iterator[str]:
    for line in agent_files.visible_lines(text.casefold()):
        words = line.replace("*", "").replace("_", "").split()
        while words and (_is_marker(words[0]) or words[:2] == ["[", "]"]):
            del words[: 1 + (words[0] == "[")]
        if words and fences.opener(words[0]):
            continue
        yield from filter(_without_markup, " ".join(words).replace(": ", ". ").split(". "))


def _without_markup(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, _MARKUP)


def _is_marker(word: str) -> bool:
    return word in ("-", "+", "•", ">", "[x]") or (word[-1] in ".)" and word[:-1].isdigit())
