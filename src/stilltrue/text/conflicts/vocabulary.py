"""What each word of a note is, for conflict detection: a negation, a rival tool, a number, a plain term."""

import re
from functools import cache, lru_cache

from stilltrue.text.conflicts import words as lists
from stilltrue.text.conflicts.rivals import ALSO_PLACES, RIVALS
from stilltrue.text.terms import stem

NUMBER, NAME = "#", "@"  # the two kinds of pick that belong to no family
_TOKEN = re.compile(
    r"[A-Za-z]++(?= )|"  # Most tokens, which are then spared the other choices.
    r"`[^`\n]{1,80}`|https?://[^\s)>]*[\w/]|"
    r"(?:--|[.~/@#]{1,2})?\w+(?:[./:@]\w+|(?<=\d)[-,]\d\w*|-(?=[\w-]{0,30}(?:[./]\w|-\d))\w+)*[/+]?"
    r"|[.,;:!?\n—()]|[<>](?= ?=?\d)",
    re.ASCII,
)


class WordKind:
    """Plain values, because looking up a member of an Enum would double the time that a note takes."""

    TERM = "term"
    RIVAL = "rival"
    NUMBER = "number"
    NAME = "name"  # a path, a command or an identifier
    FILLER = "filler"
    NOT = "not"
    CHOOSING = "choosing"
    PLACING = "placing"
    TO = "to"
    CONDITION = "condition"
    ORDER = "order"
    INSTEAD = "instead"
    NON_EXCLUSIVE = "non_exclusive"
    REASON = "reason"  # opens a reason or an example, which ends the claim
    COMMA = "comma"
    BRACKET = "bracket"
    STOP = "stop"


# Where a word is on two lists, the later one counts.
_KINDS = {
    **dict.fromkeys(lists.FILLER, WordKind.FILLER),
    **dict.fromkeys(lists.PLACING, WordKind.PLACING),
    **dict.fromkeys(lists.CHOOSING, WordKind.CHOOSING),
    **dict.fromkeys(lists.NEGATIONS | lists.DENYING_ADJECTIVES, WordKind.NOT),
    **dict.fromkeys(lists.LEADING_TO, WordKind.TO),
    **dict.fromkeys(lists.CONDITIONS | lists.SUPPOSING, WordKind.CONDITION),
    **dict.fromkeys(lists.REASONS, WordKind.REASON),
    **dict.fromkeys(lists.NON_EXCLUSIVE, WordKind.NON_EXCLUSIVE),
    **dict.fromkeys(("before", "after"), WordKind.ORDER),
    **dict.fromkeys(("instead_of", "over"), WordKind.INSTEAD),
    **dict.fromkeys((",", ":", "but", *lists.APPROVALS), WordKind.COMMA),
    **dict.fromkeys("()", WordKind.BRACKET),
    **dict.fromkeys(".;!?—\n", WordKind.STOP),
}
_SYNONYMS = {word: group.split()[0] for group in lists.SYNONYMS.split(",") for word in group.split()}
_PHRASES = {
    tuple(key.split()): value.split()
    for key, _, value in (row.partition("=") for row in lists.PHRASES.split(","))
}
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(lists.NUMBER_WORDS.split())}
_SCOPES = set(map(stem, lists.SCOPES))
_DIRECTED = set(map(stem, lists.DIRECTED))
_MEASURED = set(map(stem, lists.MEASURED))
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


class NoteWord:
    """One token, and the lists in `words.py` that it is on."""

    def __init__(self, token: str) -> None:
        self.raw = raw = token.strip("`").lower()
        text = _SYNONYMS.get(raw) or _NUMBER_WORDS.get(raw) or raw
        self.families: list[str] = []
        if text in _MEMBERS:
            self.kind = WordKind.RIVAL
            text, self.families = _MEMBERS[text]
        elif text in _KINDS and token[0] != "`":
            self.kind = _KINDS[text]
        elif text.removeprefix("v")[:1].isdigit():
            self.kind, text = WordKind.NUMBER, text.removeprefix("v").replace(",", "").removesuffix("+")
        elif token[0] != "`" and (text.isalnum() or text in _JOINED):
            self.kind, text = WordKind.TERM, stem(text)
        else:
            self.kind, text = WordKind.NAME, text.removeprefix("./").removesuffix("/")
        self.text = text
        self.narrows = text in _SCOPES
        self.directs = text in _DIRECTED
        self.measures = text in _MEASURED
        self.proper = token[0].isupper() and not token.isupper()
        self.also_place = not ALSO_PLACES.isdisjoint(self.families)


_JOINED = frozenset(word for words in _PHRASES.values() for word in words)
word_for = lru_cache(maxsize=32768)(NoteWord)


def words_of(text: str) -> list[NoteWord]:
    """The words of a plain text, with each known phrase as one."""
    tokens = _TOKEN.findall(text.replace("n't", " not").replace("N'T", " not").replace("'s ", " "))
    if "`" in text or "+" in text or "localhost:" in text:
        tokens = [part for token in tokens for part in _unpacked(token)]
    joined: list[str] = []
    previous = ""
    for token in tokens:
        lower = token.lower()
        if (previous, lower) in _PHRASES:
            joined[-1:] = _PHRASES[previous, lower]
            previous = ""
        else:
            joined.append(token)
            previous = lower
    return list(map(word_for, joined))


@lru_cache(maxsize=32768)
def _unpacked(token: str) -> list[str]:
    inner = token.strip("`").lower()
    if inner.partition(" ")[0] in _MEMBERS:
        return inner.split()  # `pnpm install` picks pnpm
    if inner.startswith(("localhost:", "http://localhost:")):
        return ["port", inner.rpartition(":")[2].partition("/")[0] or "0"]
    return [token, "minimum"] if token[-1] == "+" and token[0].isdigit() else [token]
