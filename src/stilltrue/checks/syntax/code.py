"""A file in a language that tree-sitter has a grammar for."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice, pairwise

from tree_sitter import Node, Parser

from stilltrue.checks.memo import memoized
from stilltrue.checks.syntax import grammars, literals, nodes
from stilltrue.checks.syntax.model import Definition, Occurrence, Use, find_word, line_at
from stilltrue.checks.syntax.pieces import PiecewiseTree

# Where a comment or a docstring may begin. The tree says whether one does.
_COMMENT_START = re.compile(rb"""#|//|/\*|r?"{3}|r?'{3}|=begin""")
_SCRIPT = re.compile(r"(?s)(?:<script\b[^>]*>|\A---\n)(.*?)(?:</script>|\n---)")
# How many levels above a word its definition can be.
_REACH = 5


class CodeFile:
    """Nothing is parsed until a word that is asked about is found in the text."""

    def __init__(self, text: str, path: str, parser: Parser) -> None:
        self._text = text
        self._path = path
        self._parser = parser

    @cached_property
    def code(self) -> str:
        return self._without_comments(0, len(self._source))

    def definitions(self) -> list[Definition]:
        found, waiting = list[Definition](), [self._tree.root]
        while waiting:
            node = waiting.pop()
            found += [self._definition(node, name) for name in nodes.names(node)]
            waiting += reversed(node.named_children)
        return found

    @memoized
    def occurrences(self, word: str) -> list[Occurrence]:
        found, previous, start, line = [], 0, 0, 1
        for at in find_word(self._text, word, hyphenated=self._path.endswith((".json", ".jsonc"))):
            start += len(self._text[previous:at].encode(errors="replace"))
            line += self._text.count("\n", previous, at)
            node = self._tree.node(start, start + len(word.encode(errors="replace")))
            found.append(self._occurrence(node, word, line_at(self._text, at))._replace(line=line))
            previous = at
        return found

    @cached_property
    def _source(self) -> bytes:
        return self._text.encode(errors="replace")

    @cached_property
    def _tree(self) -> PiecewiseTree:
        """Of a component, all but the scripts is blanked for the parser."""
        if not self._path.endswith(grammars.COMPONENTS):
            return PiecewiseTree(self._source, self._path, self._parser)
        parts = [part.encode(errors="replace") for part in _split_scripts(self._text)]
        parts[::2] = map(_blanked, parts[::2])
        return PiecewiseTree(b"".join(parts), self._path, self._parser)

    def _without_comments(self, start: int, end: int) -> str:
        parts, position = [], start
        for found in _COMMENT_START.finditer(self._source, start, end):
            if found.start() >= position and (comment := self._comment_at(found.span())):
                first, last = max(comment.start_byte, position), min(comment.end_byte, end)
                parts += [self._source[position:first], _blanked(self._source[first:last])]
                position = last
        return b"".join((*parts, self._source[position:end])).decode(errors="replace")

    @memoized  # Each definition around a comment asks for it.
    def _comment_at(self, span: tuple[int, int]) -> Node | None:
        return self._comment(self._tree.node(*span))

    def _comment(self, node: Node) -> Node | None:
        for each in (node, *islice(nodes.ancestors(node), 2)):
            if each.type.endswith("comment") and not (each.parent and each.parent.type.endswith("comment")):
                return each
            is_statement = each.type == "expression_statement" and each.named_child_count == 1
            if is_statement and self._path.endswith((".py", ".pyi")) and each.children[0].type == "string":
                return each
        return None

    def _occurrence(self, node: Node, word: str, line: str) -> Occurrence:
        if self._comment(node):
            return Occurrence(Use.COMMENT, line)
        around = [node, *nodes.ancestors(node)]
        if statement := next(filter(nodes.is_import, around), None):
            return Occurrence(Use.IMPORT, literals.text_of(statement))
        string = _string_around(around[:3])
        if string and (_is_longer(string, word) or literals.string(string) != word):
            return Occurrence(Use.TEXT, line)
        for outer in around[1 : _REACH + 1]:
            for name in nodes.names(outer):
                if name in around[:3] and nodes.name_text(name).rstrip("?!") == word:
                    return Occurrence(Use.DEFINITION, line, self._definition(outer, name))
        if string:
            return Occurrence(Use.STRING, line)
        is_unread = node.parent is None or any(each.type in grammars.UNREAD for each in around)
        return Occurrence(Use.UNKNOWN if is_unread else Use.CODE, line)

    def _definition(self, node: Node, name: Node) -> Definition:
        given = nodes.value(node, name)
        whole = name if node.type in grammars.LISTS else node
        # A node that takes in its line's end stops at the start of the next line.
        first, last = name.start_point[0] + 1, whole.end_point[0] + bool(whole.end_point[1])
        start = self._source.rfind(b"\n", 0, name.start_byte) + 1
        end = self._source.find(b"\n", whole.end_byte - 1)
        return Definition(
            name=nodes.name_text(name),
            kind=nodes.kind(node, name),
            parents=nodes.parents(node, name),
            lines=(first, last),
            body=self._without_comments(start, end if end >= 0 else len(self._source)),
            value=literals.literal(given) if given else None,
            is_assigned=given is not None,
            is_public=nodes.has_modifier(node, name, "export", "pub", "public"),
        )


def _is_longer(string: Node, word: str) -> bool:
    """Than the word in any quotes. A template can be very long, and need not be read to know that."""
    return string.end_byte - string.start_byte > 4 * len(word) + 32


def _blanked(text: bytes) -> bytes:
    return b"\n".join(b" " * len(line) for line in text.split(b"\n"))


def _split_scripts(text: str) -> list[str]:
    """Markup and scripts in turn."""
    cuts = [0, *(at for found in _SCRIPT.finditer(text) for at in found.span(1)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _string_around(around: list[Node]) -> Node | None:
    for node in around:
        if node.type in grammars.INTERPOLATIONS:
            break
        if node.type in grammars.STRINGS:
            return node
    return None
