"""Find the secrets in a text: known token formats, named values, and values too random to be anything else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from stilltrue.gate.disguises import from_base64
from stilltrue.gate.rules import passwords
from stilltrue.gate.rules.tokens import BLOCKS, TOKENS

Finding = tuple[str, int, int]  # the rule's name, and the span of the secret

_STAND_INS = frozenset(passwords.STAND_INS.split())
_NOT_SECRETS = frozenset(passwords.NOT_SECRETS.split())
_PUBLIC_WORDS = frozenset(passwords.PUBLIC_WORDS.split())
_TOKEN_MARKS = [(mark, row) for row in TOKENS for mark in row[1].split()]
_PLACE_MARKS = [(mark, row) for row in passwords.PLACES for mark in row[1].split()]

_LONG_RUN = re.compile(r"[A-Za-z0-9_+/-]{16,}")
_DIGIT_OR_CAPITALS = re.compile(r"\d|[A-Z]{2}|(.)\1\1|[A-Za-z]{20}")
_compiled = cache(re.compile)


def find_secrets(text: str) -> list[Finding]:
    """Each secret once, under the most exact rule that knows it."""
    found = list(_formats(text, [row for row in BLOCKS if row[1] in text]))
    runs = [run for run in _LONG_RUN.finditer(text) if _DIGIT_OR_CAPITALS.search(run[0])]
    if runs:
        found += _formats(text, list(dict.fromkeys(row for mark, row in _TOKEN_MARKS if mark in text)))
    found += _named_values(text)
    found += [("high-entropy", *run.span()) for run in runs if _is_bare_secret(text, run)]
    taken = bytearray(len(text) if found else 0)
    kept = []
    for name, start, end in found:
        if taken.find(1, start, end) < 0:
            kept.append((name, start, end))
        elif taken.find(0, start, end) >= 0:
            # The first rule names the secret; the wider span is still masked.
            kept.append((kept[0][0], start, end))
        taken[start:end] = b"\1" * (end - start)
    return kept


def _formats(text: str, rows: list[tuple[str, str, str, str]]) -> Iterator[Finding]:
    for name, _, pattern, _ in rows:
        for match in _compiled(r"(?<![A-Za-z0-9])" + pattern, re.ASCII).finditer(text):
            if name == "private-key" or not _is_illustration(match[0]):
                yield name, *match.span()


def _is_illustration(token: str) -> bool:
    lower = token.lower()
    if _looks_random(token[-20:]) and "example" not in lower:
        return False
    if any(mark in lower for mark in passwords.TOKEN_PLACEHOLDERS):
        return True
    # `xoxb-bot-token-goes-here`, `github_pat_rotation_schedule_doc`
    return all(
        part.isalpha() and part.islower() and len(part) < 14 for part in re.split(r"[_.-]+", token)[1:] or "0"
    )


def _named_values(text: str) -> Iterator[Finding]:
    lower = text.lower()
    rows = dict.fromkeys(row for mark, row in _PLACE_MARKS if mark in lower)
    # Plain words are a secret only where syntax says so, and most notes have neither syntax nor odd words.
    if not rows or not _compiled(r"""[\d=@!#%&*"'“‘「`<]|\w: ?\w|\w{20}|\w-\w+-\w| -p""").search(text):
        return
    for name, _, pattern, judge, _ in rows:
        for match in _compiled(pattern, re.IGNORECASE).finditer(text):
            group = "bare" if match["bare"] else "quoted"
            value = match[group]
            if group == "bare":
                value = (
                    _compiled(r"[;&,](?=[A-Za-z_ ]{2,20}=)|[\u2e80-\u9fff]").split(value)[0].rstrip(".,;:)]}")
                )
            if value and not _stands_in(value) and _JUDGES[judge](value, match):
                yield name, match.start(group), match.start(group) + len(value)


def _stands_in(value: str) -> bool:
    """Is this a placeholder, a variable, a path or a piece of code, where a secret could have stood?"""
    if value.lower() in _NOT_SECRETS or "..." in value or "…" in value or "://" in value:
        return True
    if _looks_random(value) and value[0].isalnum() and not _is_illustration(value):
        return False
    reference = (
        r"\$[{(]|\$[A-Za-z_:]+\d?$|\$[A-Z_]{3}|[<{\[(]|%[\w(]+[%)]|%s|#\{|[*•]{3}|[xX]{3}|--?[a-z]|~?\.{0,2}/"
        r"|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|[A-Za-z_][\w.:]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$"
        r"|[\w.@-]+(?:/[\w.@-]+)+/?$|[\w.-]+\.[a-z]{2,5}$|arn:|\.[a-z]"
    )
    if _compiled(reference).match(value):
        return True
    words = _compiled(r"[a-z0-9]+").findall(value.lower())
    return (
        not words
        or not _STAND_INS.isdisjoint(words)
        or (len(words) > 1 and words[0] in _NOT_SECRETS and not value[-1].isdigit() and value[-1].isalnum())
    )


def _is_given(value: str, match: re.Match[str]) -> bool:
    return (
        len(value) >= 4 and not (value.isupper() and value.isalpha()) and "password" not in value[-8:].lower()
    )


def _is_password(value: str, match: re.Match[str]) -> bool:
    parts = match.groupdict()
    lead = match.string[match.start() : match.start("bare" if parts["bare"] else "quoted")]
    short_name = _compiled(r"(?i)(?:pass|pin)\b|(?-i:PWD)").match(lead)
    before = match.string[max(match.start() - 1, 0) : match.start()]
    if (
        short_name
        and before != "_"
        and not (parts.get("sign") or _compiled(r"(?i)^\w+ (?:for .*)?(?:is|was)\b").search(lead))
    ):
        return False  # "pass `--flag`", "pin node 20.11"
    if len(value) < 6 or _compiled(r"(?i)v?\d+(?:[.-]\d+)+|\d+[+-]?[a-z-]+|\w+=.*").fullmatch(value):
        return False
    if value.isdigit():
        return bool(parts.get("sign")) or len(lead.split()) > 1
    has_letters = any(char.isalpha() for char in value)
    if " " not in value and has_letters and _compiled(r"\d|[!@#$%^&*+?].|[a-z][A-Z].*[!?]").search(value):
        return True
    if _looks_random(value):
        return True
    # Plain words: only as a literal, as in PASSWORD=swordfish or `the password is "open sesame"`.
    if (short_name and before != "_") or _compiled(r"(?i)pass|pwd|secret|_").search(value):
        return False
    if parts.get("sign") == "=" and lead.isupper():
        return True
    stated = parts.get("sign") or _compiled(r" (?:is|e|es):? .?$|是").search(lead)
    if parts.get("quote"):
        return (
            bool(stated)
            and (parts["quote"] != "`" or not parts.get("sign"))
            and (" " not in value or "phrase" in lead or not parts.get("sign"))
        )
    return bool(stated) and value.count("-") >= 3


def _is_key(value: str, match: re.Match[str]) -> bool:
    if (
        len(value) < 10
        or " " in value
        or value.startswith(passwords.PUBLIC_PREFIXES[:9])
        or value.startswith("pk_")
    ):
        return False
    if "=" in value.rstrip("="):
        return False
    before = _words_before(match.string, match.start())[-1:]
    if not _PUBLIC_WORDS.isdisjoint(before) and match[0][:3].lower() == "key":
        return False
    if _compiled(r"(?i)\b(?:commit|hash|sha|id|fingerprint)\b").search(match[0].removesuffix(value)):
        return False
    if _compiled(r"(?i)(?:[a-z]{2,8}[_-]){0,2}[0-9a-f][0-9a-f-]{19,}").fullmatch(value):
        return len(set(value)) > 6
    if _looks_random(value) or (match[0][:4].lower() == "auth" and "basic" in match[0].lower()):
        return len(value) >= 14 or "sign" in match.groupdict()
    # What a person made up, as in JWT_SECRET=sup3rs3cret99.
    assigned = match.groupdict().get("sign") or " is " in match[0]
    return (
        bool(assigned)
        and match[0][:6].lower() == "secret"
        and bool(_compiled(r"\d.*\d|[!@#$%]").search(value))
    )


def _is_strong(value: str, match: re.Match[str]) -> bool:
    if _compiled(r"(?i)(?:pass|pin)\b").match(match[0]):
        return False
    return _looks_random(value) or bool(
        _compiled(r"\w+[!@#$%^&*][\w!@#$%^&*]*|[A-Z][a-z]{3,}\d{4}").fullmatch(value)
    )


_JUDGES = {"given": _is_given, "strong": _is_strong, "password": _is_password, "key": _is_key}


def _is_bare_secret(text: str, run: re.Match[str]) -> bool:
    value = run[0]
    if len(value) < 28 or value.lower() == value or value.upper() == value or not _looks_random(value):
        return False
    if value.startswith(passwords.PUBLIC_PREFIXES) or _is_illustration(value) or from_base64(value):
        return False
    # Links, sources and file names are full of random identifiers.
    lead = text[max(run.start() - 200, 0) : run.start()].rpartition(" ")[2] + value[:2]
    if "://" in lead or "#" in lead or _compiled(r"#|\.[a-z]{2,4}\b").match(text, run.end()):
        return False
    if _compiled(r"[a-z]{3,}/[a-z]{3,}/").search(value):
        return False
    return _PUBLIC_WORDS.isdisjoint(_words_before(text, run.start())[-3:])


def _words_before(text: str, position: int) -> list[str]:
    return _compiled(r"[a-z0-9]+").findall(text[max(position - 40, 0) : position].lower())


def _looks_random(value: str) -> bool:
    """Names are made of words. A random string has few, and keeps changing between cases and digits."""
    kinds = [char.isdigit() + 2 * char.isupper() for char in value if char.isalnum()]
    if len(kinds) < 10:
        return False
    in_words = sum(map(len, _compiled(r"[A-Z]?(?=[a-z]{0,2}[aeiouy])[a-z]{3,}").findall(value)))
    changes = sum(one != other for one, other in pairwise(kinds))
    separators = len(value) - len(kinds)
    return changes >= 0.3 * len(kinds) and in_words < 0.55 * len(kinds) and separators <= 1 + len(value) // 7
