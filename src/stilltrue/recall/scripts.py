"""Words beyond ASCII: accents and case are folded, and scripts without spaces are cut into pairs."""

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
