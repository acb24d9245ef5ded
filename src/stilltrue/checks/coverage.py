"""Which of a text's claims its checks are about: what is left unchecked, and what a rewording leaves behind."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from itertools import chain

from stilltrue.checks import spec
from stilltrue.checks.check import Check
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.mentions import Mention, arguments, has_word, is_file_name
from stilltrue.checks.result import UNRUNNABLE, Result
from stilltrue.text import rewording

_LISTED = 32
_LONGEST = 80


def unchecked(text: str, checks: Sequence[Check], results: Sequence[Result] = ()) -> tuple[str, ...]:
    """The names and values that a text states and no check covers. With `results`, one that did not run covers none."""
    if results:
        checks = [check for check, result in zip(checks, results, strict=True) if result.result != UNRUNNABLE]
    return uncovered(text, claims(text), checks)


def uncovered(text: str, stated: Sequence[Mention], checks: Sequence[Check]) -> tuple[str, ...]:
    covered = _covered(stated, checks)
    starts = {claim.start for claim in covered} | {claim.given_at for claim in covered if claim.given}
    given = {claim.given_at for claim in covered if claim.given}
    # A name inside a longer piece of code does not speak for the rest of it.
    run = {claim.start for claim in covered if claim.kind != "name"} | given
    takes = {name for check in checks for name in check.parameters}
    terms = []
    for claim in stated:
        if claim.is_incidental:
            continue
        if claim.kind == "value":
            terms += [claim.given] * (claim.given_at not in given)
            terms += [claim.value] * bool(claim.value and claim.start not in starts)
        elif claim.start in starts and claim.kind != "code":
            terms += [name for name in arguments(claim, text) if name not in takes]
        elif claim.kind == "dependency":
            terms += [claim.given] * bool(claim.given and claim.given_at not in given and "." in claim.given)
        elif claim.kind == "task":
            is_code = text.endswith(("`", "&& "), 0, claim.start)
            terms += [text[claim.start : claim.end]] * (is_code or not claim.is_guess)
        elif claim.kind == "code":
            terms += [claim.value] * run.isdisjoint(range(claim.start, claim.end))
        elif not claim.is_guess and (claim.kind != "path" or _is_plainly_a_path(text, claim)):
            terms.append(claim.value)
    return tuple(dict.fromkeys(term for term in terms if len(term) <= _LONGEST))[:_LISTED]


def _covered(stated: Sequence[Mention], checks: Sequence[Check]) -> list[Mention]:
    """Each claim is compared only with the checks that have its last word, or a long text would be quadratic."""
    by_word: dict[str, set[Check]] = {}
    for check in checks:
        for word in set(map(_last_part, check.terms)) or {""}:
            by_word.setdefault(word, set()).add(check)

    def is_covered(claim: Mention) -> bool:
        near = chain(by_word.get("", ()), by_word.get(_last_part(claim.value or claim.given), ()))
        return any(check.covers(claim) for check in near)

    return list(filter(is_covered, stated))


def _last_part(path: str) -> str:
    return posixpath.basename(posixpath.normpath(path.replace("\\", "/")))


def is_cited(written: str, text: str) -> bool:
    """A quick test of whether a text still speaks of what a check is about."""
    check = spec.compile_check(written)
    if not check.derived:
        return any(has_word(text, word) for word in check.keywords)
    return all(has_word(text.replace("%20", " "), word) for word in check.keywords if word)


def carried(specs: Sequence[str], old: str, new: str, failing: Iterable[str] = ()) -> list[str]:
    """The checks that a note keeps when its text changes: those whose subject the new text still states."""
    stated, failing = claims(new), set(failing)
    kept = []
    for written in specs:
        check = spec.compile_check(written)
        if check.derived:
            stays = any(map(check.comes_from, stated))
        elif cited := [word for word in check.keywords if has_word(old, word)]:
            # The last word of a literal such as `LEVEL = "INFO"` is its value.
            is_value = check.kind == "grep" and cited[-1] == check.keywords[-1]
            still = any(has_word(new, word) for word in (cited[-1:] if is_value else cited))
            stays = still or not (is_value or written in failing)
        else:
            stays = written not in failing or is_touch_up(old, new) or is_cited(written, new)
        if stays:
            kept.append(written)
    return kept


def merged(kept: Sequence[str], derived: Sequence[str], text: str) -> list[str]:
    """The checks that were kept, and those derived anew.

    A new check replaces an old one only in the same file: elsewhere it may have found a namesake.
    """
    specs = list(kept)
    for written in derived:
        check = spec.compile_check(written)
        same = [
            old
            for old, other in _of_same_claim(check, kept, text).items()
            if old in specs and (other.kind, other.path) == (check.kind, check.path)
        ]
        if same:
            specs[specs.index(same[0])] = written
        elif is_new(written, kept, text):
            specs.append(written)
    return list(dict.fromkeys(specs))


def is_new(written: str, kept: Sequence[str], text: str) -> bool:
    """Whether a derived check is about something that none of the others is."""
    if spec.subject(written) in map(spec.subject, kept):
        return False
    return not _of_same_claim(spec.compile_check(written), kept, text)


def _of_same_claim(check: Check, kept: Sequence[str], text: str) -> dict[str, Check]:
    """The derived checks, by their specs, that come from the same word of the text as `check`."""
    # A check of a key's value, or of a package, also covers the name.
    kinds = ("name", "value", "dependency") if check.kind == "name" else (check.kind,)
    compiled = {written: spec.compile_check(written) for written in kept}
    others = {written: other for written, other in compiled.items() if other.derived and other.kind in kinds}
    if not others:
        return {}
    starts = {claim.start for claim in claims(text) if check.comes_from(claim)}
    readings = [claim for claim in claims(text) if claim.start in starts]
    return {written: other for written, other in others.items() if any(map(other.comes_from, readings))}


def dropped(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """The checks that a new version no longer has in any form, as a person would type them."""
    remaining = set(map(spec.shown, new))
    return tuple(shown for shown in dict.fromkeys(map(spec.shown, old)) if shown not in remaining)


def _is_plainly_a_path(text: str, claim: Mention) -> bool:
    """Prose has its "and/or" and its "example.com"."""
    is_quoted = text[claim.start - 1 : claim.start] == "`" and "/" in claim.value
    return is_quoted or is_file_name(claim.value) or claim.value.endswith("/")


def is_touch_up(old: str, new: str) -> bool:
    """Whether a new text only mends the spelling or the wording of the old."""
    facts = [
        {(claim.value, claim.given) for claim in claims(text) if not claim.is_guess} for text in (old, new)
    ]
    return facts[0] == facts[1] and rewording.likeness(old, new) >= rewording.TOUCHED_UP
