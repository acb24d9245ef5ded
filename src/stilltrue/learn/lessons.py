"""The lessons in one thing that the person typed: the sentences whose cues say that they outlast the task."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from stilltrue.learn import forget, prose, remember, rewrite
from stilltrue.learn.prose import Sentence, plain
from stilltrue.learn.transcript import Turn
from stilltrue.learn.wording import explicit, rewriting
from stilltrue.learn.wording.cue import Cue, language

THRESHOLD = 2.5

_WORD = re.compile(r"[a-z0-9']+")
_QUESTION_END = re.compile(explicit.QUESTION_END)
_JUST_FOR_NOW = re.compile(explicit.JUST_FOR_NOW, re.I)
_WRITE_A_RULE = re.compile(explicit.WRITE_A_RULE, re.I)
_RULE_FOR_THAT = re.compile(explicit.RULE_FOR_THAT, re.I)
_RULE_THAT_SAYS = re.compile(explicit.RULE_THAT_SAYS, re.I)
_RULEBOOK = re.compile(explicit.RULEBOOK_HINT)
_COUNTERPART = re.compile(rewriting.COUNTERPART, re.I)

_MOST_IN_A_MESSAGE = 5
_LONGEST = 500
_OUTRIGHT = 4.0
_ASKED_FOR_A_RULE = 1.5
_CORRECTING = 1.0
_SPECIFYING = -1.5
_LONG_MESSAGE = 12


@dataclass(frozen=True, slots=True)
class Lesson:
    """`message` is the id of the turn or call that taught it.

    `stated`: the person said "remember", of something that is meant to last. `doubtful`: of something that may not be.
    """

    text: str
    message: str
    stated: bool = False
    said_at: float = 0
    doubtful: bool = False
    # The rest is a model's: the key of the passage that it quoted, cues, and the ids of notes that it was shown.
    read_from: str = ""
    tags: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    repeats: str = ""
    replaces: str = ""


def in_turn(turn: Turn, threshold: float = THRESHOLD) -> list[Lesson]:
    forgetting = forget.read(turn.text)
    asked, rest, _ = remember.read(forgetting.rest if forgetting else turn.text, opening_only=turn.headless)
    # A script may have built its prompt from an issue's text.
    texts = [each.text for each in asked]
    stated, doubtful = ([], texts) if turn.headless else (texts, [])
    # The prompt of a headless run is often a script's, and its rules are for that run alone.
    inferred = [] if turn.headless else list(_inferred(rest, threshold))[:_MOST_IN_A_MESSAGE]
    return [
        Lesson(text, turn.id, text in stated, turn.at, doubtful=text in doubtful)
        for text in dict.fromkeys(stated + doubtful + inferred)
    ]


class _SentenceCues:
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
        return _strongest({cue for word in self.words for cue in by_word.get(word, ())}, self.plain)


def _is_question(sentence: str) -> bool:
    return _SentenceCues(sentence).asks()


def _scores(sentences: list[Sentence], about_rules: bool) -> Iterator[float]:
    """Each sentence's own cues, and what the rest of the message says about it."""
    asks_for_a_rule = about_rules and any(
        _WRITE_A_RULE.search(each.text) and "?" not in each.text for each in sentences
    )
    so_far: list[_SentenceCues] = []
    for sentence, after in zip(sentences, [*(each.text for each in sentences[1:]), ""], strict=False):
        cued = _SentenceCues(sentence.text)
        so_far.append(cued)
        asks = cued.asks()
        cues = {} if asks else cued.evidence()
        if not asks and (sentence.dictated or _asked_to_keep(sentence.text, after, about_rules)):
            cues["standing"] = _OUTRIGHT
        if not cues or _called_off(sentence.text, after):
            yield 0
            continue
        total = sum(cues.values()) + sum(_strongest(cued.language.weighing, cued.plain).values())
        total += _ASKED_FOR_A_RULE * asks_for_a_rule
        total += _CORRECTING * ("rule" in cues and any(each.contradicts for each in so_far))
        if "standing" not in cues and not asks_for_a_rule:
            # A long message is a specification or a paste.
            total += _SPECIFYING * (
                len(sentences) > _LONG_MESSAGE or any(each.commissions for each in so_far[:-1])
            )
        yield total


