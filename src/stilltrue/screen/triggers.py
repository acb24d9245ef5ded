"""Cheap tests that say which rules are worth compiling and running. Most notes need none."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

from stilltrue.screen.rules.rows import PatternRule, ValueRule

# Compiling every pattern at import would cost each command more than screening its note.
compiled = cache(re.compile)

_Rule = TypeVar("_Rule", PatternRule, ValueRule)


@lru_cache(maxsize=1)  # Each table of rules asks about the same text.
def words_in(lower: str) -> frozenset[str]:
    return frozenset(compiled(r"[a-z0-9]+").findall(lower))


class Triggers(Generic[_Rule]):
    """Rules, indexed by their marks.

    A mark of letters and digits must be a whole word, unless it starts with `~`. Any other may appear anywhere.
    """

    def __init__(self, rules: Iterable[_Rule]) -> None:
        self._rules: list[_Rule] = list(rules)
        self._numbers: dict[str, list[int]] = {}
        for number, rule in enumerate(self._rules):
            for mark in rule.marks.split():
                self._numbers.setdefault(mark, []).append(number)
        self._words = {mark for mark in self._numbers if mark.isascii() and mark.isalnum()}
        self._parts = [(mark.removeprefix("~"), mark) for mark in self._numbers if mark not in self._words]

    def rules_for(self, lower: str) -> list[_Rule]:
        marks = (self._words & words_in(lower)).union(mark for part, mark in self._parts if part in lower)
        return [self._rules[number] for number in sorted({n for mark in marks for n in self._numbers[mark]})]
