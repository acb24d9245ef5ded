"""Orders notes for a query: BM25 over words and concepts, then a vote among the leaders."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from stilltrue.recall.query import Query
from stilltrue.store import search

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


class Hit:
    """`evidence` is the note's own match with the query; `score` adds the vote and, if known, `closeness`.

    `matches_whole_cue` says that the query holds the whole of one of its cues.
    """

    def __init__(self, num: int, note_id: str, terms: str, cues: str, query: Query, evidence: float) -> None:
        self.num = num
        self.id = note_id
        self.terms = set(terms.split())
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
        Hit(num, note_id, terms, cues, query, evidence.get(num, 0.0))
        for start in range(0, len(nums), 10_000)
        for num, note_id, terms, cues in search.specific_terms(db, nums[start : start + 10_000])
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


def objection(query: Query, hit: Hit, best: Hit, store_size: int) -> str:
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
