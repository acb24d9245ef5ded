"""Reduce a note to what it claims: a subject, the choices and values it gives that subject, and yes or no."""

from copy import copy
from functools import lru_cache

from stilltrue.text.conflicts.clauses import Clause, clauses_of, split_contrast
from stilltrue.text.conflicts.vocabulary import NAME, NUMBER, UNIT_OF, NoteWord, WordKind, purposes
from stilltrue.text.conflicts.words import DENYING_ADJECTIVES, PLACING, SUPPOSING

_MOST_CLAIMS = 5
_LOCATING = ("in", "on", "under", "inside")


class Claim:
    def __init__(self, clause: Clause) -> None:
        self.terms = set(clause.label)  # what the clause is about
        self.scopes = set(clause.label)  # those of the terms that narrow where it holds
        self.remarks = clause.remarks
        self.picks: dict[str, set[str]] = {}  # a family, NUMBER or NAME -> what was chosen
        self.denied = False
        self.exclusive = True  # whether its picks rule others out
        self.lead = ""  # the term that it opens with, which is often its verb
        self.order = ""  # "before" or "after"
        self.later: set[str] = set()  # the terms that follow that word


@lru_cache(maxsize=1024)
def claims_of(text: str) -> list[Claim]:
    claims: list[Claim] = []
    for clause in clauses_of(text):
        kept, turned_down = split_contrast(clause.words)
        claim, chosen = _read(clause, kept)
        found = [claim]
        if turned_down and not claim.denied:
            found.append(_contrast(claim, chosen, _read(clause, turned_down, chosen=True)[0]))
        found += [_with_names_as_terms(each) for each in found if NAME in each.picks]
        if claims:  # "The legacy app is old. Use npm." is still about the legacy app.
            for each in found:
                each.terms |= claims[0].scopes
                each.scopes |= claims[0].scopes
        claims += [each for each in found if each.terms or each.picks]
    return claims[:_MOST_CLAIMS]


def _with_names_as_terms(claim: Claim) -> Claim:
    """A second reading. "Use `any`" picks a name, but against "avoid `any`" the name is the subject."""
    other = copy(claim)
    other.terms = claim.terms | claim.picks[NAME]
    other.scopes = claim.scopes | claim.picks[NAME]
    other.picks = {family: picks for family, picks in claim.picks.items() if family != NAME}
    return other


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


def _read(clause: Clause, words: list[NoteWord], chosen: bool = False) -> tuple[Claim, set[str]]:
    """The claim that some words make, and the plain terms that they choose, as in "prefer composition"."""
    claim = Claim(clause)
    choices: set[str] = set()
    conditional = supposed = placing = False
    term = acted_on = ""
    for at, word in enumerate(words):
        kind, text = word.kind, word.text
        placing = placing or word.raw in PLACING
        if kind == WordKind.TERM and not word.proper:
            if at and words[at - 1].kind == WordKind.NUMBER and word.raw in UNIT_OF:
                continue
        elif kind in (WordKind.CONDITION, WordKind.TO):
            # "Tests live in X" gives a value, where "lint in X" gives a condition.
            chosen = kind == WordKind.TO or (placing and text in _LOCATING)
            conditional, supposed = not chosen, word.raw in SUPPOSING
            continue
        elif kind in (WordKind.COMMA, WordKind.CHOOSING, WordKind.ORDER):
            conditional = supposed = supposed and kind == WordKind.CHOOSING
            chosen = kind == WordKind.CHOOSING and not supposed
            placing = placing and kind != WordKind.COMMA
            claim.order = text if kind == WordKind.ORDER else claim.order
            continue
        elif kind == WordKind.PLACING or (not supposed and _take(claim, words, at, conditional, chosen)):
            continue
        term = text + acted_on
        claim.terms.add(term)
        if not at:
            claim.lead = term
        if conditional or word.narrows or kind != WordKind.TERM:
            claim.scopes.add(term)
        if chosen:
            choices.add(term)
        if claim.order:
            claim.later.add(term)
        if word.directs and len(claim.terms) > 1:
            acted_on = ">"
    return claim, choices or {term}


def _take(claim: Claim, words: list[NoteWord], at: int, conditional: bool, chosen: bool) -> bool:
    """Record a word that is more than a term here: a denial or a pick. False if it is only a term."""
    word = words[at]
    following = words[at + 1] if at + 1 < len(words) else None
    describes = word.raw in DENYING_ADJECTIVES and following and following.kind == WordKind.TERM
    if word.kind == WordKind.NOT and not describes:
        claim.denied = not claim.denied
    elif word.kind == WordKind.NON_EXCLUSIVE:
        claim.exclusive = False
    elif word.kind == WordKind.RIVAL and not _is_place(words, at, conditional, chosen):
        for family in word.families:
            claim.picks.setdefault(family, set()).add(word.text)
    elif word.kind == WordKind.NUMBER and not _is_spoken_of(words[at + 1 : at + 3]):
        claim.picks.setdefault(NUMBER, set()).add(_quantity(word.text, following.raw if following else ""))
    elif chosen and (word.kind == WordKind.NAME or (word.kind == WordKind.TERM and _stands_alone(words, at))):
        claim.picks.setdefault(NAME, set()).add(word.text)
    else:
        return False
    return True


def _is_place(words: list[NoteWord], at: int, conditional: bool, chosen: bool) -> bool:
    """Does this tool say where the rule holds ("in Python", "Jest is slow") rather than what to choose?"""
    following = words[at + 1].text if at + 1 < len(words) else ""
    if conditional:
        # "Name files in snake_case" chooses; "in Jest, mock timers" and "a flag for npm" do not.
        return words[at].also_place or at == 1 or words[at - 1].text not in ("in", "on")
    if not words[at].also_place:
        return at == 0 and following in ("is", "are") and not _names_role(words)
    return not chosen and bool(following) and not _names_role(words)


def _stands_alone(words: list[NoteWord], at: int) -> bool:
    """Is this capitalised word a whole name, as in "the owner is Ana"?"""
    beside = [words[at - 1], *words[at + 1 : at + 2]]
    return at > 0 and all(word.kind not in (WordKind.TERM, WordKind.RIVAL) for word in beside)


def _names_role(words: list[NoteWord]) -> bool:
    """As in "pnpm is the package manager" and "npm is banned"."""
    roles = frozenset[str]().union(*map(purposes, words[0].families))
    return all(word.kind != WordKind.TERM or word.text in roles for word in words[1:])


def _is_spoken_of(rest: list[NoteWord]) -> bool:
    """As the number is in "port 3000 is taken"."""
    has_verb = len(rest) == 2 and rest[0].text in ("is", "be", "stays")
    return has_verb and rest[1].kind == WordKind.TERM and rest[1].text != "minimum"


def _quantity(number: str, following: str) -> str:
    digits = number.rstrip("abcdefghijklmnopqrstuvwxyz")
    unit = number[len(digits) :] or following
    if unit in UNIT_OF and digits.replace(".", "", 1).isdecimal():
        measure, size = UNIT_OF[unit]
        return f"{float(digits) * size:.3f} {measure}"
    return number.removesuffix(".x")
