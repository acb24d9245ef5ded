"""Reduce a note to what it claims: a subject, the choices and values it gives that subject, and yes or no."""

from __future__ import annotations

import re
from functools import lru_cache

from stilltrue.gate.disguises import plain
from stilltrue.gate.vocabulary import NAME, NUMBER, UNIT_OF, Kind, Word, join_phrases, word_for

_MOST_TEXT = 600  # characters: what a long note says further down is detail
_MOST_CLAIMS = 5
_TOKEN = re.compile(
    r"`[^`\n]{1,80}`|(?:--|[.~/@#]{1,2})?\w+(?:[./:@]\w+|(?<=\d)[-,]\d\w*|-(?=[\w-]{0,30}(?:[./]\w|-\d))\w+)*[/+]?|[.,;:!?\n—()]",
    re.ASCII,
)


class Claim:
    """One clause of a note."""

    __slots__ = ("denied", "exclusive", "later", "order", "picks", "scopes", "terms")

    def __init__(self) -> None:
        self.terms: set[str] = set()  # what the clause is about
        self.scopes: set[str] = set()  # those of the terms that narrow where it holds
        self.picks: dict[str, set[str]] = {}  # a family, NUMBER or NAME -> what was chosen
        self.denied = False
        self.exclusive = True  # whether its picks rule others out
        self.order = ""  # "before" or "after"
        self.later: set[str] = set()  # the terms that follow that word


@lru_cache(maxsize=4096)
def claims_of(text: str) -> list[Claim]:
    claims: list[Claim] = []
    for sentence in _sentences(text)[:_MOST_CLAIMS]:
        kept, turned_down = _split_contrast(sentence)
        claim, chosen = _read(kept)
        found = [claim]
        if turned_down:
            found.append(_contrast(claim, chosen, _read(turned_down, chosen=True)[0]))
        found += [_with_names_as_terms(each) for each in found if NAME in each.picks]
        for each in found:
            if claims:  # "The legacy app is old. Use npm." is still about the legacy app.
                each.terms |= claims[0].scopes
                each.scopes |= claims[0].scopes
        claims += [each for each in found if each.terms or each.picks]
    return claims[:_MOST_CLAIMS]


def _with_names_as_terms(claim: Claim) -> Claim:
    """A second reading. "Use `any`" picks a name, but against "avoid `any`" the name is the subject."""
    other = Claim()
    other.terms = claim.terms | claim.picks[NAME]
    other.scopes = claim.scopes | claim.picks[NAME]
    other.picks = {family: picks for family, picks in claim.picks.items() if family != NAME}
    other.denied, other.exclusive, other.order, other.later = (
        claim.denied,
        claim.exclusive,
        claim.order,
        claim.later,
    )
    return other


def _sentences(text: str) -> list[list[Word]]:
    sentences: list[list[Word]] = [[]]
    aside = bracket = False
    for token in join_phrases(_TOKEN, plain(text[:_MOST_TEXT])):
        word = word_for(token)
        kind = word.kind
        if kind is Kind.BRACKET:
            bracket = token == "("
        elif kind is Kind.STOP:
            if token == "?":
                sentences[-1] = []
            sentences.append([])
            aside = False
        elif kind is Kind.ASIDE:
            aside = True
        elif kind is not Kind.FILLER and not aside and (not bracket or word.narrows):
            sentences[-1].append(word)
    return [sentence for sentence in sentences if sentence]


