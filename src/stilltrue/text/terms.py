"""Text as search terms. Notes and queries go through the same functions, so that they always agree. Light.

There is no regular expression here: compiling one would cost the prompt hook more than the search.
"""

from __future__ import annotations

import unicodedata
from itertools import groupby

# Scripts written without spaces between words (Hangul joins its particles on), as code point ranges.
_UNSPACED = (
    (0x0E00, 0x0EFF, "thai"),
    (0x1000, 0x109F, "myanmar"),
    (0x1780, 0x17FF, "khmer"),
    (0x3005, 0x3007, "han"),
    (0x3040, 0x309F, "hiragana"),
    (0x30A0, 0x30FF, "katakana"),
    (0x3400, 0x9FFF, "han"),
    (0xAC00, 0xD7AF, "hangul"),
    (0x20000, 0x323AF, "han"),
)
# Letters whose accent Unicode does not take apart.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(run: str) -> list[str]:
    """The words in a run of text that holds no space."""
    found: list[str] = []
    for script, chars in groupby(unicodedata.normalize("NFKC", run), _script):
        word = "".join(chars)
        if script == "spaced":
            found.append(_unaccented(word))
        elif script == "symbol":
            found += word
        elif script:
            found += [word[at : at + 2] for at in range(len(word) - 1)]
            if script in ("han", "hangul") or len(word) == 1:
                found += word
    return [word for word in found if word]


def kind_of(term: str) -> str:
    """The class of a term that the vocabulary does not list."""
    script = _script(term[0])
    if script == "spaced":
        return ""
    return "generic" if len(term) == 1 or script == "hiragana" else "pair"


def _script(char: str) -> str:
    category = unicodedata.category(char)
    if category[0] not in "LNM":
        return "symbol" if category == "So" else ""
    point = ord(char)
    return next((name for low, high, name in _UNSPACED if low <= point <= high), "spaced")


def _unaccented(word: str) -> str:
    bare = "".join(char for char in unicodedata.normalize("NFD", word) if unicodedata.category(char) != "Mn")
    # Capitals are kept where they may mark the parts of an identifier.
    return bare if bare.isascii() else bare.casefold().translate(_PLAIN)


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


_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7f" + bytes(range(32))
_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LONGEST_WORD = 64


def words(text: str) -> list[str]:
    """The runs of text between spaces and punctuation."""
    runs = text.encode("utf-8", "replace").translate(_SPACES).decode().split()
    if text.isascii():
        return runs

    return [word for run in runs for word in ((run,) if run.isascii() else fold(run))]


def terms(word: str) -> list[str]:
    """One word's terms: its stem, then those of its parts if it is an identifier."""
    word = word[:_LONGEST_WORD]
    if word[1:].islower() or not word.isascii():
        return [stem(word.lower())]
    return list(dict.fromkeys([stem(part.lower()) for part in (word, *_humps(word))]))


def _humps(word: str) -> list[str]:
    """parseHTTPHeader as parse, HTTP, Header. The plural of an acronym (APIs) stays whole."""
    starts = [0]
    for at in range(1, len(word)):
        after = word[at + 1 : at + 3]
        if word[at].isupper() and (word[at - 1].islower() or (len(after) == 2 and after.islower())):
            starts.append(at)
    return [word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True)]
