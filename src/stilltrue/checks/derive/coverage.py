"""Which of a text's claims its checks are about: what is left unchecked, and what a rewording leaves behind."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from stilltrue.checks import spec
from stilltrue.checks.check import Check
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.words import NOT_FILES
from stilltrue.checks.mentions import FILE_ENDINGS, Mention, arguments, has_word
from stilltrue.checks.result import UNRUNNABLE, Result
from stilltrue.text import rewording

_LISTED = 32
_LONGEST = 80
_READ = 20_000  # characters
# Quoted code, and in prose a word with an underscore, a hump or a call's brackets, or a file.
_CODE = re.compile(
    r"\w+://\S+()|`+([^`\n]+)`+|(?<![\w./-])(?:[A-Za-z]\w*_[A-Za-z0-9]\w*|[a-z]{2,}[A-Z]\w+|\w+\(\)"
    rf"|[\w.-]+/[\w./-]+\.[a-z]+|\w[\w.-]*\.(?:{FILE_ENDINGS}))(?![\w/]|\.\w)"
)
_MAY_BE_CODE = re.compile(r"[`_/]|[a-z][A-Z]|\(\)|\w\.[a-z]")
_TOKEN = re.compile(r"[\w@<$./-]*[^\W_][\w@>./:*-]*")


def unchecked(text: str, checks: Sequence[Check], results: Sequence[Result] = ()) -> tuple[str, ...]:
    """The names and values that a text states and no check covers. With `results`, one that did not run covers none."""
    if results:
        checks = [check for check, result in zip(checks, results, strict=True) if result.result != UNRUNNABLE]
    return uncovered(text, claims(text), checks)


def uncovered(
    text: str, stated: Sequence[Mention], checks: Sequence[Check], *, is_prose: bool = True
) -> tuple[str, ...]:
    covered = _covered(stated, checks) if checks else []
    given = {claim.given_at for claim in covered if claim.given}
    starts = {claim.start for claim in covered} | given
    takes = {name for check in checks for name in check.takes}
    terms: list[tuple[int, str]] = []
    spoken_for = {at for claim in covered for at in range(claim.start, claim.end)} | given

    for claim in (claim for claim in stated if not claim.is_incidental):
        own = []
        if claim.kind == "value":
            own = [claim.given] * (claim.given_at not in given) + [claim.value] * (claim.start not in starts)
        elif claim.start in starts:
            own = [name for name in arguments(claim, text) if name not in takes]
        elif claim.kind == "dependency":
            own = [claim.given] * (claim.is_plain and claim.given_at not in given)
        elif claim.is_plain and not (claim.value.startswith("--") and claim.start in spoken_for):
            own = [claim.spelling(text)]
        terms += [(claim.start, term) for term in own if term]
        spoken_for.update(range(claim.start, claim.end) if any(own) else ())
    # The rest of the code: what no claim was made of, such as an argument or a name that the text says to avoid.
    code = _CODE.finditer(text[:_READ]) if is_prose and _MAY_BE_CODE.search(text) else ()
    spans = [found.span(found.lastindex or 0) for found in code if found[0].lower() not in NOT_FILES]
    commands = [(claim.start, claim.end) for claim in stated if claim.kind == "code"]
    for start, end in dict.fromkeys((*spans, *commands)):
        first = next(
            (each.start for each in covered if start <= each.start < end and each.kind != "name"), start
        )
        left = [
            found
            for found in _TOKEN.finditer(text, first, end)
            if spoken_for.isdisjoint(range(*found.span()))
        ]
        if spoken_for.isdisjoint(range(start, end)) and 0 < end - start <= _LONGEST:
            terms.append((start, text[start:end]))
        else:
            terms += [(found.start(), found[0]) for found in left]
    terms.sort(key=lambda term: term[0])
    return tuple(dict.fromkeys(term for _, term in terms if len(term) <= _LONGEST))[:_LISTED]


def _covered(stated: Sequence[Mention], checks: Sequence[Check]) -> list[Mention]:
    """Each claim is compared only with the checks that have its last word, or a long text would be quadratic."""
    by_word: dict[str, set[Check]] = defaultdict(set)
    for check in checks:
        for term in filter(None, (check.owner, check.subject, *check.takes)):
            by_word[_last_part(term)].add(check)
    for_any_word = {check for check in checks if check.kind in ("grep", "cmd")}

    def is_covered(claim: Mention) -> bool:
        near = for_any_word | by_word[_last_part(claim.value or claim.given)]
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
        # Derived anew, a line number would be about whatever has since moved to that line.
        if same and not check.line:
            specs[specs.index(same[0])] = written
        elif not same and is_new(written, kept, text):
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


def is_touch_up(old: str, new: str) -> bool:
    """Whether a new text only mends the spelling or the wording of the old."""
    facts = [
        {(claim.value, claim.given) for claim in claims(text) if not claim.is_guess} for text in (old, new)
    ]
    return facts[0] == facts[1] and rewording.likeness(old, new) >= rewording.TOUCHED_UP
