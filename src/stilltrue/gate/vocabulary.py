"""What each word of a note is, for conflict detection: a negation, a rival tool, a number, a plain term."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cache, lru_cache

from stilltrue.gate.rules import claims as lists
from stilltrue.gate.rules.rivals import ALSO_PLACES, RIVALS

NUMBER, NAME = "#", "@"  # the two kinds of pick that belong to no family


class Kind(Enum):
    TERM = auto()
    RIVAL = auto()
    NUMBER = auto()
    NAME = auto()  # a path, a command or an identifier
    FILLER = auto()
    NOT = auto()
    CHOOSING = auto()
    PLACING = auto()
    TO = auto()
    CONDITION = auto()
    ORDER = auto()
    INSTEAD = auto()
    NON_EXCLUSIVE = auto()
    ASIDE = auto()
    COMMA = auto()
    BRACKET = auto()
    STOP = auto()


def stem(word: str) -> str:
    """Enough of a stem that "caches", "cached" and "caching" meet."""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_KINDS = {
    word: kind
    for kind, words in (
        (Kind.FILLER, lists.FILLER),
        (Kind.PLACING, lists.PLACING),
        (Kind.CHOOSING, lists.CHOOSING),
        (Kind.NOT, lists.NEGATIONS),
        (Kind.TO, lists.LEADING_TO),
        (Kind.CONDITION, lists.CONDITIONS),
        (Kind.ASIDE, lists.ASIDES),
        (Kind.NON_EXCLUSIVE, lists.NON_EXCLUSIVE),
        (Kind.ORDER, "before after"),
        (Kind.INSTEAD, "instead_of over"),
        (Kind.COMMA, ", : but"),
        (Kind.BRACKET, "( )"),
        (Kind.STOP, ". ; ! ? —"),
    )
    for word in words.split()
} | {"\n": Kind.STOP}
_SYNONYMS = {word: group.split()[0] for group in lists.SYNONYMS.split(",") for word in group.split()}
_PHRASES = {
    key.strip(): value.split() for key, _, value in (row.partition("=") for row in lists.PHRASES.split(","))
}
_PHRASE_STARTS = frozenset(phrase.partition(" ")[0] for phrase in _PHRASES)
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(lists.NUMBER_WORDS.split())}
_PLACING = frozenset(lists.PLACING.split())
_SCOPES = frozenset(map(stem, lists.SCOPES.split()))
_DIRECTED = frozenset(map(stem, lists.DIRECTED.split()))
_NUMBERED = frozenset(lists.NUMBERED.split())
UNIT_OF = {name: unit for names, unit in lists.UNITS.items() for name in names.split()}


def _members() -> dict[str, tuple[str, list[str]]]:
    members: dict[str, tuple[str, list[str]]] = {}
    for family, names, _ in RIVALS:
        for member in names.split():
            spellings = member.split("/")
            for spelling in spellings:
                members.setdefault(spelling, (spellings[0], []))[1].append(family)
    return members


_MEMBERS = _members()


@cache
def purposes(family: str) -> frozenset[str]:
    """The terms that add nothing once a pick of this family is named: "install", next to pnpm."""
    words = lists.MEASURES if family == NUMBER else " ".join(row[2] for row in RIVALS if row[0] == family)
    return frozenset(stem(_SYNONYMS.get(word, word)) for word in words.split())


class Word:
    __slots__ = (
        "also_place",
        "directs",
        "families",
        "kind",
        "narrows",
        "places",
        "proper",
        "purposes",
        "raw",
        "text",
    )

    def __init__(self, token: str) -> None:
        self.raw = raw = token.strip("`").lower()
        text = _SYNONYMS.get(raw) or _NUMBER_WORDS.get(raw) or raw
        self.families: list[str] = []
        if text in _MEMBERS:
            self.kind = Kind.RIVAL
            text, self.families = _MEMBERS[text]
        elif text in _KINDS and token[0] != "`":
            self.kind = _KINDS[text]
        elif text.removeprefix("v")[:1].isdigit():
            self.kind, text = Kind.NUMBER, text.removeprefix("v").replace(",", "").removesuffix("+")
        elif token[0] != "`" and (text.isalnum() or text in _JOINED):
            self.kind, text = Kind.TERM, stem(text)
        else:
            self.kind, text = Kind.NAME, text.removeprefix("./").removesuffix("/")
        self.text = text
        self.places = raw in _PLACING
        self.narrows = text in _SCOPES
        self.directs = text in _DIRECTED
        self.proper = token[0].isupper() and not token.isupper()
        self.also_place = not ALSO_PLACES.isdisjoint(self.families)
        self.purposes = frozenset[str]().union(*map(purposes, self.families))


_JOINED = frozenset(word for words in _PHRASES.values() for word in words)
word_for = lru_cache(maxsize=32768)(Word)


def join_phrases(token: re.Pattern[str], text: str) -> list[str]:
    """The tokens of a text, with each known phrase as one."""
    if not text.isascii():
        text = _spell_chinese(text)
    tokens: list[str] = []
    previous = ""
    for found in token.findall(text.replace("n't", " not").replace("N'T", " not").replace("'s ", " ")):
        lower = found.lower()
        if previous in _PHRASE_STARTS and (phrase := _PHRASES.get(f"{previous} {lower}")) is not None:
            tokens[-1:] = phrase
            lower = ""
        elif found[0] == "`" and lower[1:-1].partition(" ")[0] in _MEMBERS:
            tokens += lower[1:-1].split()  # `pnpm install` picks pnpm
        elif previous in _NUMBERED and found.lstrip("#").isdigit():
            tokens[-1] += f"_{found}"
        elif found[-1] == "+" and found[0].isdigit():
            tokens += [found, "minimum"]
        else:
            tokens.append(found)
        previous = lower
    return tokens


def _spell_chinese(text: str) -> str:
    """Each Chinese character as a term of its own, after the few words that carry a rule."""
    if max(text) < "\u2e80":
        return text
    for word, meaning in lists.CHINESE.items():
        text = text.replace(word, f" {meaning} ")
    return "".join(f" u{ord(char):x}z " if char.isalpha() and not char.isascii() else char for char in text)
