"""Text as search terms. Notes and queries go through the same function, so that they always agree.

There is no regular expression here: compiling one would cost the prompt hook more than the search.
"""

from __future__ import annotations

from stilltrue.recall.stemming import stem

# Scripts written without spaces between words (Hangul joins its particles on), as code point ranges.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
_ASCII_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7f" + bytes(range(32))
_SPACES = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))
_LONGEST_WORD = 64


def words(text: str) -> list[str]:
    """The runs of text between spaces and ASCII punctuation."""
    return text.encode("utf-8", "replace").translate(_SPACES).decode().split()


def terms_of_word(word: str) -> list[str]:
    """One word's terms: its stem, and those of its parts if it is an identifier."""
    if not word.isascii():
        return _beyond_ascii(word)
    word = word[:_LONGEST_WORD]
    if word.islower() or (word.istitle() and word.isalpha()):
        return [stem(word.lower())]
    return [stem(part.lower()) for part in dict.fromkeys((word, *_humps(word)))]


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of_word(word)]


def _humps(word: str) -> list[str]:
    """parseHTTPHeader as parse, HTTP, Header. The plural of an acronym (APIs) stays whole."""
    starts = [0]
    for at in range(1, len(word)):
        after = word[at + 1 : at + 3]
        if word[at].isupper() and (word[at - 1].islower() or (len(after) == 2 and after.islower())):
            starts.append(at)
    return [word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True)]


def _beyond_ascii(word: str) -> list[str]:
    import unicodedata

    found: list[str] = []
    run, kind = "", ""
    for char in unicodedata.normalize("NFKC", word) + " ":
        point = ord(char)
        if unicodedata.category(char)[0] not in "LNM":
            now = ""
        else:
            now = "unspaced" if any(low <= point <= high for low, high in _UNSPACED) else "spaced"
        if now != kind:
            if kind == "unspaced":
                found += [run[at : at + 2] for at in range(len(run) - 1)] or [run]
            elif kind:
                bare = "".join(c for c in unicodedata.normalize("NFD", run) if not unicodedata.combining(c))
                found += terms_of_word(bare) if bare.isascii() else [stem(bare.casefold()[:_LONGEST_WORD])]
            run, kind = "", now
        run += char
    return [term for term in found if term]
