"""A prompt as weighted terms."""

from __future__ import annotations

from collections.abc import Sequence
from sqlite3 import Connection

from stilltrue.store import search
from stilltrue.text.terms import (
    SHORTEST_ROOT,
    differ_in_ending,
    may_inflect,
    path_terms,
    paths_in,
    terms,
    words,
)

# Class: (weight in the score, the share of notes expected to hold such a term, weight in coverage).
_CLASSES = {
    "generic": (0.55, 0.06, 0.25),
    "technical": (1.0, 0.02, 1.0),
    "pair": (0.8, 0.01, 0.4),
    "other": (1.0, 0.008, 1.0),
}
_CONCEPT_SHARE = 0.05
_MEANT, _SUGGESTED = 1.3, 0.95
# What is asked stands at the start or the end of a long prompt; between them lies pasted text.
_EDGE = 600
_PASTED = 0.45
_MOST_PASTED_WORDS = 500
_MOST_PASTED_CHARACTERS = 120_000
_MOST_TERMS = 1500
_PATH, _PATH_SHARE, _MOST_PATHS = 1.5, 0.008, 20
_OTHER_FORM, _MOST_ALIKE = 0.8, 200
_FIRST_CJK, _SEAM = "\u3000", 0.03


class Query:
    """A prompt or a search.

    By term: `weights` in the score, `shares` of notes expected to have it, `coverage` as its part of the prompt, the
    concepts and other forms that are its `meanings`, and its `spelling` as typed.
    """

    def __init__(self, db: Connection, text: str, paths: Sequence[str] = (), *, loose: bool = False) -> None:
        """A path matches only as a path, unless the query is `loose`: a search may offer what is merely near."""
        self.weights: dict[str, float] = {}
        self.shares: dict[str, float] = {}
        self.coverage: dict[str, float] = {}
        self.meanings: dict[str, list[str]] = {}
        self.spelling: dict[str, str] = {}
        asked, pasted, named = _split(text, loose)
        sequence = self._terms(asked)
        pairs = [f"{sequence[at - 1]} {sequence[at]}" for at in range(1, len(sequence))]
        rest = self._terms(pasted)[:_MOST_TERMS]
        labels = search.labels(db, {*sequence, *pairs, *rest})
        for term in rest:
            self._weigh(term, labels.get(term, ()), _PASTED)
        self.coverage.clear()
        for term in sequence:
            self._weigh(term, labels.get(term, ()), 1.0)
        for pair in pairs:
            if pair in labels:
                self._add_concepts(pair.split(), labels[pair], 1.0)
        if loose or sum(search.english_sign(term, labels.get(term, ())) for term in sequence) <= 0:
            for term in filter(may_inflect, self.coverage):
                self._add_other_forms(db, term)
        for path in [*named, *(path.lower().replace("\\", "/").strip("/") for path in paths)][:_MOST_PATHS]:
            self._add_path(path)
        if not text.isascii():
            self._lighten_seams(text, labels)

    def _terms(self, found: Sequence[str]) -> list[str]:
        sequence = []
        for word in found:
            for term in terms(word):
                self.spelling.setdefault(term, word)
                sequence.append(term)
        return sequence

    def _weigh(self, term: str, labels: Sequence[str], scale: float) -> None:
        if "stop" in labels:
            return
        weight, self.shares[term], self.coverage[term] = _CLASSES[_class_of(term, labels)]
        self.weights[term] = weight * scale
        self._add_concepts((term,), labels, scale)

    def _add_other_forms(self, db: Connection, term: str) -> None:
        for other in search.foreign_terms(db, term[:SHORTEST_ROOT], _MOST_ALIKE):
            if other not in self.coverage and differ_in_ending(term, other):
                form = search.FOREIGN + other
                self.weights[form], self.shares[form] = _OTHER_FORM * self.weights[term], self.shares[term]
                self.spelling[form] = self.spelling[term]
                self.meanings.setdefault(term, []).append(form)

    def _add_path(self, path: str) -> None:
        found = path_terms(path, in_note=False)
        self.coverage[found[0]], self.meanings[found[0]] = 1.0, found
        for term in found:
            self.weights[term], self.shares[term], self.spelling[term] = _PATH, _PATH_SHARE, path

    def _lighten_seams(self, text: str, labels: dict[str, list[str]]) -> None:
        """Cutting a script without spaces gives single characters, and pairs that straddle a stop word.

        Korean hangs its particles on a word's end, so there a word counts once, by its first two syllables.
        """
        from stilltrue.text.fold import korean_stems  # Not on a hook's path for a plain prompt.

        stops = {char for key, listed in labels.items() if "stop" in listed for char in key}
        stems = korean_stems(f"{text[:_EDGE]} {text[-_EDGE:]}")
        for term in self.coverage:
            if korean_stems(term):
                self.coverage[term] *= term in stems
            elif term[0] >= _FIRST_CJK and (len(term) == 1 or not stops.isdisjoint(term)):
                self.coverage[term] = _SEAM

    def _add_concepts(self, sources: Sequence[str], labels: Sequence[str], scale: float) -> None:
        for label in labels:
            if label[0] in "@~":
                concept = "@" + label[1:]
                weight = scale * (_MEANT if label[0] == "@" else _SUGGESTED)
                self.weights[concept] = max(weight, self.weights.get(concept, 0))
                self.shares[concept] = _CONCEPT_SHARE
                for term in sources:
                    self.meanings.setdefault(term, []).append(concept)


def _split(text: str, loose: bool) -> tuple[list[str], list[str], list[str]]:
    """The words of the request, the distinct words of what was pasted into it, and the paths in either."""
    asked, middle = text, ""
    if len(text) > 2 * _EDGE:
        asked = f"{text[:_EDGE].rpartition(' ')[0] or text[:_EDGE]} {text[-_EDGE:].split(' ', 1)[-1]}"
        middle = " ".join(dict.fromkeys(text[_EDGE // 2 : _MOST_PASTED_CHARACTERS].split()))
    parts = asked, middle[: _MOST_PASTED_WORDS * 16]
    (named, asked), (more, middle) = map(paths_in, parts)
    if loose:
        asked, middle = parts
    return (
        words(asked),
        list(dict.fromkeys(words(middle)))[:_MOST_PASTED_WORDS],
        [*dict.fromkeys(named + more)],
    )


def _class_of(term: str, labels: Sequence[str]) -> str:
    if "generic" in labels or (len(term) < 3 and term.isdigit()):
        return "generic"
    if labels:
        return "technical"
    if term.isascii():
        return "other"
    from stilltrue.text.fold import kind_of  # Not on a hook's path for a plain prompt.

    return kind_of(term) or "other"
