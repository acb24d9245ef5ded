"""The floor for relevance: whether a ranked note is worth the agent's attention at all. Light."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.query import Query
    from stilltrue.recall.ranking import Hit

_FLOOR = 3.0
_SHARE_OF_BEST = 0.4
_COVERS, _COVERS_WITH_TWO = 0.5, 0.4
# Some note of a large store has any one word by chance, so there that word must be nearly all of the prompt.
_LARGE_STORE, _COVERS_IN_LARGE = 500, 0.75
_STRAY = 0.25
_CLOSE = 0.45


def objection(query: Query, hit: Hit, best: Hit, store_size: int) -> str:
    """Why the note is not to be injected; empty if it is."""
    if hit.score < _SHARE_OF_BEST * best.score:
        return "far behind the best note"
    matched = covered(query, hit)
    share = sum(query.heft[term] for term in matched) / (sum(query.heft.values()) or 1)
    if query.sort == "aside":
        return "" if len(matched) > 1 and share > _COVERS else "the prompt is an aside"
    alone = _COVERS if store_size < _LARGE_STORE or query.sort == "work" else _COVERS_IN_LARGE
    if share >= (_COVERS_WITH_TWO if len(matched) > 1 else alone) or hit.closeness >= _CLOSE:
        return ""
    if query.sort != "work":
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
        for term in query.heft
        if term in hit.terms or not hit.terms.isdisjoint(query.meanings.get(term, ()))
    ]
