"""Why each note was or was not chosen for a prompt."""

from __future__ import annotations

from typing import Any

from stilltrue.recall import frame
from stilltrue.recall.priming import Priming
from stilltrue.store.index_read import Catalog

# In a small store every note is accounted for. In a large one, those that match nothing are too many to list.
_MOST_UNMATCHED = 20


def explain(priming: Priming, catalog: Catalog) -> list[dict[str, Any]]:
    """One entry for each note that was considered, best first."""
    query = priming.query
    given = {pick.row.id for pick in priming.given}
    hits = {hit.id: hit for hit in priming.hits}
    ids = [
        *priming.placed,
        *hits,
        *(pick.row.id for pick in (*priming.given, *priming.named)),
        *priming.passed_over,
    ]
    if priming.size - len(hits) <= _MOST_UNMATCHED:
        ids += sorted(row.id for row in catalog.in_scope())
    entries = []
    for note_id in dict.fromkeys(ids):
        hit = hits.get(note_id)
        matched = [query.spelling.get(term, term) for term in query.weights if hit and term in hit.terms]
        for row in catalog.rows([note_id]):
            if note_id not in given:
                reason = priming.passed_over.get(note_id, "matches too little of the prompt to be ranked")
            elif note_id in priming.placed:
                reason = frame.about(priming.placed[note_id])
            elif hit and note_id not in priming.passed_over:
                reason = "above the floor"
            else:
                reason = "disputes a chosen note" if row.conflicts_with and hits else "pinned"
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
