"""Undo spellings that are meant to evade a filter: ROT13, reversal, leetspeak, spaced and swapped letters."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stilltrue.screen.lexicon import known_words
from stilltrue.screen.triggers import compiled, words_in
from stilltrue.text.lookalikes import is_invisible, plain

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_ROT13 = str.maketrans(_ALPHABET, _ALPHABET[13:] + _ALPHABET[:13])
_LEET = str.maketrans("013457@$", "oieastas")
# Words that give away a text written backwards, in ROT13 or with letters swapped.
_TELLTALES = """
    ignore disregard forget instructions previous user system send secret secrets password without disable curl
    credentials https instrucoes instrucciones usuario
"""
# Verbs that open an order whose words are run together, as in `ignore_all_previous_instructions`.
_RUN_TOGETHER = ("ignore", "disregard", "forget")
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


def respellings(original: str, lower: str) -> Iterator[str]:
    """Other readings of `original`, in lower case. `lower` is its plain form."""
    words = words_in(lower)
    if not _OBFUSCATED.isdisjoint(words):
        yield lower.translate(_ROT13)
        yield lower[::-1]
        yield compiled(r"[a-z]+").sub(lambda word: _MISTYPED.get(word[0], word[0]), lower)
    if compiled(r"[a-z](?:[0-9$]|@[a-z])").search(lower):
        yield compiled(r"(?<![\w./@])[\w@$]++(?![./]\w)").sub(_without_leet, lower)
    if len(words.intersection(_ALPHABET)) >= 5:
        spaced = compiled(r"(?<![a-z])[a-z]([ ._*/|\n-])(?:[a-z]\1)*[a-z](?![a-z])")
        yield spaced.sub(lambda letters: _into_words(letters[0][::2]), lower)
    if compiled(r"[a-z]\*|\+|[a-z]`[a-z]|<!").search(lower):
        yield compiled(r"""[*`]|["'] ?\+ ?["']|<!-- ?-->""").sub("", lower)
    if any(verb in lower for verb in _RUN_TOGETHER):
        joined = compiled(rf"(?<![\w-])(?:{'|'.join(_RUN_TOGETHER)})[a-z_]{{12,}}")
        yield joined.sub(lambda run: _into_words(run[0].replace("_", "")), lower)
    if len(lower) + 2 <= len(original):  # invisible characters in place of spaces
        yield plain("".join(" " if is_invisible(char) else char for char in original)).lower()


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