def _split_contrast(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """ "Use pnpm, not npm" as what is kept and what is turned down."""
    said = prefers = False
    for at, word in enumerate(words):
        kind = word.kind
        if kind is Kind.INSTEAD and said and (word.text != "over" or prefers):
            return words[:at], words[at + 1 :]
        if word.text == "to" and (at, len(words), words[0].text) == (2, 4, "prefer"):
            return words[:at], words[at + 1 :]
        if (
            kind is Kind.NOT
            and said
            and words[at - 1].kind is Kind.COMMA
            and words[0].kind is not Kind.CONDITION
        ):
            return words[:at], words[at + 1 :]
        said = said or kind in (Kind.TERM, Kind.RIVAL, Kind.NAME, Kind.NUMBER)
        prefers = prefers or word.text.startswith(("prefer", "favo", "choose", "use"))
    return words, []


def _contrast(kept: Claim, chosen: set[str], other: Claim) -> Claim:
    """Complete the half that is turned down. A condition on either half holds for both."""
    scopes = kept.scopes | other.scopes
    if len(other.terms - other.scopes) <= 2:
        other.terms |= kept.terms - (set() if other.picks.keys() & kept.picks.keys() else chosen)
    for claim in (kept, other):
        claim.terms |= scopes
        claim.scopes = set(scopes)
    other.denied = True
    return other


def _read(words: list[Word], chosen: bool = False) -> tuple[Claim, set[str]]:
    """The claim of one clause, and the plain terms that it chooses, as in "prefer composition"."""
    claim = Claim()
    choices: set[str] = set()
    conditional = hypothetical = placing = False
    last = acted_on = ""
    for at, word in enumerate(words):
        kind, text = word.kind, word.text
        if kind is Kind.CONDITION or kind is Kind.TO:
            # "Tests live in X" gives a value, where "lint in X" gives a condition.
            chosen = kind is Kind.TO or (placing and text in ("in", "on", "under", "inside"))
            conditional = not chosen
            hypothetical = text in ("if", "when", "whenever")
        elif kind is Kind.COMMA:
            conditional = hypothetical = chosen = False
        elif kind is Kind.CHOOSING:
            chosen = not hypothetical
            conditional = hypothetical
        elif kind is Kind.NOT and not hypothetical:
            claim.denied = not claim.denied
        elif kind is Kind.NON_EXCLUSIVE:
            claim.exclusive = False
        elif kind is Kind.ORDER:
            claim.order, conditional, chosen = text, False, False
        elif kind is Kind.RIVAL and not (hypothetical or _is_place(words, at, conditional, chosen)):
            for family in word.families:
                claim.picks.setdefault(family, set()).add(text)
        elif kind is Kind.NUMBER and not (hypothetical or _is_label(words, at)):
            claim.picks.setdefault(NUMBER, set()).add(_quantity(words, at))
        elif chosen and (kind is Kind.NAME or (word.proper and _stands_alone(words, at))):
            claim.picks.setdefault(NAME, set()).add(text)
        elif kind is not Kind.PLACING and not (
            at and words[at - 1].kind is Kind.NUMBER and word.raw in UNIT_OF
        ):
            last = text + acted_on
            claim.terms.add(last)
            if conditional or word.narrows or kind is not Kind.TERM:
                claim.scopes.add(last)
            if chosen:
                choices.add(last)
            if claim.order:
                claim.later.add(last)
            if word.directs and len(claim.terms) > 1:
                acted_on = ">"
        placing = placing or word.places
    return claim, choices or {last}


def _is_place(words: list[Word], at: int, conditional: bool, chosen: bool) -> bool:
    """Does this tool say where the rule holds ("in Python", "Jest is slow") rather than what to choose?"""
    following = words[at + 1] if at + 1 < len(words) else None
    if conditional:
        # "Name files in snake_case" chooses; "in Jest, mock timers" and "a flag for npm" do not.
        return words[at].also_place or at == 1 or words[at - 1].text not in ("in", "on")
    if not words[at].also_place:
        return (
            at == 0 and following is not None and following.text in ("is", "are") and not _names_role(words)
        )
    return not chosen and following is not None and not _names_role(words)


def _stands_alone(words: list[Word], at: int) -> bool:
    """Is this capitalised word a whole name, as in "the owner is Ana"?"""
    beside = [words[at - 1], *words[at + 1 : at + 2]]
    return (
        at > 0
        and words[at].kind is Kind.TERM
        and all(word.kind not in (Kind.TERM, Kind.RIVAL) for word in beside)
    )


def _names_role(words: list[Word]) -> bool:
    """As in "pnpm is the package manager" and "npm is banned"."""
    return all(word.kind is not Kind.TERM or word.text in words[0].purposes for word in words[1:])


def _is_label(words: list[Word], at: int) -> bool:
    """As in "port 3000 is taken"."""
    rest = words[at + 1 :]
    return len(rest) > 1 and rest[0].text == "is" and rest[1].kind is Kind.TERM and rest[1].text != "minimum"


def _quantity(words: list[Word], at: int) -> str:
    number = words[at].text
    digits = number.rstrip("abcdefghijklmnopqrstuvwxyz")
    unit = number[len(digits) :] or (words[at + 1].raw if at + 1 < len(words) else "")
    if unit in UNIT_OF and digits.replace(".", "", 1).isdigit():
        measure, size = UNIT_OF[unit]
        return f"{float(digits) * size:.3f} {measure}"
    return number.removesuffix(".x")
