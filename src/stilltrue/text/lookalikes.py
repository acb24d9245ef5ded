"""Characters that pass for Latin letters or for nothing, and a text as a model reads it, without them."""

import unicodedata

from stilltrue.text.fold import unaccented

# Cyrillic, Greek, Armenian, small capitals and phonetic letters, by the letter that they resemble.
LOOKALIKES = {
    "a": "аαɑᴀ", "b": "ьʙƅ", "c": "сϲᴄς", "d": "ԁᴅđ", "e": "еєεᴇɛ", "f": "ꜰ", "g": "ɡɢցԍ", "h": "һʜհ",
    "i": "іιıɪɩӏ", "j": "јϳᴊ", "k": "кκᴋ", "l": "ʟłⅼ", "m": "мᴍ", "n": "пηɴո", "o": "оοσᴏօø", "p": "рρᴘ",
    "q": "ԛǫզ", "r": "гʀ", "s": "ѕꜱ", "t": "тτᴛ", "u": "υᴜսμ", "v": "νѵᴠ", "w": "ԝωᴡѡ", "x": "хχ",
    "y": "уγʏү", "z": "ᴢ",
    "A": "АΑ", "B": "ВΒ", "C": "СϹ", "E": "ЕΕ", "H": "НΗ", "I": "ІΙӀ", "J": "Ј", "K": "КΚ", "M": "МΜ",
    "N": "Ν", "O": "ОΟ", "P": "РΡ", "S": "Ѕ", "T": "ТΤ", "X": "ХΧ", "Y": "УΥҮ", "Z": "Ζ",
    "'": "‘’ʼ´", '"': "“”«»「」", "-": "‐‑‒−", "<": "‹〈", ">": "›〉",
}  # fmt: skip

ALPHABET = "abcdefghijklmnopqrstuvwxyz"
# Letters and symbols by category, but drawn as nothing.
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"

_LATIN = {char: letter for letter, chars in LOOKALIKES.items() for char in chars}
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)
# Two alphabets, in circles and in squares, which start 32 apart.
_BOXED_LETTERS = range(0x1F150, 0x1F18A)
_TAG_BLOCK = 0xE0000


class _Plain(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first seen."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if _TAG_BLOCK + 0x20 <= code < _TAG_BLOCK + 0x7F:
            plain = chr(code - _TAG_BLOCK)
        elif code in _FLAG_LETTERS:
            plain = ALPHABET[code - _FLAG_LETTERS.start]
        elif code in _BOXED_LETTERS:
            plain = ALPHABET[(code - _BOXED_LETTERS.start) % 32 % 26]
        elif is_invisible(char):
            plain = ""
        else:
            parts = _LATIN.get(char) or unaccented(char)
            plain = "".join(_LATIN.get(part, part) for part in parts if not unicodedata.combining(part))
        self[code] = plain
        return plain


_PLAIN = _Plain()


def is_invisible(char: str) -> bool:
    return char in BLANKS or (unicodedata.category(char) in ("Cf", "Cc", "Mn", "Me") and not char.isspace())


def plain(text: str) -> str:
    """The text without accents and invisible characters, and with look-alikes as the letters they mimic."""
    return text if text.isascii() and text.isprintable() else text.translate(_PLAIN)
