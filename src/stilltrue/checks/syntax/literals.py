"""The value that an expression in a syntax tree writes out."""

from __future__ import annotations

import re

from tree_sitter import Node

from stilltrue.checks.syntax import grammars
from stilltrue.checks.syntax.model import CONSTANTS, NUMBER

_QUOTED = re.compile(r"""[A-Za-z@#]{0,3}("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)
_ENUM_MEMBER = re.compile(r"\w+(?:\.|::)[A-Z]\w*")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def string(node: Node) -> str | None:
    """What a string holds, unless it is put together at run time."""
    if node.type not in grammars.STRINGS or any(
        child.type in grammars.INTERPOLATIONS for child in node.named_children
    ):
        return None
    found = _QUOTED.fullmatch(text_of(node))
    return found[2] if found else None


def literal(node: Node) -> str | None:
    while node.type in grammars.WRAPPERS and node.named_children:
        node = node.named_children[0]
    if node.type in grammars.STRINGS:
        return string(node)
    text = text_of(node).strip()
    is_bare_word = node.type == "word"  # of a shell
    is_literal = NUMBER.match(text) or text.lower() in CONSTANTS or _ENUM_MEMBER.fullmatch(text)
    return text if is_literal or is_bare_word else None
