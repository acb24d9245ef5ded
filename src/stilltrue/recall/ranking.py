"""Orders notes for a query: BM25 over words and concepts, then a vote among the leaders."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from stilltrue.store import search
from stilltrue.store.index_read import Catalog
from stilltrue.text.terms import (
    SHORTEST_ROOT,
    differ_in_ending,
    may_inflect,
    path_terms,
    paths_in,
    terms,
    words,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.places import Match
    from stilltrue.text.command_line import CommandLine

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
_MOST_PASTED_TERMS = 1500
_PATH, _PATH_SHARE, _MOST_PATHS = 1.5, 0.008, 20
_OTHER_FORM, _MOST_FORMS = 0.8, 200
_FIRST_CJK, _SEAM = "\u3000", 0.03

# A term's rarity is measured as if the store also held this many typical notes, and never counts for more
# than _RAREST. So a score means the same in a store of five notes as in one of 100,000.
_BACKGROUND_NOTES = 50
_RAREST = 5.0
_MOST_TERMS = 32
# For each term. Without a limit only strong matches are wanted, and those rest on terms that few notes have.
_POSTINGS_READ, _POSTINGS_FOR_STRONG = 300, 100
_CANDIDATES = 24
_VOTERS, _VOTE, _MOST_ALIKE = 6, 0.5, 0.4
_CLEAR_LEAD = 1.15
_WHOLE_PHRASE = 3.0
_CLOSENESS = 18.0
# The least cosine for a note that shares no term. More is asked when no note does: the query may be nonsense.
_NEAR, _NEAR_ALONE = 0.15, 0.3

# Evidence is a sum of log rarities, so chance alone gives some note of N about ln N. A strong match has more than
# that: a little more if it holds this share of the prompt, and otherwise far more.
_COVERS, _MARGIN, _WIDE_MARGIN = 0.33, 1.0, 10.0
# These need no evidence: a subject that every note shares is no rarity, and the model needs no shared word.
_NEARLY_ALL, _CLOSE = 0.75, 0.45
_SHARE_OF_BEST = 0.5
_MOST_STRONG = 5
# How far from each end of a prompt its paths count as typed, and not as pasted.
_PATHS_EDGE = 1000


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
        rest = self._terms(pasted)[:_MOST_PASTED_TERMS]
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
        for other in search.foreign_terms(db, term[:SHORTEST_ROOT], _MOST_FORMS):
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


class Hit:
    """`evidence` is the note's own match with the query; `score` adds the vote and, if known, `closeness`.

    `matches_whole_cue` says that the query holds the whole of one of its cues.
    """

    def __init__(
        self, num: int, note_id: str, telling: str, cues: str, query: Query, evidence: float
    ) -> None:
        self.num = num
        self.id = note_id
        self.terms = set(telling.split())
        listed = [set(cue.split()) for cue in cues.split(",") if cue]
        whole = {frozenset(cue) for cue in listed if cue <= query.coverage.keys()}
        self.matches_whole_cue = bool(whole)
        self.evidence = self.score = evidence + _WHOLE_PHRASE * sum(len(cue) > 1 for cue in whole)
        self.closeness = 0.0


def rank(
    db: Connection,
    query: Query,
    sizes: Mapping[str, int],
    *,
    limit: int = 0,
    tags: Sequence[str] = (),
    closeness: Mapping[int, float] | None = None,
) -> list[Hit]:
    """At least the best `limit` notes that match at all, best first. Ties go by id.

    `sizes` holds the scopes to search. A note must have each of `tags`.
    `closeness` is the model's cosine, by number.
    """
    if not sizes or not query.weights:
        return []
    total = sum(sizes.values())
    depth = (
        max(_POSTINGS_READ, total // 30, 4 * min(limit, total))
        if limit
        else max(_POSTINGS_FOR_STRONG, total // 100)
    )
    evidence = _evidence(db, query, sizes, total if tags else depth)
    least = _NEAR if evidence else _NEAR_ALONE
    near = {num: value for num, value in (closeness or {}).items() if value >= least}
    for tag in tags:
        listed = search.tokens(db, [search.tag_term(tag)], sizes)
        tagged = {num for _, notes, match in listed for num in search.strongest(db, match, notes)}
        evidence, near = ({num: found[num] for num in found if num in tagged} for found in (evidence, near))
    count = max(_CANDIDATES, limit)
    nums = list({*_best(evidence, count), *_best(near, count)})
    hits = [
        Hit(num, note_id, telling, cues, query, evidence.get(num, 0.0))
        for start in range(0, len(nums), 10_000)
        for num, note_id, telling, cues in search.specific_terms(db, nums[start : start + 10_000])
    ]
    hits.sort(key=_order)
    _vote(hits)
    if closeness:
        for hit in hits:
            hit.closeness = closeness.get(hit.num, 0.0)
            hit.score += _CLOSENESS * hit.closeness
    hits.sort(key=_order)
    return hits


def _evidence(db: Connection, query: Query, sizes: Mapping[str, int], depth: int) -> dict[int, float]:
    total = sum(sizes.values()) + _BACKGROUND_NOTES
    weighted = []
    for term, notes, match in search.tokens(db, query.weights, sizes):
        rarity = min(-math.log((notes + _BACKGROUND_NOTES * query.shares[term]) / total), _RAREST)
        weighted.append((query.weights[term] * rarity / search.UNIT, term, match))
    scores: dict[int, float] = {}
    so_far, mask, bits = scores.get, search.NUM_MASK, search.NUM_BITS
    for weight, _, match in sorted(weighted, reverse=True)[:_MOST_TERMS]:
        for posting in search.strongest(db, match, depth):
            num = posting & mask
            scores[num] = so_far(num, 0.0) + weight * (posting >> bits)
    return scores


def _best(scores: dict[int, float], count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__)[-count:]


def _vote(hits: list[Hit]) -> None:
    """Notes that resemble the leaders are on the prompt's subject; one that shares a stray word is not."""
    for voter in hits[:_VOTERS]:
        for hit in hits:
            shared = len(voter.terms & hit.terms)
            if shared and hit is not voter:
                likeness = shared / math.sqrt(len(voter.terms) * len(hit.terms))
                hit.score += _VOTE * min(likeness, _MOST_ALIKE) * voter.evidence
    # A crowd of like notes must not bury the one clear match.
    if len(hits) > 1 and hits[0].evidence > _CLEAR_LEAD * hits[1].evidence:
        hits[0].score = max(hits[0].score, max(hit.score for hit in hits[1:]) + 0.01)


