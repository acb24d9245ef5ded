"""The value that an expression in a syntax tree writes out."""

from __future__ import annotations

import re

from tree_sitter import Node

from stilltrue.checks.syntax import grammars

NUMBER = re.compile(r"-?\d[\d_,]*(?:\.\d+)?(?=(?:[LlfFu]|_?[uif]\d+|_?usize)?$)")
CONSTANTS = frozenset({"true", "false", "none", "null", "nil"})
_QUOTED = re.compile(r"""[A-Za-z@#]{0,3}("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)
_ENUM_MEMBER = re.compile(r"\w+(?:\.|::)[A-Z]\w*")
_LOOKUP = re.compile(r"(?i)env|\b(?:get|fetch)\w*$")
_OR = ("??", "||", "or", "?:", ":-")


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


def is_fallback(node: Node) -> bool:
    is_operation = node.type in ("binary", "binary_expression", "boolean_operator", "expansion")
    return is_operation and any(child.type in _OR for child in node.children)


def default(node: Node) -> str | None:
    """What a lookup falls back on: the 80 of `env.PORT ?? 80`, `getenv("PORT", 80)` or `Field(default=80)`."""
    parts = node.named_children
    if is_fallback(node):
        return literal(parts[-1])
    if node.type in ("string", "parenthesized_expression") and len(parts) == 1:
        return default(parts[0])
    if node.type not in grammars.CALLS or not (listed := node.child_by_field_name("arguments")):
        return None
    arguments = listed.named_children
    for argument in arguments:
        if argument.named_child_count == 2 and text_of(argument.named_children[0]) == "default":
            return literal(argument.named_children[1])
    callee = text_of(node).partition("(")[0]
    if len(arguments) == 2 and string(arguments[0]) and _LOOKUP.search(callee):
        return literal(arguments[1])
    # A conversion, such as `int(...)`.
    return default(arguments[0]) if len(arguments) == 1 else None
