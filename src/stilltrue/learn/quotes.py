"""Finding the person's words again by their hashes, so that neither a quote nor private text has to be stored."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from hashlib import blake2s
from operator import ne

from stilltrue.learn.transcript import Turn
from stilltrue.store.search.write import listings
from stilltrue.text.fold import fold
from stilltrue.text.terms import stem, words

# An agent may leave words out, or join sentences that were typed apart.
_GAP = re.compile(r"\.\.\.|[…\n。]|[.!?]\s")
_OTHERS_WORDS = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.S | re.M)
_FEWEST_WORDS, _FEWEST_UNRELATED = 2, 4
_PRIVATE_RUN = 3
_SHORTEST_NAME = 4  # bytes, so two Chinese characters and not one


def fingerprints(quote: str, text: str) -> list[str]:
    """One for each part of a quote. None for a quote such as "yes, do that", which any note could rest on."""
    parts = [part for part in _GAP.split(quote) if letters(part)]
    own = subjects(quote)
    needed = _FEWEST_WORDS if own & subjects(text) else _FEWEST_UNRELATED
    # "no pip. uv add" is enough, and four single words from here and there are not.
    size = sum(count for part in parts if (count := len(words(part))) >= _FEWEST_WORDS)
    if not own or size < needed:
        return []
    return [_fingerprint(part) for part in parts]


def turns_with(quote: Sequence[str], turns: Sequence[Turn]) -> list[Turn]:
    """The latest turn that holds each part of a quote. None unless every part was typed."""
    own = [(turn, _OTHERS_WORDS.sub("", turn.text)) for turn in reversed(turns)]
    typed = [(turn, letters(text).encode()) for turn, text in own]
    found = []
    for part in quote:
        length, hashed, outline, spelt = part.split(":")
        spelling = bytes.fromhex(spelt)
        holder = next((turn for turn, data in typed if _holds(data, int(length), hashed)), None)
        holder = holder or next(
            (turn for turn, text in own if _holds_misspelt(text, outline, spelling)), None
        )
        if not holder:
            return []
        found.append(holder)
    return list(dict.fromkeys(found))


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


def _fingerprint(part: str) -> str:
    data, said = letters(part).encode(), _spaced_words(part)
    return f"{len(data)}:{_hash(data)}:{_outline(said)}:{_spelling(said).hex()}"


def _holds_misspelt(text: str, outline: str, spelling: bytes) -> bool:
    """An agent corrects typos as it quotes, so about one word in four may differ after its first letter."""
    said, count = _spaced_words(text), len(spelling)
    runs = (said[start : start + count] for start in range(len(said) - count + 1))
    return any(
        sum(map(ne, _spelling(run), spelling)) <= (count + 1) // 4 for run in runs if _outline(run) == outline
    )


def _spaced_words(text: str) -> list[str]:
    return [word for word in map(letters, text.split()) if word]


def _outline(said: Sequence[str]) -> str:
    """A hash of the initials. Numbers and the shortest words count whole: "do" is no typo for "don't"."""
    return _hash(" ".join(word[0] if word.isalpha() and len(word) > 2 else word for word in said).encode())


def _spelling(said: Sequence[str]) -> bytes:
    """One byte for each word, which is too little to tell the word from."""
    return b"".join(blake2s(word.encode(), digest_size=1).digest() for word in said)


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
