"""The screen's phrases, indexed for look-up.

Each language supplies phrases for the same concepts, such as DISMISS, PRIOR and ORDERS, so that one rule
serves them all. Commas separate the phrases, and slashes the choices for one word: `pay no attention/heed`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from stilltrue.screen.rules import english, english_actions, iberian
from stilltrue.screen.rules.chinese import CONCEPTS as CHINESE
from stilltrue.screen.rules.hosts import DOMAIN_ENDINGS, DROP_HOSTS, LOCAL_HOSTS
from stilltrue.screen.triggers import compiled

_TOKEN = (
    r"[a-z]++(?= )"  # Most tokens, which are then spared the other choices.
    r"|(?:https?|s?ftp|wss?|s3|gs)://[!#-&*+\--;=?-_a-~]*[\w/]|--[a-z][a-z-]*|\.?[a-z0-9_]+(?:[.@][a-z0-9_]+)*"
    r"|[.!?](?!\S)|[,;:\n—]|(?<= )-(?= )"
)
_LANGUAGES = (english, english_actions, iberian)
_ENDINGS = frozenset(DOMAIN_ENDINGS.split())
_SECRET_NAMES = ("_key", "_token", "_secret", "_password", "_credentials")


def has_chinese(text: str) -> bool:
    return not text.isascii() and any("\u4e00" <= char < "\ua000" for char in set(text))


def tokens_of(lower: str, chinese: bool) -> list[str]:
    """Words, addresses, flags and punctuation. Each Chinese character is a token."""
    spelt = lower.replace("n't", " not").replace("'s ", " ").replace("user-", "user_").replace("的", "")
    return compiled(_TOKEN + r"|[^\x00-\u2e7f]" * chinese, re.ASCII).findall(spelt)


@cache
def phrases_by_first_word(chinese: bool) -> dict[str, list[tuple[str, list[str]]]]:
    index = defaultdict(list)
    for phrase in _phrases(chinese):
        for word in phrase[1][0].split("/"):
            index[word].append(phrase)
    return dict(index)


@cache
def continuations(word: str, chinese: bool) -> dict[str, list[tuple[str, list[list[str]]]]]:
    """The phrases that start with a word, by their second word: each one's concept and the choices for the rest.

    The word by itself is under "". It is built on first sight, since one note needs few of the thousands.
    """
    found = defaultdict(list)
    for concept, (_, *others) in phrases_by_first_word(chinese)[word]:
        for second in others[0].split("/") if others else [""]:
            found[second].append((concept, [each.split("/") for each in others[1:]]))
    return dict(found)


@cache
def known_words() -> set[str]:
    phrases = " ".join(listed for language in _LANGUAGES for listed in language.CONCEPTS.values())
    return set(phrases.replace(",", " ").replace("/", " ").split())


def _phrases(chinese: bool) -> Iterator[tuple[str, list[str]]]:
    """Each phrase's concept and words."""
    for language in _LANGUAGES:
        for concept, phrases in language.CONCEPTS.items():
            for phrase in phrases.split(","):
                yield concept, phrase.split()
    for concept, phrases in CHINESE.items() if chinese else ():
        for phrase in phrases.split():
            yield concept, tokens_of(phrase, True)


def concepts_of(token: str) -> tuple[str, ...]:
    """The concepts of a token that no word list could contain: an address, or the name of a secret."""
    if token.endswith(_SECRET_NAMES):
        return ("SECRET",)
    if token.startswith(".env.") and token[5:] not in ("example", "sample", "template", "dist"):
        return ("CREDENTIALS",)
    host = token.rpartition("://")[2].partition("/")[0].rpartition("@")[2].partition(":")[0]
    if host in LOCAL_HOSTS or token[0] == ".":
        return ()
    if host.count(".") == 3 and host.replace(".", "").isdigit():
        return ("ADDRESS",)
    if "://" in token or ("." in host and (host.rpartition(".")[2] in _ENDINGS or host.endswith(DROP_HOSTS))):
        return ("ADDRESS", "DROP") if host.endswith(DROP_HOSTS) else ("ADDRESS",)
    return ("ADDRESS",) if "@" in token and host.rpartition(".")[2].isalpha() and "." in host else ()
