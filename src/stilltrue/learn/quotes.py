"""Finding the person's words again by their hashes, so that neither a quote nor private text has to be stored."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from hashlib import blake2s
from typing import TYPE_CHECKING

from stilltrue.note import digest, text_hash
from stilltrue.store.search.write import listings
from stilltrue.text.fold import fold
from stilltrue.text.terms import stem, words

if TYPE_CHECKING:  # Every write loads this module, and that one is slow to load.
    from stilltrue.learn.transcript import Turn

# The kind of private state that says what the prompt hook has stored, so that no transcript stores it again.
SAVED = "remembered"
# An agent may leave words out, or join sentences that were typed apart.
_GAP = r"\.\.\.|[…\n。]|[.!?]\s"
_OTHERS_WORDS = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.S | re.M)
_FEWEST_WORDS, _FEWEST_UNRELATED = 2, 4
_PRIVATE_RUN = 3
_SHORTEST_NAME = 4  # bytes, so two Chinese characters and not one


def fingerprints(quote: str, text: str) -> list[str]:
    """One for each part of a quote. None for a quote such as "yes, do that", which any note could rest on."""
    parts = [part for part in re.split(_GAP, quote) if letters(part)]
    own = subjects(quote)
    needed = _FEWEST_WORDS if own & subjects(text) else _FEWEST_UNRELATED
    # "no pip. uv add" is enough, and four single words from here and there are not.
    size = sum(count for part in parts if (count := len(words(part))) >= _FEWEST_WORDS)
    if not own or size < needed:
        return []
    return [f"{len(data)}:{_hash(data)}" for data in (letters(part).encode() for part in parts)]


def turns_with(quote: Sequence[str], turns: Sequence[Turn]) -> list[Turn]:
    """The latest turn that holds each part of a quote. None unless every part was typed."""
    typed = [(turn, letters(_OTHERS_WORDS.sub("", turn.text)).encode()) for turn in reversed(turns)]
    found = []
    for part in quote:
        length, hashed = part.split(":")
        holder = next((turn for turn, data in typed if _holds(data, int(length), hashed)), None)
        if not holder:
            return []
        found.append(holder)
    return list(dict.fromkeys(found))


def saved_key(source: str, text: str) -> str:
    """The key under `SAVED` of a statement in a session."""
    return digest(source.partition("#")[0], text_hash(text))


def private_marks(message: str, on_record: str) -> list[str]:
    """The hashes of what only the private part of a message says."""
    return sorted(_marks(message).keys() - _marks(on_record).keys())


def marked_words(text: str, marks: Collection[str]) -> list[str]:
    return [phrase for mark, phrase in _marks(text).items() if mark in marks]


def subjects(text: str) -> set[str]:
    """The stems of the words that could tell one note from another."""
    return {stem(fold(word)) for word in words(text)} - _listed("stop", "generic")


def letters(text: str) -> str:
    """Without case, accents, spacing and punctuation."""
    return "".join(filter(str.isalnum, fold(text)))


def _holds(data: bytes, length: int, hashed: str) -> bool:
    return any(_hash(data[start : start + length]) == hashed for start in range(len(data) - length + 1))


def _marks(text: str) -> dict[str, str]:
    """By their hashes, the uncommon words, and the runs of common ones."""
    kept = [word for word in words(fold(text)) if stem(word) not in _listed("stop")]
    names = [word for word in kept if len(word.encode()) >= _SHORTEST_NAME and stem(word) not in _listed()]
    runs = [" ".join(kept[start : start + _PRIVATE_RUN]) for start in range(len(kept) - _PRIVATE_RUN + 1)]
    return {_hash(phrase.encode())[:8]: phrase for phrase in (*names, *runs)}


def _hash(data: bytes) -> str:
    return blake2s(data, digest_size=10).hexdigest()


@cache
def _listed(*labels: str) -> frozenset[str]:
    """The stems that the vocabulary lists under these labels, or under any."""
    return frozenset(
        stem(fold(word)) for label, listed in listings() if label in labels or not labels for word in listed
    )