def _order(hit: Hit) -> tuple[float, str]:
    return -round(hit.score, 6), hit.id


def _objection(query: Query, hit: Hit, best: Hit, store_size: int) -> str:
    """Why the note is no strong match; empty if it is one. A cue says outright when its note matters."""
    if hit.matches_whole_cue:
        return ""
    if hit.score < _SHARE_OF_BEST * best.score:
        return "far behind the best note"
    # The part of the prompt that the note has, as the same words or as the same concepts.
    covered = sum(
        weight
        for term, weight in query.coverage.items()
        if term in hit.terms or not hit.terms.isdisjoint(query.meanings.get(term, ()))
    ) / (sum(query.coverage.values()) or 1)
    chance = math.log(store_size) + (_MARGIN if covered >= _COVERS else _WIDE_MARGIN)
    is_strong = hit.evidence >= chance or covered >= _NEARLY_ALL or hit.closeness >= _CLOSE
    return "" if is_strong else "too weak a match"


class Priming:
    """`matches` are the notes on its paths, and `strong` the best of the `hits`. The others have `objections`."""

    def __init__(
        self, catalog: Catalog, prompt: str, paths: Sequence[str] = (), command: CommandLine | None = None
    ) -> None:
        settings, root = catalog.settings, catalog.settings.root
        folder = settings.folder or root
        asked = (
            prompt if len(prompt) <= 2 * _PATHS_EDGE else f"{prompt[:_PATHS_EDGE]} {prompt[-_PATHS_EDGE:]}"
        )
        typed = [word for word in asked.split() if "/" in word or "\\" in word or "." in word[:-1]]
        self.matches: list[Match] = []
        if typed or paths or command:
            from stilltrue.recall import places  # Most prompts name no file.

            paths = [*paths, *places.operand_files(command.operands, folder)] if command else paths
            named = [*places.from_root(paths, folder, root), *places.typed_paths(typed, folder, root)]
            self.matches = places.find(catalog, named, command.keys() if command else ())
        self.query = Query(catalog.db, prompt, [path.removeprefix(root) for path in paths] if prompt else ())
        closeness = None
        if settings["semantic_prompt"] and self.query.weights:
            from stilltrue.recall import semantic

            closeness = semantic.closeness(catalog, prompt, settings.scopes)
        sizes = search.sizes(catalog.db, settings.scopes)
        self.hits = rank(catalog.db, self.query, sizes, closeness=closeness)
        # Notes that the agent has count among the best, or a repeated prompt would bring the next five.
        self.strong: list[str] = []
        self.objections: dict[str, str] = {}
        for hit in self.hits:
            if len(self.strong) == _MOST_STRONG:
                self.objections[hit.id] = f"{_MOST_STRONG} better notes were chosen"
            elif objection := _objection(self.query, hit, self.hits[0], sum(sizes.values())):
                self.objections[hit.id] = objection
            else:
                self.strong.append(hit.id)
