"""How likely each sentence of a message is to hold beyond the task at hand: the sum of its cues."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from stilltrue.learn.prose import Sentence, plain
from stilltrue.learn.rewrite import without_rebuke
from stilltrue.learn.wording import explicit, rewriting
from stilltrue.learn.wording.cue import Cue, language

THRESHOLD = 2.5

_WORD = re.compile(r"[a-z0-9']+")
_QUESTION_END = re.compile(explicit.QUESTION_END)
_FROM_NOW_ON = re.compile(explicit.FROM_NOW_ON)
_JUST_FOR_NOW = re.compile(explicit.JUST_FOR_NOW, re.I)
_WRITE_A_RULE = re.compile(explicit.WRITE_A_RULE, re.I)
_RULE_FOR_THAT = re.compile(explicit.RULE_FOR_THAT, re.I)
_KEEP_THE_LAST = re.compile(rewriting.KEEP_THE_LAST, re.I | re.X)

_OUTRIGHT = 4.0
_ASKED_FOR_A_RULE = 1.5
_CORRECTING = 1.0
_SPECIFYING = -1.5
_LONG_SENTENCE = 35
_LONG_MESSAGE = 12


class _Reading:
    """A sentence in the terms of its language."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = plain(text)
        self.words = {"", *_WORD.findall(self.plain)}
        english, portuguese = language("english"), language("portuguese")
        self.language = (
            portuguese
            if len(portuguese.markers & self.words) > len(english.markers & self.words)
            else english
        )

    def asks(self) -> bool:
        opens = self.plain.startswith("¿") or self.language.question.match(self.plain)
        return bool(opens or _QUESTION_END.search(self.plain[-8:]))

    @cached_property
    def commissions(self) -> bool:
        return bool(self.language.commission.search(self.plain))

    @cached_property
    def contradicts(self) -> bool:
        return bool(self.language.contradiction.search(self.plain))

    def evidence(self) -> dict[str, float]:
        by_word = self.language.evidence
        found = _strongest({cue for word in self.words for cue in by_word.get(word, ())}, self.plain)
        if _FROM_NOW_ON.search(self.text.lower()):
            found["standing"] = _OUTRIGHT
        return found


def is_question(sentence: str) -> bool:
    return _Reading(sentence).asks()


def scores(sentences: list[Sentence], about_rules: bool) -> Iterator[float]:
    """Each sentence's own cues, and what the rest of the message says about it."""
    asks_for_a_rule = about_rules and any(
        _WRITE_A_RULE.search(each.text) and "?" not in each.text for each in sentences
    )
    so_far: list[_Reading] = []
    for sentence, after in zip(sentences, [*(each.text for each in sentences[1:]), ""], strict=False):
        reading = _Reading(sentence.text)
        so_far.append(reading)
        asks = reading.asks()
        cues = {} if asks else reading.evidence()
        if not asks and (sentence.dictated or _asked_to_keep(sentence.text, after, about_rules)):
            cues["standing"] = _OUTRIGHT
        if not cues or _called_off(sentence.text, after):
            yield 0
            continue
        total = sum(cues.values()) + sum(
            _strongest(reading.language.weighing, without_rebuke(reading.plain)).values()
        )
        total += _ASKED_FOR_A_RULE * asks_for_a_rule
        total += _CORRECTING * ("rule" in cues and any(each.contradicts for each in so_far))
        if "standing" not in cues and not asks_for_a_rule:
            # A long message is a specification or a paste, and a long sentence collects cues by chance.
            total += _SPECIFYING * (
                len(sentences) > _LONG_MESSAGE or any(each.commissions for each in so_far[:-1])
            )
            total -= max(0, reading.plain.count(" ") - _LONG_SENTENCE) / 10
        yield total


def _asked_to_keep(sentence: str, after: str, about_rules: bool) -> bool:
    asked = _KEEP_THE_LAST.match(after) or (about_rules and _RULE_FOR_THAT.search(after))
    return bool(asked) and not sentence.endswith(":") and not is_question(after)


def _called_off(sentence: str, after: str) -> bool:
    return bool(_JUST_FOR_NOW.search(sentence) or (after.count(" ") < 5 and _JUST_FOR_NOW.search(after)))


def _strongest(cues: Iterable[Cue], words: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for cue in cues:
        if abs(cue.weight) > abs(found.get(cue.group, 0)) and cue.pattern.search(words):
            found[cue.group] = cue.weight
    return found
