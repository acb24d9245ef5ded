"""Do two notes disagree? A missed conflict is better than a false one."""

from __future__ import annotations

import re

_NEGATIONS = frozenset({"never", "not", "don't", "avoid", "no"})
_FILLER = _NEGATIONS | {"always", "do", "use", "the", "a", "an", "we", "must", "should", "is", "on"}


def _claim(text: str) -> tuple[frozenset[str], frozenset[str], bool]:
    words = frozenset(re.findall(r"[\w']+", text.lower()))
    numbers = frozenset(filter(str.isdigit, words))
    return words - _FILLER - numbers, numbers, not _NEGATIONS.isdisjoint(words)


def conflict_keys(text: str) -> list[str]:
    """Up to eight short keys. Two texts that may disagree share one."""
    return sorted(_claim(text)[0])[:8]


def disagree(one: str, other: str) -> bool:
    (topic, numbers, denied), (other_topic, other_numbers, other_denied) = _claim(one), _claim(other)
    return bool(topic) and topic == other_topic and (denied != other_denied) == (numbers == other_numbers)
