"""The notes that are on the same subjects as some texts, for a model to compare them with."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from stilltrue.note import Note
from stilltrue.recall import ranking
from stilltrue.recall.ranking import Query
from stilltrue.store import search
from stilltrue.store.index_write import Index


def notes_near(index: Index, texts: Sequence[str], scopes: Sequence[str], limit: int) -> list[Note]:
    """Each text's best match, then each one's second best, and so on. All the notes, if they are no more."""
    sizes = search.sizes(index.db, scopes)
    if sum(sizes.values()) <= limit:
        return index.notes(scopes)
    ranked = [ranking.rank(index.db, Query(index.db, text), sizes, limit=1) for text in texts]
    rounds = (sorted(filter(None, hits), key=lambda hit: -hit.score) for hits in zip_longest(*ranked))
    ids = dict.fromkeys(hit.id for hit in chain.from_iterable(rounds))
    return index.notes_by_id(list(islice(ids, limit)))
