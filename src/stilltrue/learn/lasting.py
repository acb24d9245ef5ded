"""How likely each sentence of a message is to hold beyond the task at hand: the sum of its cues."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from stilltrue.learn.prose import Sentence, plain
from stilltrue.learn.rewrite import without_rebuke
from stilltrue.learn.wording import english, explicit, portuguese, rewriting
from stilltrue.learn.wording.cue import Cue

THRESHOLD = 3.0

_Compiled = list[tuple[str, float, re.Pattern[str]]]


_QUESTION = re.compile(f"{english.QUESTION}|{portuguese.QUESTION}|^¿|{explicit.QUESTION_END}")
_COMMISSION = re.compile(f"{english.COMMISSION}|{portuguese.COMMISSION}")
_CONTRADICTION = re.compile(f"{english.CONTRADICTION}|{portuguese.CONTRADICTION}")
_FROM_NOW_ON = re.compile(explicit.FROM_NOW_ON, re.I)
_JUST_FOR_NOW = re.compile(explicit.JUST_FOR_NOW, re.I)
_WRITE_A_RULE = re.compile(explicit.WRITE_A_RULE, re.I)
_KEEP_THE_LAST = re.compile(f"(?x:{rewriting.KEEP_THE_LAST})|{explicit.RULE_FOR_THAT}", re.I)

_ASKED_TO_KEEP = 1.5
_CORRECTING = 1.0
_SPECIFYING = -1.5
_LONG_SENTENCE = 35
_LONG_MESSAGE = 12


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(plain(sentence)))


def scores(sentences: list[Sentence]) -> Iterator[float]:
    """Each sentence's own cues, and what the rest of the message says about it."""
    asks_for_a_rule = any(_WRITE_A_RULE.search(each.text) and "?" not in each.text for each in sentences)
    commissioned = contradicted = False
    for sentence, after in zip(sentences, [*(each.text for each in sentences[1:]), ""], strict=False):
        words = plain(sentence.text)
        contradicted = contradicted or bool(_CONTRADICTION.search(words))
        if contradicted:
            words = without_rebuke(words)
        cues_for, cues_against = _cues(not portuguese.MARKERS.isdisjoint(words.split()))
        cues = {} if _QUESTION.search(words) else _found(cues_for, words)
        if sentence.dictated or _FROM_NOW_ON.search(sentence.text) or _asked_to_keep(sentence.text, after):
            cues["standing"] = THRESHOLD + 1
        total = sum(cues.values())
        if total > 1 and not _QUESTION.search(words) and not _called_off(sentence.text, after):
            total += sum(_found(cues_against, words).values())
            total += _ASKED_TO_KEEP * asks_for_a_rule + _CORRECTING * (contradicted and "rule" in cues)
            if "standing" not in cues and not asks_for_a_rule:
                # A long message is a specification or a paste, and a long sentence collects cues by chance.
                total += _SPECIFYING * (commissioned or len(sentences) > _LONG_MESSAGE)
                total -= max(0, words.count(" ") - _LONG_SENTENCE) / 10
            yield total
        else:
            yield 0
        commissioned = commissioned or bool(_COMMISSION.search(words))


def _asked_to_keep(sentence: str, after: str) -> bool:
    return bool(_KEEP_THE_LAST.search(after)) and not sentence.endswith(":") and not is_question(after)


def _called_off(sentence: str, after: str) -> bool:
    return bool(_JUST_FOR_NOW.search(sentence) or (after.count(" ") < 5 and _JUST_FOR_NOW.search(after)))


@cache
def _cues(in_portuguese: bool) -> tuple[_Compiled, _Compiled]:
    if in_portuguese:
        return _compiled(portuguese.FOR), _compiled(portuguese.AGAINST)
    return _compiled(english.FOR), _compiled(english.AGAINST)


def _compiled(cues: list[Cue]) -> _Compiled:
    strongest_first = sorted(cues, key=lambda cue: -abs(cue.weight))
    return [(cue.group, cue.weight, re.compile(cue.pattern)) for cue in strongest_first]


def _found(cues: _Compiled, words: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for group, weight, pattern in cues:
        if group not in found and pattern.search(words):
            found[group] = weight
    return found
