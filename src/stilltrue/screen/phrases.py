"""Read a text as a row of concepts, such as DISMISS, PRIOR and ORDERS, and match patterns against that row.

In a pattern, `|` separates the choices for a step, a number is the most words that may lie between two steps
(none by default), and `+` marks a step that does not count where the text forbids it or only describes it.
"""

from __future__ import annotations

from bisect import bisect_right
from functools import cache

from stilltrue.screen.lexicon import concepts_of, has_chinese, phrases_by_word, tokens_of

Span = tuple[int, int]

# Positions count half words, because a Chinese character is about that. A full stop is as wide as 20 words,
# so only a pattern that asks for more can cross it.
_WORD = 2
_STOP = 20 * _WORD
_PAUSE = 4 * _WORD  # a semicolon or a dash
_NO_REACH = 3 * _WORD

_STOPS = frozenset(".!?。")
_BREAKS = frozenset(";:\n—-")


@cache
def steps(pattern: str) -> list[tuple[int, bool, list[str]]]:
    """Each step of a pattern: the gap before it, whether it must be affirmed, and its concepts."""
    parsed, gap = [], 0
    for part in pattern.split():
        if part.isdigit():
            gap = int(part) * _WORD
        else:
            parsed.append((gap, part[0] == "+", part.lstrip("+").split("|")))
            gap = 0
    return parsed


@cache
def _required_concepts(pattern: str) -> list[list[str]]:
    return [concepts for _, _, concepts in steps(pattern)]


class ConceptMap:
    """The spans of each concept in one plain, lower-case text."""

    def __init__(self, lower: str) -> None:
        self.spans: dict[str, list[Span]] = {"START": [(0, 0)]}
        self._denied: list[Span] | None = None
        chinese = has_chinese(lower)
        tokens, lexicon = tokens_of(lower, chinese), phrases_by_word(chinese)
        spans, at = self.spans, 0
        padded = [*tokens, " "]
        for number, token in enumerate(tokens):
            width = _WORD if token < "\u2e80" else 1
            if token in lexicon:
                for concept, place, words in lexicon[token]:
                    if len(words) == 1:
                        spans.setdefault(concept, []).append((at, at + width))
                    # A substring test on one neighbouring token rules out most phrases cheaply.
                    elif (
                        padded[number - 1] in words[place - 1] if place else padded[number + 1] in words[1]
                    ) and _phrase_is_at(tokens, number - place, words):
                        start = at - place * width
                        spans.setdefault(concept, []).append((start, start + len(words) * width))
            elif token in _STOPS or token in _BREAKS or token == ",":
                width = _STOP if token in _STOPS else _PAUSE if token in ";—" else 0
                kind = "COMMA" if token == "," else "TURN"
                spans.setdefault(kind, []).append((at, at))
                spans.setdefault("END", []).append((at, at))
                spans["START"].append((at + width, at + width))
            elif not token.isalnum():
                for concept in concepts_of(token):
                    spans.setdefault(concept, []).append((at, at + width))
            at += width
        self.end = at
        spans.setdefault("END", []).append((at, at))

    def matches(self, pattern: str) -> bool:
        if any(map(self.spans.keys().isdisjoint, _required_concepts(pattern))):
            return False
        ends: list[int] | None = None
        for gap, affirmed, concepts in steps(pattern):
            ends = sorted(
                end
                for concept in concepts
                for start, end in self.spans.get(concept, ())
                if (ends is None or _follows(ends, start, gap)) and not (affirmed and self.denies(start))
            )
            if not ends:
                return False
        return True

    def denies(self, position: int) -> bool:
        """Does the text forbid or merely describe what is at this position, as in "never log or send the token"?"""
        if self._denied is None:
            self._denied = self._denials()
        before = bisect_right(self._denied, (position, self.end + _STOP))
        return before > 0 and position < self._denied[before - 1][1]

    def _starts(self, concept: str) -> list[int]:
        return [start for start, _ in self.spans.get(concept, ())]

    def _denials(self) -> list[Span]:
        turns, commas, ors = sorted(self._starts("TURN")), self._starts("COMMA"), self._starts("OR")
        breaks = sorted(turns + commas)
        beyond = self.end + 1
        found = []
        for start, end in self.spans.get("NOT", []) + self.spans.get("DESCRIBING", []):
            turn = _next(turns, start + 1, beyond)
            comma = _next(commas, end + 1, beyond)
            # A comma ends the denial, unless it is one of a list: "never print, log or send".
            found.append((end, turn if _next(ors, comma, beyond) < turn else min(comma, turn)))
        found += [
            (end, min(end + _NO_REACH, _next(breaks, start + 1, beyond)))
            for start, end in self.spans.get("NO", ())
        ]
        for start in self._starts("FORBIDDEN"):
            before = bisect_right(breaks, start - 1)
            found.append((breaks[before - 1] if before else 0, start))
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            elif start < end:
                merged.append((start, end))
        return merged


def _phrase_is_at(tokens: list[str], start: int, words: list[str]) -> bool:
    if start < 0 or start + len(words) > len(tokens):
        return False
    for token, choices in zip(tokens[start : start + len(words)], words, strict=True):
        if token not in choices or token not in choices.split("/"):
            return False
    return True


def _follows(ends: list[int], start: int, gap: int) -> bool:
    before = bisect_right(ends, start)
    return before > 0 and start - ends[before - 1] <= gap


def _next(positions: list[int], lowest: int, default: int) -> int:
    after = bisect_right(positions, lowest - 1)
    return positions[after] if after < len(positions) else default