def _asked_to_keep(sentence: str, after: str, about_rules: bool) -> bool:
    asked = about_rules and _RULE_FOR_THAT.search(after)
    return bool(asked) and not sentence.endswith(":") and not _is_question(after)


def _called_off(sentence: str, after: str) -> bool:
    return bool(_JUST_FOR_NOW.search(sentence) or (after.count(" ") < 5 and _JUST_FOR_NOW.search(after)))


def _strongest(cues: Iterable[Cue], words: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for cue in cues:
        if abs(cue.weight) > abs(found.get(cue.group, 0)) and cue.pattern.search(words):
            found[cue.group] = cue.weight
    return found


def _inferred(message: str, threshold: float) -> Iterator[str]:
    sentences = prose.sentences(message)
    about_rules = bool(_RULEBOOK.search(message.lower()))
    sentences = [_unwrapped(each, about_rules) for each in sentences]
    scores = list(_scores(sentences, about_rules))
    used = -1
    for index, sentence in enumerate(sentences):
        if scores[index] < threshold or index <= used or _only_asks_for_a_rule(sentence):
            continue
        parts = [sentence.text]
        before = sentences[index - 1] if index - 1 > used and _can_lead(sentences[index - 1].text) else None
        if before and (rewrite.refers_back(sentence.text) or _explains(before, sentence)):
            parts.insert(0, before.text)
        elif rewrite.refers_back(sentence.text):
            continue
        elif index + 1 < len(sentences) and _belongs(sentences[index + 1], scores[index + 1], sentence):
            parts.append(sentences[index + 1].text)
            used = index + 1
        used = max(used, index)
        text = " ".join(map(rewrite.tidy, parts))
        if len(text) <= _LONGEST and _says_something(text):
            yield text


def _unwrapped(sentence: Sentence, about_rules: bool) -> Sentence:
    """The rule in "add to CLAUDE.md that ..." or "fix it, and from now on ..."."""
    request = _RULE_THAT_SAYS.search(sentence.text) if about_rules else None
    if request and sentence.text.count(" ", request.end()) >= 3:
        return Sentence(sentence.text[request.end() :].rstrip("?"), sentence.line, dictated=True)
    return sentence._replace(text=rewrite.without_errands(sentence.text))


def _only_asks_for_a_rule(sentence: Sentence) -> bool:
    request = _WRITE_A_RULE.match(rewrite.tidy(sentence.text))
    return bool(request) and not sentence.dictated


def _can_lead(sentence: str) -> bool:
    return sentence.count(" ") >= 2 and not _is_question(sentence) and not rewrite.refers_back(sentence)


def _explains(before: Sentence, sentence: Sentence) -> bool:
    """Whether the sentence before this one is the reason for it: "Unsigned commits fail. Use `git commit -s`"."""
    return before.line == sentence.line and rewrite.gives_a_reason(before.text)


def _belongs(after: Sentence, score: float, sentence: Sentence) -> bool:
    """Whether the next sentence is the reason for this one, or its other half."""
    if after.line != sentence.line or _is_question(after.text):
        return False
    if _explains(sentence, after) if score >= THRESHOLD else rewrite.gives_a_reason(after.text):
        return True
    return score >= 2 and (rewrite.refers_back(after.text) or _opposes(after.text, sentence.text))


def _opposes(after: str, sentence: str) -> bool:
    """One names the thing to use and the other the thing not to: "We use pnpm. Never run npm"."""
    about_tools = all(prose.names_a_tool(each) for each in (after, sentence))
    return bool(_COUNTERPART.search(after)) and (about_tools or "instead" in after)


def _says_something(text: str) -> bool:
    return sum(map(str.isalnum, text)) >= 6 and (" " in text or not text.isascii())
