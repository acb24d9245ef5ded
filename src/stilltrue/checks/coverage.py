"""Which of a text's claims its checks are about: what is left unchecked, and what a rewording leaves behind."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import chain

from stilltrue.checks import spec
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.mentions import Mention, arguments, is_file_name
from stilltrue.checks.result import UNRUNNABLE, Result

Check = dict[str, str]
_SUBJECTS = ("kind", "path", "symbol", "key", "package", "target", "is", "needle", "run")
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
    takes = {name for check in checks for name in check.get("takes", "").split(",")}
    terms = []
    for claim in stated:
        if claim.is_aside:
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
    """Each claim is held only against the checks that have its last word, or a long text would be quadratic."""
    by_word: dict[str, list[Check]] = {}
    for check in {
        tuple(map(check.get, _SUBJECTS)): check for check in checks if "error" not in check
    }.values():
        is_literal = "needle" in check or "run" in check
        for word in [""] if is_literal else {_last_part(check[key]) for key in _SUBJECTS if key in check}:
            by_word.setdefault(word, []).append(check)

    def is_covered(claim: Mention) -> bool:
        near = chain(by_word.get("", ()), by_word.get(_last_part(claim.value or claim.given), ()))
        return any(is_about(check, claim) for check in near)

    return list(filter(is_covered, stated))


def _last_part(path: str) -> str:
    return posixpath.basename(posixpath.normpath(path.replace("\\", "/")))


def is_about(check: Check, claim: Mention) -> bool:
    kind, name = check["kind"], claim.value
    if "error" in check:
        return False
    if kind in ("cmd", "grep") and "target" not in check:
        literal = check.get("needle") or check["run"]
        if spec.has_word(literal, claim.given or name):
            return True
    if claim.kind in ("path", "entry"):
        return kind in ("file", "git", "grep") and "target" not in check and _is_path(check["path"], claim)
    if claim.kind == "task":
        return check.get("target") == name
    if claim.kind == "name":
        return bool({name, name.lstrip("/")} & {check.get("symbol"), check.get("key")})
    if claim.kind == "dependency":
        return check.get("package") == name and check.get("is", "") == claim.given
    return claim.kind == "value" and check.get("is") == claim.given and name in ("", check.get("key"))


def carried(specs: Sequence[str], old: str, new: str, failing: Iterable[str] = ()) -> list[str]:
    """The checks that a note keeps when its text changes: those whose subject the new text still states."""
    stated, failing = claims(new), set(failing)
    kept = []
    for written in specs:
        check = spec.compile_check(written)
        if "derived" in check:
            stays = any(_is_derived_from(check, claim) for claim in stated)
        elif cited := [word for word in spec.subject_words(check) if spec.has_word(old, word)]:
            # The last word of a literal such as `LEVEL = "INFO"` is its value.
            is_value = "needle" in check and cited[-1] == spec.subject_words(check)[-1]
            still = any(spec.has_word(new, word) for word in (cited[-1:] if is_value else cited))
            stays = still or not (is_value or written in failing)
        else:
            stays = written not in failing or is_touch_up(old, new) or spec.is_cited(written, new)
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
        rivals = [rival for rival in _rivals(written, kept, text) if rival["spec"] in specs]
        if same := [
            rival for rival in rivals if (rival["kind"], rival["path"]) == (check["kind"], check["path"])
        ]:
            specs[specs.index(same[0]["spec"])] = written
        elif is_new(written, kept, text):
            specs.append(written)
    return list(dict.fromkeys(specs))


def is_new(written: str, kept: Sequence[str], text: str) -> bool:
    """Whether a derived check is about something that none of the others is."""
    return not kept or not (_rivals(written, kept, text) or spec.subject(written) in map(spec.subject, kept))


def _rivals(written: str, kept: Sequence[str], text: str) -> list[Check]:
    """The derived checks that come from the same claim as another. A key's value says more than its name."""
    check = spec.compile_check(written)
    kinds = ("name", "value", "dependency") if check["kind"] == "name" else (check["kind"],)
    old = [each for each in map(spec.compile_check, kept) if "derived" in each and each["kind"] in kinds]
    starts = {claim.start for claim in claims(text) if _is_derived_from(check, claim)} if old else set()
    own = [claim for claim in claims(text) if claim.start in starts] if old else []
    return [each for each in old if any(_is_derived_from(each, claim) for claim in own)]


def dropped(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """The checks that a new version no longer has in any form, as a person would type them."""
    remaining = set(map(spec.shown, new))
    return tuple(shown for shown in dict.fromkeys(map(spec.shown, old)) if shown not in remaining)


def _is_derived_from(check: Check, claim: Mention) -> bool:
    if (
        "in" in check
        and claim.place
        and not _is_path(check["in"].rstrip("/"), claim._replace(value=claim.place))
    ):
        return False
    if "in" in check and not claim.place and claim.value:
        return False
    if claim.kind == "name" and check["kind"] == "name":
        return check["symbol"] == claim.value or check["symbol"] in re.split(r"\.|::|#|^/", claim.value)
    if claim.kind == "name" or check.get("line", claim.line) != claim.line:
        return False
    if claim.kind == "path" and check.get("name", "") not in (
        "",
        posixpath.normpath(claim.value.replace("\\", "/")),
    ):
        return check["path"] == posixpath.normpath(claim.value)
    return (claim.kind != "value" or check["kind"] == "value") and is_about(check, claim)


def _is_path(path: str, claim: Mention) -> bool:
    written = posixpath.normpath(claim.value.replace("\\", "/"))
    written = re.sub(r"^(?:\.\./|/|~/)+", "", written)
    if claim.kind == "entry" and claim.place:
        written = written.removeprefix(claim.place.rstrip("/") + "/")
    is_absolute = claim.value.startswith(("/", "~")) or claim.value[1:2] == ":"
    return f"/{path}".endswith(f"/{written}") or (is_absolute and f"/{written}".endswith(f"/{path}"))


def _is_plainly_a_path(text: str, claim: Mention) -> bool:
    """Prose has its "and/or" and its "example.com"."""
    is_quoted = text[claim.start - 1 : claim.start] == "`" and "/" in claim.value
    return is_quoted or is_file_name(claim.value) or claim.value.endswith("/")


def is_touch_up(old: str, new: str) -> bool:
    """Whether a new text only mends the spelling or the wording of the old."""
    facts = [
        {(claim.value, claim.given) for claim in claims(text) if not claim.is_guess} for text in (old, new)
    ]
    return (
        facts[0] == facts[1]
        and SequenceMatcher(None, old[:2000].lower(), new[:2000].lower(), False).ratio() >= 0.85
    )
