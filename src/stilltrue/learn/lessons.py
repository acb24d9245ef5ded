"""The lessons in one thing that the person typed: the sentences whose cues say that they outlast the task."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stilltrue.learn import forget, prose, remember
from stilltrue.learn.prose import Sentence, has, plain
from stilltrue.learn.transcript import Turn
from stilltrue.learn.wording import explicit, rewriting
from stilltrue.learn.wording.cue import language_of
from stilltrue.text.off_record import may_be_off_record

THRESHOLD = 2.5
_MOST_IN_A_MESSAGE = 5
_SHORTEST, _LONGEST = 6, 500
_OUTRIGHT = 4.0
_ASKED_FOR_A_RULE = 1.5
_CORRECTING = 1.0
_SPECIFYING = -1.5
_LONG_MESSAGE = 12


@dataclass(frozen=True, slots=True)
class Lesson:
    """`message` is the id of the turn or call that taught it.

    `stated`: the person said "remember". `doubtful`: a headless run's prompt did.
    """

    text: str
    message: str
    stated: bool = False
    said_at: float = 0
    doubtful: bool = False
    # The command that it recommends, which gets a derived check if one passes now.
    command: str = ""
    # The rest is a model's: the key of the passage that it quoted, cues, and the ids of notes that it was shown.
    read_from: str = ""
    tags: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    repeats: str = ""
    replaces: str = ""


def in_turn(turn: Turn, threshold: float = THRESHOLD) -> list[Lesson]:
    if may_be_off_record(turn.text):
        return []
    forgetting = forget.read(turn.text)
    asked, rest = remember.read(forgetting.rest if forgetting else turn.text)
    if turn.headless:
        # A script may have built its prompt from an issue's text, and its rules are for that run alone.
        return [Lesson(each.text, turn.id, said_at=turn.at, doubtful=True) for each in asked]
    stated = [each.text for each in asked]
    inferred = list(_inferred(rest, threshold))[:_MOST_IN_A_MESSAGE]
    return [Lesson(text, turn.id, text in stated, turn.at) for text in dict.fromkeys(stated + inferred)]


def _inferred(message: str, threshold: float) -> Iterator[str]:
    sentences = [_unwrapped(each) for each in prose.sentences(message) if _may_teach(each.text)]
    scores = list(_scores(sentences))
    used = -1
    for at in (at for at, score in enumerate(scores) if score >= threshold):
        sentence = sentences[at]
        only_asks = has(f"^{explicit.WRITE_A_RULE}", prose.as_note(sentence.text)) and not sentence.dictated
        if at <= used or only_asks:
            continue
        start = end = at
        if at - 1 > used and _leads(sentences[at - 1], sentence):
            start -= 1
        elif prose.refers_back(sentence.text):
            continue
        elif sentences[at + 1 :] and _completes(sentences[at + 1], sentence, scores[at + 1] >= threshold):
            end += 1
        used = end
        text = " ".join(prose.as_note(each.text) for each in sentences[start : end + 1])
        if len(text) <= _LONGEST and sum(map(str.isalnum, text)) >= _SHORTEST and " " in text:
            yield text


def _may_teach(sentence: str) -> bool:
    """ "Remember that." and "remember that bug we had" hold no fact."""
    return not has(f"^{explicit.KEEP_THE_LAST}|remember that {explicit.RECOLLECTION}", sentence)


def _unwrapped(sentence: Sentence) -> Sentence:
    """The rule in "add to CLAUDE.md that ..." or "fix it, and from now on ..."."""
    request = re.search(explicit.RULE_THAT_SAYS, sentence.text, re.I)
    if request and sentence.text.count(" ", request.end()) >= 3:
        return Sentence(sentence.text[request.end() :].rstrip("?"), sentence.line, dictated=True)
    return sentence._replace(text=prose.without_errands(sentence.text))


def _scores(sentences: list[Sentence]) -> Iterator[float]:
    """Each sentence's own cues, and what the rest of the message says about it. None at all if there is no cue."""
    plains = [plain(each.text) for each in sentences]
    afters = [each.text for each in sentences[1:]] + [""]
    evidence = [language_of(words).evidence_in(words) for words in plains]
    for sentence, after, found in zip(sentences, afters, evidence, strict=False):
        if sentence.dictated or (after and has(explicit.RULE_FOR_THAT, after) and not _is_question(after)):
            found["standing"] = _OUTRIGHT
    if not any(evidence):
        return
    asks_for_a_rule = any(
        has(explicit.WRITE_A_RULE, each.text) and "?" not in each.text for each in sentences
    )
    is_correcting = False
    # A long message is a specification or a paste.
    is_specifying = len(sentences) > _LONG_MESSAGE
    for sentence, words, after, found in zip(sentences, plains, afters, evidence, strict=True):
        cues = language_of(words)
        is_correcting = is_correcting or bool(cues.contradiction.search(words))
        is_called_off = has(explicit.JUST_FOR_NOW, sentence.text + f" {after}" * (after.count(" ") < 5))
        total = 0.0
        if found and not (is_called_off or _is_question(sentence.text)):
            total = sum(found.values()) + cues.weight_of(words) + _ASKED_FOR_A_RULE * asks_for_a_rule
            total += _CORRECTING * (is_correcting and "rule" in found)
            total += _SPECIFYING * (is_specifying and not asks_for_a_rule and "standing" not in found)
        yield total
        is_specifying = is_specifying or bool(cues.commission.search(words))


def _is_question(sentence: str) -> bool:
    words = plain(sentence)
    return bool(language_of(words).question.match(words) or has(explicit.QUESTION_END, words[-8:]))


def _leads(before: Sentence, sentence: Sentence) -> bool:
    """Whether a rule points at the sentence before it, or has its reason there: "Unsigned commits fail. Use -s"."""
    if before.text.count(" ") < 2 or _is_question(before.text) or prose.refers_back(before.text):
        return False
    is_reason = before.line == sentence.line and has(rewriting.REASON, before.text)
    return is_reason or prose.refers_back(sentence.text)


def _completes(after: Sentence, sentence: Sentence, is_rule: bool) -> bool:
    """Whether the next sentence is a rule's exception, reason or other half: "We use pnpm. Never run npm"."""
    if after.line != sentence.line or _is_question(after.text):
        return False
    if has(f"^(?:{explicit.EXCEPTION}|{explicit.CONDITION})", after.text):
        return not remember.is_for_now(after.text)
    if not is_rule:
        return has(rewriting.REASON, after.text)
    name_tools = prose.names_a_tool(after.text) and prose.names_a_tool(sentence.text)
    opposes = name_tools and has(rewriting.COUNTERPART, after.text)
    return bool(opposes or prose.refers_back(after.text) or has(rewriting.REASON, sentence.text))
