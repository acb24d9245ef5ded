"""A light English stemmer: inflections, and the few derivations that keep a word's meaning."""

from __future__ import annotations

_VOWELS = frozenset("aeiouy")


def stem(word: str) -> str:
    """What deploy, deploys, deployed and deployment have in common. `word` is in lower case."""
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    for suffix in ("ing", "ed"):
        if word.endswith(suffix) and len(base := word[: -len(suffix)]) > 2 and not _VOWELS.isdisjoint(base):
            word = base
            break
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 2 and word[-1] == "y" else word
