"""Why each note was or was not chosen for a prompt."""

from __future__ import annotations

from typing import Any

from stilltrue.recall.delivery import Delivery
from stilltrue.recall.priming import Priming
from stilltrue.store.index_read import Catalog

# In a small store every note is accounted for. In a large one, those that match nothing are too many to list.
_MOST_UNMATCHED = 20


def explain(priming: Priming, delivery: Delivery, catalog: Catalog) -> list[dict[str, Any]]:
    """One entry for each note that was considered, best first."""
    query, given = priming.query, delivery.given
    hits = {hit.id: hit for hit in priming.hits}
    placed = [match.id for match in priming.matches[:_MOST_UNMATCHED]]
    reasons = priming.objections | dict.fromkeys(placed, "more specific notes come first") | delivery.left_out
    ids = [*placed, *hits, *given, *reasons]
    if catalog.count_in_scope() - len(hits) <= _MOST_UNMATCHED:
        ids += sorted(row.id for row in catalog.in_scope())
    entries = []
    for note_id in dict.fromkeys(ids):
        hit = hits.get(note_id)
        matched = [query.spelling.get(term, term) for term in query.weights if hit and term in hit.terms]
        for row in catalog.rows([note_id]):
            if note_id not in given:
                reason = reasons.get(note_id, "matches too little of the prompt to be ranked")
            elif given[note_id].subject:
                reason = f"about {given[note_id].subject.removeprefix('*/')}"
            elif note_id in priming.strong:
                reason = "a strong match"
            else:
                reason = "disputes a chosen note" if row.conflicts_with and (hits or placed) else "pinned"
            entries.append(
                {
                    "id": note_id,
                    "text": row.text,
                    "chosen": note_id in given,
                    "reason": reason,
                    "score": round(hit.score, 2) if hit else 0.0,
                    "matched": matched,
                }
            )
    return entries
