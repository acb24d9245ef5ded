"""Letters beyond ASCII: the one accent fold, and the words of scripts that have no spaces."""

from __future__ import annotations

import unicodedata
from itertools import groupby

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and variation selectors. The marks of other
# scripts are part of the spelling.
_ACCENTS = (range(0x300, 0x370), range(0x5B0, 0x5BE), range(0x64B, 0x660), range(0xFE00, 0xFE10))
_BARE: dict[int, str | None] = {point: None for points in _ACCENTS for point in points}
# Letters whose accent Unicode does not take apart.
_BARE.update(str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}))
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


def unaccented(text: str) -> str:
    # й is a letter of its own, and Russian endings depend on it.
    apart = unicodedata.normalize("NFKD", text).replace("и\u0306", "й").replace("И\u0306", "Й")
    return unicodedata.normalize("NFC", apart.translate(_BARE))


def fold(text: str) -> str:
    """In lower case, without accents."""
    return text.lower() if text.isascii() else unaccented(text.casefold()).lower()


def split(run: str) -> list[str]:
    """The folded words in a run of text that holds no space. A script without spaces is cut into pairs."""
    found: list[str] = []
    for script, chars in groupby(unicodedata.normalize("NFKC", run), _script):
        word = "".join(chars)
        if script == "spaced":
            # Capitals are kept where they may mark the parts of an identifier.
            found.append(bare if (bare := unaccented(word)).isascii() else fold(word))
        elif script == "symbol":
            found += word
        elif script:
            found += [word[at : at + 2] for at in range(len(word) - 1)]
            if script in ("han", "hangul") or len(word) == 1:
                found += word
    return [word for word in found if word]


def korean_stems(text: str) -> set[str]:
    """The first two syllables of each Korean word."""
    runs = groupby(unicodedata.normalize("NFKC", text), _script)
    return {"".join(chars)[:2] for script, chars in runs if script == "hangul"}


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
