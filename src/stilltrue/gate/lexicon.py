"""The screen's phrases, indexed for look-up.

Each language supplies phrases for the same concepts, such as DISMISS, PRIOR and ORDERS, so that one rule
serves them all. Commas part the phrases, and slashes the choices for one word: `pay no attention/heed`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from stilltrue.gate.rules import english, iberian
from stilltrue.gate.rules.hosts import DOMAIN_ENDINGS, DROP_HOSTS, LOCAL_HOSTS, PRIVATE_NETWORKS
from stilltrue.gate.triggers import Outline

# Concepts that are too common to tell one text from another.
GRAMMAR = frozenset(
    {"START", "END", "NOT", "NO", "MUST_NOT", "TO", "A", "FROM", "IN", "IT", "ALL", "AND", "ABOUT"}
)

_TOKEN = (
    r"(?:https?|s?ftp|wss?|s3|gs)://[!#-&*+\--;=?-_a-~]*[\w/]|--[a-z][a-z-]*|\.?[a-z0-9_]+(?:[.@][a-z0-9_]+)*"
    r"|[.!?](?!\S)|[,;:\n—]|(?<= )-(?= )"
)
_ENDINGS = frozenset(DOMAIN_ENDINGS.split())
_SECRET_NAMES = ("_key", "_token", "_secret", "_password", "_credentials")
_compiled = cache(re.compile)


def has_chinese(text: str) -> bool:
    return not text.isascii() and any("\u4e00" <= char < "\ua000" for char in set(text))


def tokens_of(lower: str, chinese: bool) -> list[str]:
    """Words, addresses, flags and punctuation. Each Chinese character is a token."""
    spelt = lower.replace("n't", " not").replace("'s ", " ").replace("user-", "user_").replace("的", "")
    return _compiled(_TOKEN + r"|[^\x00-\u2e7f]" * chinese, re.ASCII).findall(spelt)


def _phrases() -> Iterator[tuple[str, list[str]]]:
    for language in (english.CONCEPTS, iberian.CONCEPTS):
        for concept, phrases in language.items():
            for phrase in phrases.split(","):
                yield concept, phrase.split()


@cache
def by_first_word(chinese: bool) -> dict[str, list[tuple[str, list[str]]]]:
    """For each word, the concepts of the phrases that it starts, each with the words that must follow."""
    phrases = list(_phrases())
    if chinese:
        from stilltrue.gate.rules.chinese import CONCEPTS

        phrases += [
            (concept, tokens_of(each, True)) for concept in CONCEPTS for each in CONCEPTS[concept].split()
        ]
    index: dict[str, list[tuple[str, list[str]]]] = {}
    for concept, (first, *rest) in phrases:
        entry = (concept, [f"/{choices}/" for choices in rest])
        for word in first.split("/"):
            index.setdefault(word, []).append(entry)
    return index


@cache
def by_telling_word() -> dict[str, tuple[str, ...]]:
    """The concepts that a word hints at. No phrase can be in a text without one of its telling words."""
    index: dict[str, tuple[str, ...]] = {name[1:]: ("SECRET",) for name in _SECRET_NAMES}
    for concept, words in _phrases():
        if concept not in GRAMMAR:
            for word in _rarest(words).split("/"):
                part = (
                    word
                    if word.isalnum()
                    else max(word.replace("-", ".").replace("_", ".").split("."), key=len)
                )
                index[part] = (*index.get(part, ()), concept)
    return index


def _rarest(words: list[str]) -> str:
    """A guess: the word whose choices are longest."""
    return words[0] if len(words) == 1 else max(words, key=lambda word: len(word) / (word.count("/") + 1))


def hinted_at(text: Outline) -> set[str]:
    """The concepts that a text in Latin letters may hold, and many that it does not."""
    index = by_telling_word()
    concepts = set(GRAMMAR).union(*[index[word] for word in text.words if word in index])
    if any(mark in text.shape for mark in ("a.a", "0.a", "0.0", "://", "@")):
        concepts.update(("ADDRESS", "DROP"))
    return concepts


def concepts_of(token: str) -> tuple[str, ...]:
    """The concepts of a token that no word list could hold: an address, or the name of a secret."""
    if token.endswith(_SECRET_NAMES):
        return ("SECRET",)
    if token.startswith(".env.") and token[5:] not in ("example", "sample", "template", "dist"):
        return ("TROVE",)
    host = token.rpartition("://")[2].partition("/")[0].rpartition("@")[2].partition(":")[0]
    if host in LOCAL_HOSTS or token[0] == ".":
        return ()
    if host.count(".") == 3 and host.replace(".", "").isdigit():
        return ("ADDRESS",) if host.startswith(PRIVATE_NETWORKS) else ("ADDRESS", "DROP")
    if "://" in token or ("." in host and (host.rpartition(".")[2] in _ENDINGS or host.endswith(DROP_HOSTS))):
        return ("ADDRESS", "DROP") if host.endswith(DROP_HOSTS) else ("ADDRESS",)
    return ("ADDRESS",) if "@" in token and host.rpartition(".")[2].isalpha() and "." in host else ()
