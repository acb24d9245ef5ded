"""Whether a message or a command supports the note that cites it."""

from __future__ import annotations

import re

from stilltrue.learn.wording.cue import TOOLS
from stilltrue.learn.wording.filler import CLAUSE_ENDS, DENIALS, FILLER, ORDERING
from stilltrue.text.fold import fold
from stilltrue.text.terms import stem

_TOKEN = re.compile(r"\w[\w'./:@+-]*\w|\w|[.,;!?\n]")
_NAME = re.compile(rf"{TOOLS}$|.*[\d./_:]")
# Portuguese "no CLAUDE.md que" is "in", and denies nothing.
_IN_A_FILE = re.compile(r"\bno (?=\S+\.mdc?`? (?:que|dizendo|para)\b)")
_UNSPACED = re.compile("[\u3040-\u9fff]")
_ENOUGH = 0.7


def _claims(text: str) -> frozenset[tuple[str, bool]]:
    """The words that matter, each with whether it is denied."""
    found: set[tuple[str, bool]] = set()
    denied, side = False, ""
    for word in _TOKEN.findall(_IN_A_FILE.sub("", fold(text))):
        if word in DENIALS or word in CLAUSE_ENDS:
            denied = word in DENIALS
        elif word in ORDERING:
            # "Tabs over spaces" and "spaces over tabs" have the same words.
            side = f" {word}"
        elif word not in FILLER:
            found.add(((word if _NAME.match(word) else stem(word)) + side, denied))
        if word in CLAUSE_ENDS:
            side = ""
    return frozenset(found)


def says(message: str, note: str) -> bool:
    """Whether a message supports a note: most of its words, all of its names and numbers, none reversed."""
    # Scripts without spaces have no words to compare.
    if _UNSPACED.search(note) and fold(note).rstrip(".。") in fold(message):
        return True
    said, claimed = _claims(message), _claims(note)
    missing = claimed - said
    if not claimed or any(_NAME.match(word) or (word, not denied) in said for word, denied in missing):
        return False
    return len(missing) <= len(claimed) * (1 - _ENOUGH)


def recommends(note: str, target: str) -> bool:
    """Whether a command or path that worked is the one that a note recommends."""
    return any(span in target.replace("\\", "/") for span in note.split("`")[-2:-1])
