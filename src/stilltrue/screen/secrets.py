"""Find the secrets in a text: known token formats, named values, and values too random to be anything else."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from stilltrue.screen.disguises import from_base64
from stilltrue.screen.rules import not_secrets, passwords
from stilltrue.screen.rules.rows import PatternRule
from stilltrue.screen.rules.tokens import BLOCKS, TOKENS
from stilltrue.screen.triggers import TextFeatures, Triggers, compiled

_TOKEN_MARKS = [(mark, rule) for rule in TOKENS for mark in rule.marks.split()]
_VALUE_RULES = Triggers(passwords.VALUE_RULES)


class SecretSpan(NamedTuple):
    rule: str
    start: int
    end: int


def _is_illustration(token: str) -> bool:
    """Is this a token's format with no token in it, as in `ghp_xxxxxxxx` or `xoxb-bot-token-goes-here`?"""
    lower = token.lower()
    if _looks_random(token[-20:]) and "example" not in lower:
        return False
    if any(mark in lower for mark in not_secrets.TOKEN_PLACEHOLDERS):
        return True
    _, *parts = compiled(r"[_.-]+").split(token)
    return len(parts) > 1 and all(part.isalpha() and part.islower() and len(part) < 14 for part in parts)


def _is_placeholder(value: str) -> bool:
    """Is this a placeholder, a default, a variable, a path or a piece of code?"""
    if value.lower() in not_secrets.NOT_SECRETS or any(mark in value for mark in ("...", "…", "://")):
        return True
    if _looks_random(value) and value[0].isalnum():
        return "example" in value.lower()
    words = _words(value)
    if (
        not words
        or compiled(not_secrets.REFERENCE).match(value)
        or not_secrets.PLACEHOLDER_WORDS & set(words)
    ):
        return True
    return len(words) > 1 and words[0] in not_secrets.NOT_SECRETS and value[-1].isalpha()  # "argon2-hashed"


def _is_bare_secret(run: re.Match[str]) -> bool:
    """Is this long run a secret, though nothing names it as one?"""
    value, text = run[0], run.string
    if len(value) < 28 or value.islower() or value.isupper():
        return False
    if not _looks_random(value) or value.startswith((*not_secrets.PUBLIC_VALUES, *not_secrets.PUBLIC_IDS)):
        return False
    if _is_illustration(value) or from_base64(value) or compiled(not_secrets.PART_OF_A_NAME).search(value):
        return False
    # Links, sources and file names are full of random identifiers.
    lead = text[max(run.start() - 200, 0) : run.start()].rpartition(" ")[2] + value[:2]
    if "://" in lead or "#" in lead or compiled(r"#|\.[a-z]{2,4}\b").match(text, run.end()):
        return False
    return not_secrets.PUBLIC_WORDS.isdisjoint(_words(_before(run))[-3:])


def _is_given(value: str, match: re.Match[str]) -> bool:
    is_a_name = (value.isupper() and value.isalpha()) or value.lower().endswith("password")
    return len(value) >= 4 and not is_a_name


def _is_password(value: str, match: re.Match[str]) -> bool:
    parts = match.groupdict()
    sign, quote = parts.get("sign"), parts.get("quote")
    lead = match.string[match.start() : match.start("bare" if parts["bare"] else "quoted")]
    stated = bool(sign or compiled(not_secrets.STATING).search(lead))
    ambiguous = _is_ambiguous(match)
    if (ambiguous and not stated) or len(value) < 6 or compiled(not_secrets.QUANTITY).fullmatch(value):
        return False
    if value.isdigit():
        return stated
    if " " not in value and (compiled(not_secrets.MIXED).search(value) or _looks_random(value)):
        return True
    # Plain words count only as a literal, as in PASSWORD=swordfish or `the password is "open sesame"`.
    if ambiguous or not stated or compiled(r"(?i)pass|pwd|secret|_").search(value):
        return False
    if sign == "=" and lead.isupper():
        return True
    if quote:
        return not sign or (quote != "`" and (" " not in value or "phrase" in lead))
    return value.count("-") >= 3 or _is_bare_word(value, lead, match)


def _is_bare_word(value: str, lead: str, match: re.Match[str]) -> bool:
    """As in "the password is swordfish": one word that ends the sentence, and cannot be read as a description."""
    if not (value.isalpha() and value.islower() and compiled(not_secrets.GIVING).fullmatch(lead)):
        return False
    ends = compiled(r"\.(?!\S)|[ \t]*(?:\r?\n|$)").match(match.string, match.start("bare") + len(value))
    return bool(ends) and not (
        value in not_secrets.DESCRIBING or compiled(not_secrets.ADJECTIVE).search(value)
    )


