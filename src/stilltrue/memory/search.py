"""Finding the notes that bear on a question."""

from collections.abc import Sequence

from stilltrue.base import days
from stilltrue.base.session import Session
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.recall import injected, ranking
from stilltrue.recall.ranking import Query
from stilltrue.store import search


class SearchCases(UseCases):
    def recall(
        self, query: str, *, limit: int = 10, tags: Sequence[str] = (), all_workspaces: bool = False
    ) -> list[Note]:
        """The active notes that match, best first, with their checks run. Each must have all of `tags`."""
        if limit < 1:
            raise StilltrueError("usage", f"The limit must be at least 1, not {limit}.")
        with self._context.reading() as store:
            index = store.index
            sizes = search.sizes(index.db, None if all_workspaces else self._context.settings.scopes)
            closeness = None
            if self._context.settings["semantic"]:
                from stilltrue.recall import semantic

                semantic.catch_up(index)
                closeness = semantic.closeness(index, query, sizes)
            wanted = [tags] if isinstance(tags, str) else tags
            terms = Query(index.db, query, loose=True)
            hits = ranking.rank(index.db, terms, sizes, limit=limit, tags=wanted, closeness=closeness)
            ids = [hit.id for hit in hits[:limit]]
            notes, uncovered = index.notes_by_id(ids), {row.id: row.unchecked for row in index.rows(ids)}
        notes = self._context.checked(notes, uncovered)
        if used := [note.id for note in notes if note.verdict != "stale"]:
            # A recall belongs to no session, so each day's count as one.
            session = Session(self._context.settings.private, "recall", days.today())
            session.record(injected.RECALLED, notes=used)
        return notes


def embed_backlog(context: Context) -> None:
    """The worker's job: what a large import or a rebuilt index left without vectors."""
    from stilltrue.recall import semantic

    with context.reading() as store:
        semantic.embed_backlog(store.index)
