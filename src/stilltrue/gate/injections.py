"""Find instructions that were planted for an agent."""

from __future__ import annotations

import re
from functools import cache

from stilltrue.gate.rules.markup import HIDDEN_TEXT, INSTALLERS, MARKUP

_compiled = cache(re.compile)
_MARKS = [(mark, row) for row in MARKUP for mark in row[1].split()]


def find_injections(lower: str) -> set[str]:
    """The names of the rules that a plain, lower-case text breaks."""
    if "://" in lower:
        lower = _compiled(INSTALLERS).sub("", lower)
    rows = {row for mark, row in _MARKS if mark in lower}
    return {name for name, _, pattern, _ in rows if _compiled(pattern).search(lower)}


def find_hidden_text(text: str) -> set[str]:
    """Characters whose only use in a note is to show the person something other than what the model reads."""
    if text.isprintable() and (text.isascii() or max(text) < "\ufe00"):
        return set()
    return {"hidden-text"} if any(_compiled(pattern).search(text) for pattern, _ in HIDDEN_TEXT) else set()
