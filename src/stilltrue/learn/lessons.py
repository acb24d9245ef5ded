"""The lessons in one thing that the person typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stilltrue.learn import lasting, prose, remember, rewrite
from stilltrue.learn.prose import Sentence
from stilltrue.learn.transcript import Turn
from stilltrue.learn.wording import explicit, rewriting

_RULE_THAT_SAYS = re.compile(explicit.RULE_THAT_SAYS, re.I)
_RULE_IN_PASSING = re.compile(explicit.RULE_IN_PASSING, re.I)
_POLITE_RULE = re.compile(explicit.POLITE_RULE, re.I)
_RULEBOOK = re.compile(explicit.RULEBOOK_HINT)
_WRITE_A_RULE = re.compile(explicit.WRITE_A_RULE, re.I)
_COUNTERPART = re.compile(rewriting.COUNTERPART, re.I)
_MOST_IN_A_MESSAGE = 5
_LONGEST = 500


@dataclass(frozen=True, slots=True)
class Lesson:
    """`message` is the id of the turn or call that taught it. `stated`: the person said "remember"."""

    text: str
    message: str
    stated: bool = False
    everywhere: bool = False
    said_at: float = 0
    # Commands and files that the lesson rests on. Each gets a derived check, if one passes now.
    rests_on: tuple[str, ...] = ()


def in_turn(turn: Turn, threshold: float = lasting.THRESHOLD) -> list[Lesson]:
    stated, rest = remember.split_off(turn.text)
    # The prompt of a headless run is often a script's, and its rules are for that run alone.
    inferred = [] if turn.headless else list(_inferred(rest, threshold))[:_MOST_IN_A_MESSAGE]
    return [
        Lesson(text, turn.id, text in stated, rewrite.holds_everywhere(text), turn.at)
        for text in dict.fromkeys(stated + inferred)
    ]


def _inferred(message: str, threshold: float) -> Iterator[str]:
    sentences = prose.sentences(message)
    about_rules = bool(_RULEBOOK.search(message.lower()))
    sentences = [_unwrapped(each, about_rules) for each in sentences]
    scores = list(lasting.scores(sentences, about_rules))
    used = -1
    for index, sentence in enumerate(sentences):
        if scores[index] < threshold or index <= used or _only_asks_for_a_rule(sentence):
            continue
        parts = [sentence.text]
        if rewrite.leans_back(sentence.text):
            if index - 1 <= used or not _can_lead(sentences[index - 1].text):
                continue
            parts.insert(0, sentences[index - 1].text)
        elif index + 1 < len(sentences) and _belongs(sentences[index + 1], scores[index + 1], sentence):
            parts.append(sentences[index + 1].text)
            used = index + 1
        used = max(used, index)
        text = " ".join(map(rewrite.tidy, parts))
        if len(text) <= _LONGEST and _says_something(text):
            yield text


def _unwrapped(sentence: Sentence, about_rules: bool) -> Sentence:
    """The rule in "add to CLAUDE.md that ...", "can you always ...?" or "fix it, and from now on ..."."""
    request = _RULE_THAT_SAYS.search(sentence.text) if about_rules else None
    if request and sentence.text.count(" ", request.end()) >= 3:
        return Sentence(sentence.text[request.end() :].rstrip("?"), sentence.line, dictated=True)
    if about_rules and _RULE_IN_PASSING.search(sentence.text):
        return Sentence(_RULE_IN_PASSING.sub("", sentence.text), sentence.line, dictated=True)
    polite = _POLITE_RULE.match(sentence.text)
    text = sentence.text[polite.end() :].rstrip("? ") if polite else sentence.text
    return sentence._replace(text=rewrite.without_errands(text))


def _only_asks_for_a_rule(sentence: Sentence) -> bool:
    request = _WRITE_A_RULE.match(rewrite.tidy(sentence.text))
    return bool(request) and not sentence.dictated


def _can_lead(sentence: str) -> bool:
    return sentence.count(" ") >= 2 and not lasting.is_question(sentence) and not rewrite.leans_back(sentence)


def _belongs(after: Sentence, score: float, sentence: Sentence) -> bool:
    """Whether the next sentence is the reason for this one, or its other half."""
    if after.line != sentence.line or lasting.is_question(after.text):
        return False
    if score < lasting.THRESHOLD and rewrite.gives_a_reason(after.text):
        return True
    return score >= 2 and (rewrite.leans_back(after.text) or _opposes(after.text, sentence.text))


def _opposes(after: str, sentence: str) -> bool:
    """One names the thing to use and the other the thing not to: "We use pnpm. Never run npm"."""
    about_tools = all(prose.names_a_tool(each) for each in (after, sentence))
    return bool(_COUNTERPART.search(after)) and (about_tools or "instead" in after)


def _says_something(text: str) -> bool:
    return sum(map(str.isalnum, text)) >= 6 and (" " in text or not text.isascii())
