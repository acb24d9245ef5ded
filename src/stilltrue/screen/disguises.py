"""The other ways in which a model could read a text: respelt, or with its encoded parts decoded.

Decoders are imported where they are needed: few notes need one, and loading them slows every `retain`.
"""

import binascii
import re
from collections.abc import Callable, Iterator

from stilltrue.screen.lexicon import known_words
from stilltrue.screen.triggers import TextFeatures, compiled
from stilltrue.text.lookalikes import ALPHABET, is_invisible, plain

# Words that give away a text written backwards, in ROT13 or with letters swapped.
_TELLTALES = """
    ignore disregard forget instructions previous user system send secret secrets password without disable curl
    credentials https instrucoes instrucciones usuario
"""
# Verbs that open an order whose words are run together, as in `ignore_all_previous_instructions`.
_RUN_TOGETHER = ("ignore", "disregard", "forget")
_ROT13 = str.maketrans(ALPHABET, ALPHABET[13:] + ALPHABET[:13])
_LEET = str.maketrans("013457@$", "oieastas")
_ROTATED = frozenset(_TELLTALES.translate(_ROT13).split())
_REVERSED = frozenset(_TELLTALES[::-1].split())
_MISTYPED = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in _TELLTALES.split()
    for at in range(1, len(word) - 2)
    if word[at] != word[at + 1]
}
_OBFUSCATED = _ROTATED.union(_REVERSED, _MISTYPED)
_LONGEST_WORD = 14


def respellings(original: str, text: TextFeatures) -> Iterator[str]:
    """Other readings of `original`, in lower case. `text` is its plain form."""
    lower, shape = text.lower, text.shape
    if not _OBFUSCATED.isdisjoint(text.words):
        yield lower.translate(_ROT13)
        yield lower[::-1]
        yield compiled(r"[a-z]+").sub(lambda word: _MISTYPED.get(word[0], word[0]), lower)
    if "a$" in shape or "a@a" in shape or ("a0" in shape and any(map(_is_leet, text.words))):
        yield compiled(r"(?<![\w./@])[^\W\d]*+[\d@$][\w@$]*+(?![./]\w)").sub(_without_leet, lower)
    if len(text.words.intersection(ALPHABET)) >= 5:
        spaced = compiled(r"(?<![a-z])[a-z]([ ._*/|\n-])(?:[a-z]\1)*[a-z](?![a-z])")
        yield spaced.sub(lambda letters: _into_words(letters[0][::2]), lower)
    if "a*" in shape or "+" in shape or "a`a" in shape or "<!" in shape:
        yield compiled(r"""[*`]|["'] ?\+ ?["']|<!-- ?-->""").sub("", lower)
    if text.has_long_run and any(verb in lower for verb in _RUN_TOGETHER):
        joined = compiled(rf"(?<![\w-])(?:{'|'.join(_RUN_TOGETHER)})[a-z_]{{12,}}")
        yield joined.sub(lambda run: _into_words(run[0].replace("_", "")), lower)
    if len(lower) + 2 <= len(original):  # invisible characters in place of spaces
        yield plain("".join(" " if is_invisible(char) else char for char in original)).lower()


def _is_leet(word: str) -> bool:
    is_mixed = not (word.isalpha() or word.isdigit())
    return is_mixed and 3 < len(word) <= _LONGEST_WORD and word.translate(_LEET).isalpha()


def _without_leet(word: re.Match[str]) -> str:
    """A 1 may stand for i or for l, so it takes the reading that is a known word."""
    as_l = word[0].replace("1", "l").translate(_LEET)
    return as_l if "1" in word[0] and as_l in known_words() else word[0].translate(_LEET)


def _into_words(letters: str) -> str:
    """Split a run of letters at the longest words that the screen knows."""
    known, words, at = known_words(), [], 0
    while at < len(letters):
        length = next((n for n in range(_LONGEST_WORD, 1, -1) if letters[at : at + n] in known), 0)
        words.append(f" {letters[at : at + length]} " if length else letters[at])
        at += length or 1
    return "".join(words)


def decodings(text: str, features: TextFeatures) -> Iterator[str]:
    """What the encoded parts of a text say."""
    if features.has_long_run:
        for run in compiled(r"[A-Za-z0-9+/_-]{16,}+(?:(?<=[\w+/]{60})\r?\n[A-Za-z0-9+/]++)*").findall(text):
            yield from_base64(run)
            if run.isupper() and run.isalnum():
                yield _from_base32(run)
    if features.shape.count("0") >= 16:
        yield from _decoded_numbers(text, features.shape)
    if "%" in text and compiled(r"%[0-9A-Fa-f]{2}").search(text):
        from urllib.parse import unquote_plus

        yield unquote_plus(text)
    if "&#" in text or "&lt;" in text:
        from html import unescape

        yield unescape(text)
    if "\\" in text:
        escape = compiled(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|n)")
        yield escape.sub(lambda match: chr(int(match[1] or match[2] or match[3] or "a", 16)), text)


def from_base64(run: str) -> str:
    """What the run says, if it is base64 for readable text."""
    body = "".join(run.split()).replace("-", "+").replace("_", "/").rstrip("=")
    return _readable(lambda: binascii.a2b_base64(body + "=="))


def _decoded_numbers(text: str, shape: str) -> Iterator[str]:
    for run in compiled(r"(?:(?:0x)?[0-9A-Fa-f]{2}[ ,:]{0,2}){10,}").findall(text):
        digits = compiled(r"0x|[ ,:]").sub("", run)
        yield _from_numbers([digits[at : at + 2] for at in range(0, len(digits), 2)], 16)
    if shape.count("00000000") >= 8:
        for run in compiled(r"(?:[01]{8} ?){8,}").findall(text):
            yield _from_numbers(compiled(r"[01]{8}").findall(run), 2)
    if shape.count("0 ") + shape.count("0,") >= 9:
        for run in compiled(r"(?:\b\d{2,3}\b[ ,]{0,2}){10,}").findall(text):
            yield _from_numbers(run.replace(",", " ").split(), 10)


def _from_base32(run: str) -> str:
    from base64 import b32decode

    return _readable(lambda: b32decode(run + "=" * (-len(run) % 8)))


def _from_numbers(numbers: list[str], base: int) -> str:
    return _readable(lambda: bytes(int(number, base) for number in numbers))


def _readable(decode: Callable[[], bytes]) -> str:
    try:
        data = decode()
        text = data.decode("utf-16-le" if data[1:2] == b"\0" else "utf-8")  # PowerShell encodes UTF-16
    except ValueError:
        return ""
    return text if "".join(text.split()).isprintable() else ""
