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
_POSTINGS_READ = 300
_CANDIDATES = 24
_VOTERS, _VOTE, _MOST_ALIKE = 6, 0.5, 0.4
_CLEAR_LEAD = 1.15
_WHOLE_PHRASE = 3.0
_CLOSENESS = 18.0
# The least cosine for a note that shares no term. More is asked when no note does: the query may be nonsense.
_NEAR, _NEAR_ALONE = 0.15, 0.3

# The floor for injecting a note.
_FLOOR = 3.0
_SHARE_OF_BEST = 0.4
_COVERS, _COVERS_WITH_TWO = 0.5, 0.4
# Some note of a large store has any one word by chance, so there that word must be nearly all of the prompt.
_LARGE_STORE, _COVERS_IN_LARGE = 500, 0.75
_STRAY = 0.25
_CLOSE = 0.45
# A note with a full set of cues has said when it matters, so more is asked of its match.
_FULL_SET = 4
_MOST_CUED, _CUED_SHARE_OF_BEST = 3, 0.7
# Among many such notes, some cue shares a word with any request.
_MANY, _CUED_FLOOR = 30, 8.0
_OWN_SUBJECT = 0.2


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
        self.has_full_cues, self.matches_whole_cue = len(listed) >= _FULL_SET, bool(whole)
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
    depth = total if tags else max(_POSTINGS_READ, total // 30, 4 * min(limit, total))
    evidence = _evidence(db, query, sizes, depth)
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


def objection(query: Query, hit: Hit, best: Hit, chosen: Sequence[Hit], store_size: int) -> str:
    """Why the note is not to be injected after those `chosen`; empty if it is."""
    matched = covered(query, hit)
    share = sum(query.coverage[term] for term in matched) / (sum(query.coverage.values()) or 1)
    # A prompt may ask for two things, and the best note for the second need not rival that for the first.
    leads = hit.matches_whole_cue and (
        hit is best
        or (share >= _OWN_SUBJECT and all(set(covered(query, other)).isdisjoint(matched) for other in chosen))
    )
    if not leads and hit.score < (_CUED_SHARE_OF_BEST if hit.has_full_cues else _SHARE_OF_BEST) * best.score:
        return "far behind the best note"
    if hit.has_full_cues and len(chosen) >= _MOST_CUED:
        return f"{_MOST_CUED} better notes were chosen"
    if query.kind == "off-topic":
        return "" if len(matched) > 1 and share > _COVERS else "the prompt is an aside"
    is_weak = hit.evidence < _CUED_FLOOR and share < _COVERS and hit.closeness < _CLOSE
    if hit.has_full_cues and is_weak and not leads and store_size >= _MANY:
        return "too weak a match for a note with cues"
    alone = _COVERS if store_size < _LARGE_STORE or query.kind == "work" else _COVERS_IN_LARGE
    if share >= (_COVERS_WITH_TWO if len(matched) > 1 else alone) or hit.closeness >= _CLOSE:
        return ""
    if query.kind != "work":
        return "covers too little of a prompt that asks for no work on software"
    shared = hit.terms.intersection(query.weights)
    if not shared:
        return "shares only common words"
    if hit is not best and len(shared) == 1 and share < _STRAY and shared <= query.unlisted:
        return "shares only one stray word"
    return "" if hit.evidence >= _FLOOR else "too weak a match"


def covered(query: Query, hit: Hit) -> list[str]:
    """The prompt's terms that the note has, as the same word or as the same concept."""
    return [
        term
        for term in query.coverage
        if term in hit.terms or not hit.terms.isdisjoint(query.meanings.get(term, ()))
    ]
