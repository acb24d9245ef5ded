"""Do two notes disagree?

They do when they are about the same thing under the same conditions, and one denies what the other affirms,
or they make rival choices. Whatever is in doubt is no conflict: a false link costs more than a missed one.
"""

from itertools import combinations, product
from zlib import crc32

from stilltrue.text.conflicts.claims import Claim, claims_of
from stilltrue.text.conflicts.rivals import EVERYDAY, SHARED_KEYS
from stilltrue.text.conflicts.vocabulary import NAME, NUMBER, purposes
from stilltrue.text.conflicts.words import CONTRASTS

_MOST_KEYS = 8
_MOST_EXTRA = 2  # terms that one note may have beyond the other's
_LONGEST_REWORDED = 6  # terms; a longer subject must be repeated whole
_BOUNDS = frozenset({"minimum", "maximum"})
_UNKEYED = (NUMBER, NAME, "keeping")  # picks that say nothing of what a note is about


def conflict_keys(text: str) -> dict[str, int]:
    """Up to eight short keys, each with a stance. Two texts that may disagree share a key, but not its stance.

    A key hashes a whole subject, or the subject less a term or two, so that a look-up finds few candidates
    however common the words are. A stance hashes what is said of the subject.
    """
    wholes, parts = [], []
    for claim in claims_of(text):
        if subject := _subject(claim):
            # The hash of a subject is the sum of its terms' hashes, so that a term can be taken away again.
            whole, stance = sum(map(_hash, subject)), _stance(claim)
            wholes.append((whole, stance))
            if len(subject) <= _LONGEST_REWORDED:
                spare = sorted(map(_hash, _spare(claim, subject)))
                left_out = (*spare, *map(sum, combinations(spare, 2)))
                parts += [(whole - less, stance) for less in left_out if less != whole]
    keys: dict[str, int] = {}
    for number, stance in (wholes + parts)[:_MOST_KEYS]:
        key = f"{number:x}"
        keys[key] = keys.get(key, 1) * 3 + stance
    return keys


def _stance(claim: Claim) -> int:
    if not claim.picks and not claim.order:
        return int(claim.denied)
    picks = sorted(pick for picks in claim.picks.values() for pick in picks)
    return _hash(" ".join([*picks, claim.order, *sorted(claim.later), "not" * claim.denied]))


def _hash(term: str) -> int:
    return crc32(term.encode())


def _spare(claim: Claim, subject: set[str]) -> set[str]:
    """The terms that another note on the same subject may leave out.

    The opening verb is not one: "no unhandled errors" agrees with "catch unhandled errors".
    """
    return (subject & claim.terms) - claim.scopes - {claim.lead}


def disagree(one: str, other: str) -> bool:
    claims, others = claims_of(one), claims_of(other)
    clashes = ((a, b) for a, b in product(claims, others) if _clash(a, b))
    return any(_is_consistent(a, claims) and _is_consistent(b, others) for a, b in clashes)


def _is_consistent(claim: Claim, own: list[Claim]) -> bool:
    """A claim that clashes with its own note has been misread, or is qualified there."""
    return not any(_clash(claim, other) for other in own)


def _subject(claim: Claim) -> set[str]:
    """What a claim is about, with each pick as its family and without the words that restate the family."""
    subject = claim.terms - _BOUNDS
    if not claim.picks:
        return subject
    for family in claim.picks:
        subject -= purposes(family)
    return subject.union(SHARED_KEYS.get(family, family) for family in claim.picks if family not in _UNKEYED)


def _clash(a: Claim, b: Claim) -> bool:
    if a.denied and b.denied:
        return False
    subject_a, subject_b = _subject(a), _subject(b)
    if len(subject_a) > len(subject_b):
        a, b, subject_a, subject_b = b, a, subject_b, subject_a
    extra = subject_b - subject_a
    if not subject_a or not subject_a <= subject_b or len(extra) > _MOST_EXTRA:
        return False
    if not extra <= _spare(b, subject_b) or (a.remarks and b.remarks and a.remarks != b.remarks):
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
        numbers, others = brief.picks[NUMBER], full.picks[NUMBER]
        one_differs = len(numbers - others) == len(others - numbers) == 1
        return one_differs and len(extra) <= (shared > 1) and not _meets_minimum(brief, full)
    if family == NAME:
        short, *longer = sorted(brief.picks[NAME] | full.picks[NAME], key=len)
        if extra or len(longer) != 1 or _is_code(short) or _is_code(longer[0]):
            return False
        # `deploy.sh` may be `scripts/deploy.sh`, and `make test` is in `make test -j4`.
        return f" {short} ".replace("/", " ") not in f" {longer[0]} ".replace("/", " ")
    if family in EVERYDAY:
        return bool(brief.terms) and (not extra or (shared > 2 and len(extra) == 1))
    return len(extra) <= shared


def _is_code(name: str) -> bool:
    """Two paths or two commands can be rivals. Two pieces of code are mostly used side by side."""
    has_syntax = name[0] == "@" or any(sign in name for sign in "([<=")
    return has_syntax or name.lstrip("#").isdigit() or ("_" in name and name.isidentifier())


def _meets_minimum(a: Claim, b: Claim) -> bool:
    """ "Node 18 or later" allows "use Node 20"."""
    if ("minimum" in a.terms) == ("minimum" in b.terms):
        return False
    floor, value = (a, b) if "minimum" in a.terms else (b, a)
    return _magnitude(value) >= _magnitude(floor)


def _magnitude(claim: Claim) -> list[tuple[int, str]]:
    return [(len(part), part) for part in min(claim.picks[NUMBER]).split(".")]


def _order_differs(a: Claim, b: Claim) -> bool:
    are_apart = a.later and b.later and a.later.isdisjoint(b.later)
    return bool(a.order and b.order and (a.order != b.order or are_apart))


def _reverses_order(a: Claim, b: Claim) -> bool:
    """ "A before B" against "A after B" or "B before A", but not against "B after A"."""
    if not (a.order and b.order and a.terms - a.later and b.terms - b.later):
        return False
    return a.later == b.later if a.order != b.order else a.later == b.terms - b.later
