"""The names that a source file defines, in any common language, at a glance. Light.

A check must be sure, and parses by language. This only chooses notes, and runs after every tool call.
"""

from __future__ import annotations

# What follows one of these is defined, wherever it stands; after one of the second kind, only at the top level.
_KEYWORDS = (
    "def ",
    "class ",
    "function ",
    "func ",
    "fn ",
    "fun ",
    "interface ",
    "struct ",
    "enum ",
    "trait ",
    "type ",
)
_TOP_LEVEL = ("const ", "let ", "var ", "val ", "static ", "#define ")
_MODIFIERS = frozenset(
    {
        "export",
        "default",
        "declare",
        "async",
        "pub",
        "pub(crate)",
        "public",
        "private",
        "protected",
        "internal",
    }
    | {
        "static",
        "final",
        "abstract",
        "sealed",
        "data",
        "open",
        "override",
        "suspend",
        "unsafe",
        "const",
        "typedef",
    }
)
_STATEMENTS = (
    "if",
    "for",
    "while",
    "switch",
    "match",
    "return",
    "else",
    "}",
    "catch",
    "await",
    "new",
    "go",
    "defer",
)
_BREAKS = str.maketrans(dict.fromkeys("()<>[]{}:;=,!?*&", " "))


def defined_names(source: str) -> set[str]:
    source = "\n" + source
    names = set()
    for keyword in (*_KEYWORDS, *_TOP_LEVEL):
        at = source.find(keyword)
        while at >= 0:
            before = source[source.rfind("\n", max(at - 60, 0), at) + 1 or at - 1 : at]
            at += len(keyword)
            if not (keyword in _TOP_LEVEL and before[:1].isspace()) and _MODIFIERS.issuperset(before.split()):
                rest = source[at : at + 120]
                names.add(_first(rest.partition(")")[2] if rest[:1] == "(" else rest.removeprefix("self.")))
            at = source.find(keyword, at)
    lines = filter(None, map(str.rstrip, source.split("\n")))
    for line in [line for line in lines if line[-1] == "{" or line[0].isupper() or line[0] == "_"]:
        head, bracket, _ = line.partition("(")
        if "=" in head or ":" in head:
            names.add(_first(head) if line[0].isidentifier() else "")
        elif bracket and line[-1] == "{" and "=>" not in line and "function" not in line:
            words = head.split()
            names.add(words[-1] if words and words[0] not in _STATEMENTS else "")
    return {name for name in names if name.isidentifier()}


def _first(text: str) -> str:
    return next(iter(text.translate(_BREAKS).split(None, 1)), "")
