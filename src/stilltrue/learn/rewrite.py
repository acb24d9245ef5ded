"""Turns what was said in a conversation into a note that stands alone. It only ever leaves words out."""

from __future__ import annotations

import re

from stilltrue.learn.wording import rewriting
from stilltrue.learn.wording.cue import TOOLS


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I | re.X)


_FILLER = _pattern(rewriting.FILLER)
_CUTS = tuple(map(_pattern, (rewriting.ERRAND_BEFORE, rewriting.ERRAND_AFTER)))
_TRAILER = _pattern(rewriting.TRAILER)
_DANGLING = _pattern(rewriting.DANGLING)
_ORDINARY_WORD = re.compile(rf"(?!{TOOLS}\b)[a-zß-ÿа-яё]+(?:['’][a-z]+)?,?(?: |$)")
_LAST_WORD = re.compile(r"[A-Za-z0-9À-ӿ'’-]{1,15}")


def without_errands(sentence: str) -> str:
    for errand in _CUTS:
        sentence = errand.sub("", sentence)
    # "…, ok?" does not make a rule a question.
    tagged = _TRAILER.search(sentence)
    return sentence[: tagged.start()] if tagged and tagged[0].startswith(",") else sentence


def tidy(sentence: str) -> str:
    """The sentence without "no, actually" and the like, with a capital and a full stop."""
    text = sentence.strip()
    if text.startswith("(") and text.endswith(")") and text.count("(") == 1:
        text = text[1:-1]
    while filler := _FILLER.match(text):
        text = text[filler.end() :]
    text = _TRAILER.sub("", text).rstrip(" ,;:").removesuffix(" .")
    word = _ORDINARY_WORD.match(text)
    if word and word[0].islower():
        text = text[0].upper() + text[1:]
    if text.endswith("!"):
        return text.rstrip("!") + "."
    last = text.rpartition(" ")[2]
    # A full stop after a bare path, link or key would read as part of it.
    return text + "." if last.endswith(("`", ")")) or _LAST_WORD.fullmatch(last) else text


def refers_back(sentence: str) -> bool:
    return bool(_DANGLING.search(tidy(sentence)))
