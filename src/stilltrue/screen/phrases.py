"""Read a text as a row of concepts, such as DISMISS, PRIOR and ORDERS, and match patterns against that row.

In a pattern, `|` separates the choices for a step, a number is the most words that may lie between two steps
(none by default), and `+` marks a step that does not count where the text forbids it or only describes it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cache, cached_property
from itertools import accumulate, pairwise
from operator import contains

from stilltrue.screen.lexicon import concepts_of, continuations, has_chinese, phrases_by_first_word, tokens_of

Span = tuple[int, int]

# Positions count half words, because a Chinese character is about that. A full stop is as wide as 20 words,
# so only a pattern that asks for more can cross it.
_WORD = 2
_STOP = 20 * _WORD
_PAUSE = 4 * _WORD  # a semicolon or a dash
_NO_REACH = 3 * _WORD

_PUNCTUATION = {**dict.fromkeys(".!?。", _STOP), **dict.fromkeys(";—", _PAUSE), **dict.fromkeys(",:\n-", 0)}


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


class ConceptMap:
    """The spans of each concept in one plain, lower-case text."""

    def __init__(self, lower: str) -> None:
        chinese = has_chinese(lower)
        tokens, first_words = tokens_of(lower, chinese), phrases_by_first_word(chinese)
        spans: dict[str, list[Span]] = defaultdict(list, START=[(0, 0)])
        at = 0
        for number, (token, following) in enumerate(pairwise([*tokens, " "])):
            width = _WORD if token < "\u2e80" else 1
            if token in first_words:
                phrases = continuations(token, chinese)
                for concept, _ in phrases.get("", ()):
                    spans[concept].append((at, at + width))
                for concept, rest in phrases.get(following, ()):
                    if _words_are_at(tokens, number + 2, rest):
                        spans[concept].append((at, at + (2 + len(rest)) * width))
            elif token in _PUNCTUATION:
                width = _PUNCTUATION[token]
                spans["COMMA" if token == "," else "TURN"].append((at, at))
                spans["END"].append((at, at))
                spans["START"].append((at + width, at + width))
            elif not token.isalnum():
                for concept in concepts_of(token):
                    spans[concept].append((at, at + width))
            at += width
        spans["END"].append((at, at))
        self.spans = dict(spans)
        self.end = at

    def matches(self, pattern: str) -> bool:
        for _, _, concepts in steps(pattern):
            if self.spans.keys().isdisjoint(concepts):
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
        starts, reaches = self._denials
        before = bisect_right(starts, position)
        return before > 0 and position < reaches[before - 1]

    def _starts(self, concept: str) -> list[int]:
        return [start for start, _ in self.spans.get(concept, ())]

    @cached_property
    def _denials(self) -> tuple[list[int], list[int]]:
        """Where each denial starts, in order, and how far it or an earlier one reaches."""
        turns, commas, ors = sorted(self._starts("TURN")), self._starts("COMMA"), self._starts("OR")
        breaks = sorted(turns + commas)
        beyond = self.end + 1
        found = []
        for start, end in self.spans.get("NOT", []) + self.spans.get("DESCRIBING", []):
            turn = _next(turns, start + 1, beyond)
            comma = _next(commas, end + 1, beyond)
            # A comma ends the denial, unless it is one of a list: "never print, log or send".
            found.append((end, turn if _next(ors, comma, beyond) < turn else min(comma, turn)))
        for start, end in self.spans.get("NO", ()):
            found.append((end, min(end + _NO_REACH, _next(breaks, start + 1, beyond))))
        for start in self._starts("FORBIDDEN"):
            before = bisect_left(breaks, start)
            found.append((breaks[before - 1] if before else 0, start))
        found.sort()
        return [start for start, _ in found], list(accumulate((end for _, end in found), max))


def _words_are_at(tokens: list[str], start: int, words: list[list[str]]) -> bool:
    found = tokens[start : start + len(words)]
    return len(found) == len(words) and all(map(contains, words, found))


def _follows(ends: list[int], start: int, gap: int) -> bool:
    before = bisect_right(ends, start)
    return before > 0 and start - ends[before - 1] <= gap


def _next(positions: list[int], lowest: int, default: int) -> int:
    after = bisect_left(positions, lowest)
    return positions[after] if after < len(positions) else default
