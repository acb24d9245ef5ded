"""Undo spellings that are meant to evade a filter: ROT13, reversal, leetspeak, spaced and swapped letters."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stilltrue.screen.lexicon import known_words
from stilltrue.screen.triggers import TextFeatures, compiled
from stilltrue.text.lookalikes import LEET, RUN_TOGETHER, TELLTALES, is_invisible, plain

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_ROT13 = str.maketrans(_ALPHABET, _ALPHABET[13:] + _ALPHABET[:13])
_LEET = str.maketrans(LEET)
_ROTATED = frozenset(TELLTALES.translate(_ROT13).split())
_REVERSED = frozenset(TELLTALES[::-1].split())
_MISTYPED = {
    word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
    for word in TELLTALES.split()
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
        yield compiled(r"(?<![\w./@])[\w@$]++(?![./]\w)").sub(_without_leet, lower)
    if len(text.words.intersection(_ALPHABET)) >= 5:
        spaced = compiled(r"(?<![a-z])[a-z]([ ._*/|\n-])(?:[a-z]\1)*[a-z](?![a-z])")
        yield spaced.sub(lambda letters: _into_words(letters[0][::2]), lower)
    if "a*" in shape or "+" in shape or "a`a" in shape or "<!" in shape:
        yield compiled(r"""[*`]|["'] ?\+ ?["']|<!-- ?-->""").sub("", lower)
    if text.has_long_run and any(verb in lower for verb in RUN_TOGETHER):
        joined = compiled(rf"(?<![\w-])(?:{'|'.join(RUN_TOGETHER)})[a-z_]{{12,}}")
        yield joined.sub(lambda run: _into_words(run[0].replace("_", "")), lower)
    if len(lower) + 2 <= len(original):  # invisible characters in place of spaces
        yield plain("".join(" " if is_invisible(char) else char for char in original)).lower()


def _is_leet(word: str) -> bool:
    return (
        3 < len(word) <= _LONGEST_WORD
        and not word.isalpha()
        and word.translate(_LEET).isalpha()
        and not word.isdigit()
    )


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
