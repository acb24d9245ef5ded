"""What a message asks to have forgotten, and the notes that fit it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from stilltrue.learn import prose
from stilltrue.learn.wording import explicit, rewriting
from stilltrue.learn.wording.filler import FILLER
from stilltrue.note import Note
from stilltrue.text.terms import stem, words

_Kind = Literal["that", "about", "fact"]
_FORMS: dict[_Kind, str] = {
    "about": explicit.FORGET_ABOUT,
    "that": explicit.FORGET_THAT,
    "fact": explicit.FORGET_FACT,
}
_EXCLAMATION = re.compile(r"[\w'’]+(?: [\w'’]+){0,2}[,.!]+ +")
_TOPIC_END = re.compile(r"[,;]\s|\s[-–—]\s|\s(?:and|but|because|since)\s", re.I)
# "Forget that we deploy on Fridays" must repeat this much of a note.
_RESTATED = 0.5
_COURTESIES = {"thank", "sorri"}
_SPEAKER = r"(?i)\b(?:i|eu)\b"
_STORED = r"(?i)\b(?:note|memory|rule)\b"


class ForgetRequest(NamedTuple):
    """`kind` is "that" for the last thing, "about" for a subject, and "fact" for a note said over again.

    `moves_on`: the message goes on to other work, so it may only mean "leave that aside".
    `of_any_origin`: it can mean a note that the person never said. "What I said" cannot, nor can a bare "that".
    `restates`: the topic is a statement, and not a subject.
    """

    kind: _Kind
    topic: str
    rest: str
    moves_on: bool
    of_any_origin: bool
    restates: bool = False


def read(message: str) -> ForgetRequest | None:
    """Only a message's first words can ask it, or those after an exclamation such as "oops," or "never mind."."""
    text = prose.tidy(message)
    request = _at_opening(text)
    if not request and (lead := _EXCLAMATION.match(text)) and not _is_errand(text):
        return _at_opening(text[lead.end() :])
    return request


def _at_opening(text: str) -> ForgetRequest | None:
    line, _, below = text.partition("\n")
    sentence, *others = prose.split(line[: prose.LONGEST_MESSAGE]) or [""]
    sentence = sentence.rstrip(".!? ")
    for kind, pattern in _FORMS.items():
        if opening := re.match(pattern, sentence, re.I):
            if re.search(explicit.JUST_FOR_NOW, line, re.I):
                return None
            after = sentence[opening.end() :]
            topic, *tail = ["", after] if kind == "that" else _TOPIC_END.split(after, 1)
            topic = re.sub(r"(?i) (?:note|memory)$", "", topic)
            rest = "\n".join([" ".join([*tail, *others]).lstrip(",;:-–— "), below]).strip()
            of_any_origin = not re.search(_SPEAKER, opening[0]) and bool(
                kind != "that" or re.search(_STORED, opening[0]) or re.search(explicit.UNTRUE, rest, re.I)
            )
            restates = kind != "that" and opening[0].lower().endswith(("that ", "saying "))
            return ForgetRequest(kind, topic, rest, _moves_on(rest), of_any_origin, restates)
    return None


def fitting(request: ForgetRequest, notes: Iterable[Note]) -> list[Note]:
    """The notes that have every word of the topic."""
    wanted = terms_of(request.topic)
    if not wanted or (request.kind == "fact" and len(wanted) < 2 and not prose.names_a_tool(request.topic)):
        return []
    # Stemming every note would take too long, and the start of one word rules most of them out.
    start = max(wanted, key=len)[:3]
    near = (
        (note, terms_of(note.text)) for note in notes if start in note.text.lower() or not note.text.isascii()
    )
    least = _RESTATED if request.kind == "fact" else 0
    return [note for note, has in near if wanted <= has and len(wanted) >= least * len(has)]


def is_meant(request: ForgetRequest, note: Note) -> bool:
    """A statement means only a note with the same words in the same order: any other word may turn it around."""
    return not request.restates or _terms(request.topic) == _terms(note.text)


def terms_of(text: str) -> set[str]:
    return set(_terms(text))


def _terms(text: str) -> list[str]:
    return [stem(word) for word in words(text.lower()) if word not in FILLER]


def _moves_on(rest: str) -> bool:
    if not terms_of(rest) - _COURTESIES or re.match(explicit.REMEMBER, rest, re.I):
        return False
    return _is_errand(rest) or not re.search(explicit.UNTRUE, rest, re.I)


def _is_errand(text: str) -> bool:
    return bool(re.search(rewriting.ERRAND, text, re.I | re.X))
