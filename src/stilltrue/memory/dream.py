"""Dreaming, reading what dreams did, and undoing one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stilltrue.memory.context import UseCases, use_case

if TYPE_CHECKING:
    from stilltrue.dream.journal import Dream


class DreamCases(UseCases):
    @use_case
    def dream(self, *, dry_run: bool = False, skipped: Callable[[str], None] = lambda why: None) -> Dream:
        """Merge duplicates, retire what has passed and tidy the files, in one commit; then propose missed lessons.

        `dry_run` changes nothing and asks no model. `skipped` is told of a part that failed without ending the dream.
        """
        from stilltrue.memory import dreaming

        return dreaming.dream(self._context, dry_run, skipped)

    @use_case
    def dream_history(self, limit: int = 30) -> list[Dream]:
        """The dreams that changed something, on any machine, newest first."""
        from stilltrue.dream.journal import DreamReader, Journal

        with self._context.reading() as store:
            return [*map(DreamReader(store).dream, Journal(store.repo).entries[::-1][:limit])]

    @use_case
    def undo_dream(self, id: str | None = None) -> Dream:
        """Take back a dream, by default the latest that stands. Later writes stay, and no dream does it again."""
        from stilltrue.dream.journal import DreamReader, Journal
        from stilltrue.dream.undo import take_back

        self._context.person_only("Undoing a dream")
        with self._context.writing("Undo a dream") as gate:
            journal = Journal(gate.store.repo)
            entry = journal.standing(id)
            take_back(gate, entry)
            journal.record_undoing(gate, entry.id)
            gate.message = f"Undo dream {entry.id}"
        with self._context.reading() as store:
            return DreamReader(store).dream(entry._replace(undone=True))

    @use_case
    def last_used(self) -> dict[str, str]:
        """By id, the day on which a note was last injected or recalled. Other machines' days are coarse."""
        from stilltrue.dream.usage import Usage

        with self._context.reading() as store:
            return Usage(store).everything()
