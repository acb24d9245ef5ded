"""A light English stemmer: inflections, and the few derivations that keep a word's meaning."""

from __future__ import annotations

_VOWELS = frozenset("aeiouy")
# Words that only look inflected, or whose stem means something else to a developer.
_WHOLE = frozenset(("alias", "canvas", "embed", "evening", "news", "setting", "staging", "windows"))


def stem(word: str) -> str:
    """What deploy, deploys, deployed and deployment have in common. `word` is in lower case."""
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" and word not in _WHOLE:
        word = word[:-1]
    if len(word) < 3 or word in _WHOLE:
        return word
    word = _uninflected(word)
    if len(word) > 3 and word[-1] == "e" and not _is_short(word[:-1]):
        word = word[:-1]
    if len(word) > 5:
        word = _underived(word)
    return word[:-1] + "i" if word[-1] == "y" else word


def _uninflected(word: str) -> str:
    if not word.endswith(("ing", "ed")) or word.endswith("eed"):
        return word
    base = word[:-3] if word[-1] == "g" else word[:-2]
    if len(base) < 3 or _VOWELS.isdisjoint(base):
        return word
    if len(base) > 3 and base[-1] == base[-2] and base[-1] in "bdgmnprt":
        return base[:-1]
    return base + "e" if _is_short(base) else base


def _underived(word: str) -> str:
    if len(word) > 6 and word.endswith(("tion", "sion")):
        word = word[:-3]
    if len(word) > 7 and word.endswith("at") and not word.endswith("format"):
        word = word[:-2]
    if len(word) > 8 and word.endswith("ment"):
        word = word[:-4]
    if len(word) > 5 and word.endswith("ly"):
        word = word[:-3] if word.endswith("ely") else word[:-2]
    if len(word) > 5 and word.endswith("ll"):
        return word[:-1]
    return word[:-1] + "z" if len(word) > 5 and word.endswith("is") else word


def _is_short(base: str) -> bool:
    """One syllable that a silent e would change: not and note are two words."""
    return (
        len(base) > 2 and base[-1] not in "aeiouwxy" and base[-2] in _VOWELS and _VOWELS.isdisjoint(base[:-2])
    )
