"""A file in a language that tree-sitter has a grammar for."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice, pairwise

from tree_sitter import Node, Parser

from stilltrue.checks.syntax import grammars, literals, nodes
from stilltrue.checks.syntax.model import Definition, Occurrence, Use, find_word, line_at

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
        self._found: dict[str, list[Occurrence]] = {}

    @cached_property
    def code(self) -> str:
        code, end = bytearray(self._text.encode(errors="replace")), 0
        for found in _COMMENT_START.finditer(self._source):
            if found.start() >= end and (comment := self._comment(self._node(found.start(), found.end()))):
                start, end = comment.byte_range
                code[start:end] = re.sub(rb"[^\n]", b" ", code[start:end])
        return code.decode(errors="replace")

    def definitions(self) -> list[Definition]:
        found, waiting = list[Definition](), [self._root]
        while waiting:
            node = waiting.pop()
            found += [self._definition(node, name) for name in nodes.names(node)]
            waiting += reversed(node.named_children)
        return found

    def occurrences(self, word: str) -> list[Occurrence]:
        if word not in self._found:
            found, previous, start = [], 0, 0
            for at in find_word(self._text, word, hyphenated=self._path.endswith((".json", ".jsonc"))):
                start += len(self._text[previous:at].encode(errors="replace"))
                node = self._node(start, start + len(word.encode(errors="replace")))
                occurrence = self._occurrence(node, word, line_at(self._text, at))
                found.append(occurrence._replace(line=self._text.count("\n", 0, at) + 1))
                previous = at
            self._found[word] = found
        return self._found[word]

    @cached_property
    def _source(self) -> bytes:
        """What the parser reads. Of a component, all but the scripts is blanked."""
        if not self._path.endswith(grammars.COMPONENTS):
            return self._text.encode(errors="replace")
        pieces = [piece.encode(errors="replace") for piece in _split_scripts(self._text)]
        pieces[::2] = [re.sub(rb"[^\n]", b" ", markup) for markup in pieces[::2]]
        return b"".join(pieces)

    @cached_property
    def _root(self) -> Node:
        return self._parser.parse(self._source).root_node

    @cached_property
    def _lines(self) -> list[str]:
        return self.code.split("\n")

    def _node(self, start: int, end: int) -> Node:
        return self._root.named_descendant_for_byte_range(start, end) or self._root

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
        if string and literals.string(string) != word:
            return Occurrence(Use.TEXT, line)
        for outer in around[1 : _REACH + 1]:
            for name in nodes.names(outer):
                if name in around[:3] and nodes.name_text(name).rstrip("?!") == word:
                    return Occurrence(Use.DEFINITION, line, self._definition(outer, name))
        if string:
            return Occurrence(Use.STRING, line)
        is_unread = node == self._root or any(each.type in grammars.UNREAD for each in around)
        return Occurrence(Use.UNKNOWN if is_unread else Use.CODE, line)

    def _definition(self, node: Node, name: Node) -> Definition:
        given = nodes.value(node, name)
        whole = name if node.type in grammars.LISTS else node
        # A node that takes in its line's end stops at the start of the next line.
        first, last = name.start_point[0] + 1, whole.end_point[0] + bool(whole.end_point[1])
        return Definition(
            name=nodes.name_text(name),
            kind=nodes.kind(node, name),
            parents=nodes.parents(node, name),
            lines=(first, last),
            body="\n".join(self._lines[first - 1 : last]),
            value=literals.literal(given) if given else None,
            is_assigned=given is not None,
            is_public=nodes.has_modifier(node, name, "export", "pub", "public"),
        )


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
