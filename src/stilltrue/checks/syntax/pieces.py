"""A file's syntax tree, parsed only where it is asked about. A generated file can be a megabyte long."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from tree_sitter import Node, Parser, Range

from stilltrue.checks.memo import memoized

# A piece that began and ended inside one string or comment would be taken for code, so a piece is never short.
_PIECE_BYTES = 8000
# In these languages, a declaration that is not indented is at the top level.
_ENDINGS = (".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".go", ".rs")
# The line before a declaration, unless that is its decorator or attribute.
_BEFORE_DECLARATION = re.compile(
    rb"\n(?:[^@#\n].*)?\n(?=(?:class|const|def|export|fn|func|function|impl|interface|pub|type)[ <])"
)


class PiecewiseTree:
    """Its nodes have their offsets and lines in the whole file, whichever piece they are from."""

    def __init__(self, source: bytes, path: str, parser: Parser) -> None:
        self._source = source
        self._language = parser.language
        self._cuts = [0]
        while path.endswith(_ENDINGS) and (
            cut := _BEFORE_DECLARATION.search(source, self._cuts[-1] + _PIECE_BYTES)
        ):
            self._cuts.append(cut.end())
        self._cuts.append(len(source))

    @cached_property
    def root(self) -> Node:
        """That of the whole file."""
        return Parser(self._language).parse(self._source).root_node

    def node(self, start: int, end: int) -> Node:
        """The smallest named node around these bytes."""
        piece = bisect_right(self._cuts, start) - 1
        root = self._parsed(*self._cuts[piece : piece + 2])
        return root.named_descendant_for_byte_range(start, end) or root

    @memoized
    def _parsed(self, start: int, end: int) -> Node:
        """An error may mean that the piece was cut inside a string or a block. The whole file then decides."""
        if end - start == len(self._source):
            return self.root
        first, last = (self._source.count(b"\n", 0, at) for at in (start, end))
        piece = Range((first, 0), (last + 1, 0), start, end)
        root = Parser(self._language, included_ranges=[piece]).parse(self._source).root_node
        return self.root if root.has_error else root
