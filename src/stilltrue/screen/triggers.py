"""Cheap tests that say which rules are worth compiling and running. Most notes need none."""

import re
from collections.abc import Iterable
from functools import cache

from stilltrue.screen.rules.rows import PatternRule

# Compiling every pattern at import would cost each command more than screening its note.
compiled = cache(re.compile)

_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_DIGITS = b"0123456789"
_WORDS = bytes(byte if byte in _LETTERS + _DIGITS else 32 for byte in range(256))
_SHAPE = bytes.maketrans(_LETTERS + _DIGITS, b"a" * 26 + b"0" * 10)
_RUNS = bytes.maketrans(b"0_+/-", b"aaaaa")
_LONG_RUN = b"a" * 16


class TextFeatures:
    """A plain, lower-case text, with its words, and its shape: each letter as `a` and each digit as `0`."""

    def __init__(self, lower: str) -> None:
        data = lower.encode("ascii", "replace")
        shape = data.translate(_SHAPE)
        self.lower = lower
        self.words = set(data.translate(_WORDS).decode().split())
        self.shape = shape.decode()
        self.has_long_run = _LONG_RUN in shape.translate(_RUNS)


class Triggers:
    """Rules, indexed by their marks.

    A mark of letters and digits must be a whole word, unless it starts with `~`. Any other may appear anywhere.
    """

    def __init__(self, rules: Iterable[PatternRule]) -> None:
        self._rules = list(rules)
        self._numbers: dict[str, list[int]] = {}
        for number, rule in enumerate(self._rules):
            for mark in rule.marks.split():
                self._numbers.setdefault(mark, []).append(number)
        self._words = {mark for mark in self._numbers if mark.isascii() and mark.isalnum()}
        self._parts = [(mark.removeprefix("~"), mark) for mark in self._numbers if mark not in self._words]

    def rules_for(self, text: TextFeatures) -> list[PatternRule]:
        marks = [mark for part, mark in self._parts if part in text.lower]
        marks += self._words & text.words
        return [self._rules[number] for number in sorted({n for mark in marks for n in self._numbers[mark]})]
