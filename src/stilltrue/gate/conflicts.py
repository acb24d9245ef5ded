"""Do two notes disagree?

They do when they are about the same thing under the same conditions, and one denies what the other affirms,
or they make rival choices. Whatever is in doubt is no conflict: a false link costs more than a missed one.
"""

from __future__ import annotations

from itertools import chain, combinations, islice
from zlib import crc32

from stilltrue.gate.claims import Claim, claims_of
from stilltrue.gate.rules.claims import CONTRASTS
from stilltrue.gate.rules.rivals import EVERYDAY, SHARED_KEYS
from stilltrue.gate.vocabulary import NAME, NUMBER, purposes

_MOST_KEYS = 8
_MOST_EXTRA = 2  # terms that one note may have beyond the other's
_BOUNDS = frozenset({"minimum", "maximum"})
_UNKEYED = (NUMBER, NAME, "keeping")  # picks that say nothing of what a note is about


def conflict_keys(text: str) -> list[str]:
    """Up to eight short keys. Two texts that may disagree share one.

    A key hashes a whole subject, or the subject less a term or two, so that a look-up finds few candidates
    however common the words are.
    """
    subjects = [(_subject(claim), claim) for claim in claims_of(text)]
    wholes = (subject for subject, _ in subjects)
    parts = (
        subject.difference(dropped)
        for count in range(1, _MOST_EXTRA + 1)
        for subject, claim in subjects
        for dropped in combinations(sorted((subject & claim.terms) - claim.scopes), count)
    )
    keyed = islice(filter(None, chain(wholes, parts)), _MOST_KEYS)
    return list(dict.fromkeys(f"{crc32(' '.join(sorted(terms)).encode()):x}" for terms in keyed))


def disagree(one: str, other: str) -> bool:
    claims, others = claims_of(one), claims_of(other)
    return any(_clash(a, b) for a in claims for b in others) and not _agree(claims, others)


def _subject(claim: Claim) -> set[str]:
    """What a claim is about, with each pick as its family and without the words that restate the family."""
    subject = claim.terms - _BOUNDS
    for family in claim.picks:
        subject -= purposes(family)
    return subject.union(SHARED_KEYS.get(family, family) for family in claim.picks if family not in _UNKEYED)


def _agree(claims: list[Claim], others: list[Claim]) -> bool:
    """Notes that say the same things do not disagree, even if each seems to contradict itself."""
    return all(
        any(
            (a.terms, a.picks, a.denied, a.later, a.order) == (b.terms, b.picks, b.denied, b.later, b.order)
            for b in others
        )
        for a in claims
    )


def _clash(a: Claim, b: Claim) -> bool:
    if a.denied and b.denied:
        return False
    subject_a, subject_b = _subject(a), _subject(b)
    if len(subject_a) > len(subject_b):
        a, b, subject_a, subject_b = b, a, subject_b, subject_a
    extra = subject_b - subject_a
    if not subject_a or not subject_a <= subject_b or len(extra) > _MOST_EXTRA:
        return False
    if not extra <= b.terms - b.scopes:
        return False
    if any(pair & (a.terms - b.terms) and pair & (b.terms - a.terms) for pair in CONTRASTS):
        return False
    differing = [family for family in a.picks if family in b.picks and not _overlap(family, a, b)]
    if a.denied != b.denied:
        return not differing and _contradicts(a, b, extra, len(subject_a))
    if not differing:
        return not extra and a.picks == b.picks and _reverses_order(a, b)
    if len({SHARED_KEYS.get(family, family) for family in differing}) > 1 or _order_differs(a, b):
        return False
    rivals = any(_are_rivals(family, a, b, extra, len(subject_a)) for family in differing)
    return rivals and a.exclusive and b.exclusive


def _overlap(family: str, a: Claim, b: Claim) -> bool:
    if family != NUMBER:
        return not a.picks[family].isdisjoint(b.picks[family])
    # Version 3 is no rival of 3.11.
    numbers, others = sorted((a.picks[NUMBER], b.picks[NUMBER]), key=len)
    return all(
        any(f"{x}.".startswith(f"{y}.") or f"{y}.".startswith(f"{x}.") for y in others) for x in numbers
    )


def _contradicts(brief: Claim, full: Claim, extra: set[str], shared: int) -> bool:
    """One denies what the other affirms. A denial that says more is an exception: "no flaky tests"."""
    denial, affirmed = (brief, full) if brief.denied else (full, brief)
    if not denial.picks.keys() <= affirmed.picks.keys() | {"keeping"} or _order_differs(brief, full):
        return False
    if ("delete" in denial.picks.get("keeping", ())) != ("delete" in affirmed.picks.get("keeping", ())):
        return False  # "remove dead code" agrees with "no dead code"
    if denial.order and not affirmed.order:
        return False
    if not extra:
        return shared > 1 or brief.picks.keys() == full.picks.keys()
    return brief is denial and (shared > 1 or not EVERYDAY.issuperset(brief.picks))


def _are_rivals(family: str, brief: Claim, full: Claim, extra: set[str], shared: int) -> bool:
    if family == NUMBER:
        return (not extra or (shared > 1 and len(extra) == 1)) and not _meets_minimum(brief, full)
    if family == NAME:
        short, *longer = sorted(brief.picks[NAME] | full.picks[NAME], key=len)
        # `deploy.sh` may be `scripts/deploy.sh`, and `make test` is in `make test -j4`.
        return (
            not extra
            and len(longer) == 1
            and f" {short} ".replace("/", " ") not in f" {longer[0]} ".replace("/", " ")
        )
    if family in EVERYDAY:
        return bool(brief.terms) and (not extra or (shared > 2 and len(extra) == 1))
    return True


def _meets_minimum(a: Claim, b: Claim) -> bool:
    """ "Node 18 or later" allows "use Node 20"."""
    if ("minimum" in a.terms) == ("minimum" in b.terms):
        return False
    floor, value = (a, b) if "minimum" in a.terms else (b, a)
    return _magnitude(value) >= _magnitude(floor)


def _magnitude(claim: Claim) -> list[tuple[int, str]]:
    return [(len(part), part) for part in min(claim.picks[NUMBER]).split(".")]


def _order_differs(a: Claim, b: Claim) -> bool:
    return bool(a.order and b.order) and (
        a.order != b.order or bool(a.later and b.later and a.later.isdisjoint(b.later))
    )


def _reverses_order(a: Claim, b: Claim) -> bool:
    """ "A before B" against "A after B" or "B before A", but not against "B after A"."""
    if not (a.order and b.order and a.terms - a.later and b.terms - b.later):
        return False
    return a.later == b.later if a.order != b.order else a.later == b.terms - b.later