def _is_key(value: str, match: re.Match[str]) -> bool:
    lead = match[0].removesuffix(value).lower()
    if (
        len(value) < 10
        or " " in value
        or "=" in value.rstrip("=")
        or value.startswith(not_secrets.PUBLIC_VALUES)
    ):
        return False
    if lead.startswith("key") and not not_secrets.PUBLIC_WORDS.isdisjoint(_words(_before(match))[-1:]):
        return False
    if compiled(not_secrets.IDENTIFYING).search(lead):
        return False
    if compiled(not_secrets.HEX).fullmatch(value):
        return len(set(value)) > 6
    if _looks_random(value) or compiled(r"authorization\W+basic").match(lead):
        return len(value) >= 14 or "sign" in match.groupdict()
    # What a person made up, as in JWT_SECRET=sup3rs3cret99.
    stated = match.groupdict().get("sign") or compiled(not_secrets.STATING).search(lead)
    is_chosen = stated and not lead.startswith(("key", "auth", "cred"))
    return bool(is_chosen and compiled(not_secrets.MADE_UP).search(value))


def _is_strong(value: str, match: re.Match[str]) -> bool:
    is_chosen = compiled(not_secrets.CHOSEN).fullmatch(value)
    return bool(is_chosen) or (_looks_random(value) and not _is_ambiguous(match))


JUDGES = {"given": _is_given, "password": _is_password, "key": _is_key, "strong": _is_strong}


def _is_ambiguous(match: re.Match[str]) -> bool:
    """The words "pass" and "pin" are verbs too, and PWD is a folder. DB_PASS is no such thing."""
    return bool(compiled(r"(?i:pass|pin)\b|PWD").match(match[0])) and not _before(match).endswith("_")


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 40, 0) : match.start()]


def _words(text: str) -> list[str]:
    return compiled(r"[a-z0-9]+").findall(text.lower())


def _looks_random(value: str) -> bool:
    """Names are made of words. A random string has few, and keeps changing between cases and digits."""
    kinds = [char.isdigit() + 2 * char.isupper() for char in value if char.isalnum()]
    if len(kinds) < 10 or len(value) - len(kinds) > 1 + len(value) // 7:
        return False
    in_words = sum(map(len, compiled(r"[A-Z]?(?=[a-z]{0,2}[aeiouy])[a-z]{3,}").findall(value)))
    changes = sum(one != other for one, other in pairwise(kinds))
    return changes >= 0.3 * len(kinds) and in_words < 0.55 * len(kinds)


def find_secrets(text: str, features: TextFeatures) -> list[SecretSpan]:
    """Each secret under the most exact rule that knows it. Spans may overlap."""
    found = list(_formats(text, [rule for rule in BLOCKS if rule.marks in text]))
    runs = list(compiled(passwords.ODD_RUN).finditer(text)) if features.has_long_run else []
    runs = [run for run in runs if not compiled(passwords.PLAIN_WORDS).fullmatch(run[0])]
    if runs:
        found += _formats(text, dict.fromkeys(rule for mark, rule in _TOKEN_MARKS if mark in text))
    found += _named_values(text, features)
    found += (SecretSpan("high-entropy", *run.span()) for run in runs if _is_bare_secret(run))
    taken = bytearray(len(text) if found else 0)
    kept: list[SecretSpan] = []
    for name, start, end in found:
        # A later rule adds no name to a secret that is known, though it may widen what is masked.
        kept.append(SecretSpan(kept[0].rule if taken.find(1, start, end) >= 0 else name, start, end))
        taken[start:end] = b"\1" * (end - start)
    return kept


def _formats(text: str, rules: Iterable[PatternRule]) -> Iterator[SecretSpan]:
    for rule in rules:
        for match in compiled(r"(?<![A-Za-z0-9])" + rule.pattern, re.ASCII).finditer(text):
            if rule.name == "private-key" or not _is_illustration(match[0]):
                yield SecretSpan(rule.name, *match.span())


def _named_values(text: str, features: TextFeatures) -> Iterator[SecretSpan]:
    rules = _VALUE_RULES.rules_for(features)
    if not rules or not compiled(passwords.MAY_HOLD_VALUE).search(text):
        return

    for rule in rules:
        for match in compiled(rule.pattern, re.IGNORECASE).finditer(text):
            group = "bare" if match["bare"] else "quoted"
            value = match[group]
            if group == "bare":
                value = compiled(passwords.VALUE_END).split(value)[0].rstrip(".,;:)]}")
            if value and JUDGES[rule.judge](value, match) and not _is_placeholder(value):
                yield SecretSpan(rule.name, match.start(group), match.start(group) + len(value))
