"""What a message asks to have forgotten, and the notes that fit it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from stilltrue.learn import prose
from stilltrue.learn.wording import explicit
from stilltrue.learn.wording.words import FILLER
from stilltrue.text.off_record import is_bare_request
from stilltrue.text.terms import stem, words

if TYPE_CHECKING:  # Most prompts that are read ask nothing, and that module's hashlib takes 4 MB.
    from stilltrue.note import Note

_Kind = Literal["that", "about", "fact"]
_FORMS: dict[_Kind, str] = {
    "about": explicit.FORGET_ABOUT,
    "that": explicit.FORGET_THAT,
    "fact": explicit.FORGET_FACT,
}
_EXCLAMATION = re.compile(r"^(?:never mind|oops|my bad)\W+", re.I)
_TOPIC_END = re.compile(r"[,;]\s|\s[-–—]\s|\s(?:and|but|because|since)\s", re.I)
_COURTESIES = {"thank", "sorri"}


class ForgetRequest(NamedTuple):
    """`kind` is "that" for the last thing, "about" for a subject, and "fact" for a note said over again.

    `moves_on`: the message goes on to other work, so it may only mean "leave that aside".
    `restates`: the topic is a statement, and not a subject.
    """

    kind: _Kind
    topic: str
    rest: str
    moves_on: bool
    restates: bool = False


def read(message: str) -> ForgetRequest | None:
    """Only a message's first words can ask it."""
    line, _, below = _EXCLAMATION.sub("", prose.normalised(message)).partition("\n")
    sentence, *others = prose.split(line[: prose.LONGEST_MESSAGE]) or [""]
    if not (others or below) and is_bare_request(prose.as_note(sentence)):
        return ForgetRequest("that", "", "", moves_on=False)
    sentence = sentence.rstrip(".!?。 ")
    for kind, pattern in _FORMS.items():
        if opening := re.match(pattern, sentence, re.I):
            if re.search(explicit.JUST_FOR_NOW, line, re.I):
                return None
            after = sentence[opening.end() :]
            topic, *tail = ["", after] if kind == "that" else _TOPIC_END.split(after, 1)
            topic = re.sub(r"(?i) (?:note|memory)$", "", topic)
            rest = "\n".join([" ".join([*tail, *others]).lstrip(",;:-–— "), below]).strip()
            restates = kind != "that" and opening[0].lower().endswith(("that ", "saying "))
            return ForgetRequest(kind, topic, rest, _moves_on(rest), restates)
    return None


def takes_back(message: str) -> bool:
    """Whether a message is a plain "forget that", about the one before it."""
    request = read(message)
    return bool(request and request.kind == "that" and not request.moves_on)


def fitting(request: ForgetRequest, notes: Iterable[Note]) -> list[Note]:
    """The notes that have every word of the topic."""
    wanted = terms_of(request.topic)
    if not wanted or (request.kind == "fact" and len(wanted) < 2 and not prose.names_a_tool(request.topic)):
        return []
    # Stemming every note would slow the prompt, and the start of one word rules most of them out.
    start = max(wanted, key=len)[:3]
    near = (note for note in notes if start in note.text.lower() or not note.text.isascii())
    return [note for note in near if wanted <= terms_of(note.text)]


def is_meant(request: ForgetRequest, note: Note) -> bool:
    """A statement means only a note with the same words in the same order: any other word may turn it around."""
    return not request.restates or _terms(request.topic) == _terms(note.text)


def terms_of(text: str) -> set[str]:
    return set(_terms(text))


def _terms(text: str) -> list[str]:
    return [stem(word) for word in words(text.lower()) if word not in FILLER]


def _moves_on(rest: str) -> bool:
    is_on_notes = re.match(explicit.REMEMBER, rest, re.I) or re.search(explicit.UNTRUE, rest, re.I)
    return bool(terms_of(rest) - _COURTESIES) and not is_on_notes
