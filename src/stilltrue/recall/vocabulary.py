"""Compiles the word lists under data/ for the index, so that the prompt path has nothing to parse."""

from __future__ import annotations

import os
from collections.abc import Iterator

from stilltrue.recall.terms import terms, words


def compile_labels() -> dict[str, str]:
    """For each term or pair of terms: its classes, `@concept`s it means and `~concept`s it suggests."""
    labels: dict[str, dict[str, None]] = {}
    for label, phrases in listings():
        for phrase in phrases:
            key = " ".join(terms(words(part)[0])[0] for part in phrase.split("-"))
            labels.setdefault(key, {})[label] = None
    return {key: " ".join(names) for key, names in labels.items()}


def listings() -> Iterator[tuple[str, list[str]]]:
    for name, listed in _lines("words.txt"):
        yield name, listed.split()
    for name, listed in _lines("concepts.txt"):
        meaning, _, suggesting = listed.partition("|")
        yield "@" + name, meaning.split()
        yield "~" + name, suggesting.split()


def _lines(name: str) -> Iterator[tuple[str, str]]:
    with open(os.path.join(os.path.dirname(__file__), "data", name), encoding="utf-8") as stream:
        for line in stream:
            label, colon, listed = line.partition(":")
            if colon and not line.startswith("#"):
                yield label, listed
