"""Finding the notes that bear on a question or a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from stilltrue.config.routing import CHARACTERS_PER_TOKEN
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.store import search


class Primed(NamedTuple):
    """The text that a prompt would be given, the notes in it, and, if asked for, how they were chosen."""

    context: str
    notes: list[Note]
    explanation: list[dict[str, Any]] | None = None

    def to_json(self) -> dict[str, Any]:
        result = {"context": self.context, "notes": [note.to_json() for note in self.notes]}
        return result if self.explanation is None else {**result, "explain": self.explanation}


class SearchCases(UseCases):
    @use_case
    def recall(
        self, query: str, *, limit: int = 10, tags: Sequence[str] = (), all_workspaces: bool = False
    ) -> list[Note]:
        """The active notes that match, best first, with their checks run. Each must have all of `tags`."""
        from stilltrue.recall import injected, ranking
        from stilltrue.recall.query import Query

        _require_positive("The limit", limit)
        with self._context.reading() as store:
            index = store.index
            sizes = search.sizes(index.db, None if all_workspaces else self._context.settings.scopes)
            closeness = None
            if self._context.settings["semantic"]:
                from stilltrue.recall import semantic

                semantic.catch_up(index)
                closeness = semantic.closeness(index, query, sizes)
            wanted = [tags] if isinstance(tags, str) else tags
            hits = ranking.rank(
                index.db,
                Query(index.db, query, loose=True),
                sizes,
                limit=limit,
                tags=wanted,
                closeness=closeness,
            )
            notes = [note for hit in hits[:limit] if (note := index.note(hit.id))]
        notes = self._context.checked(notes)
        injected.record_recall(
            self._context.settings.private, [note.id for note in notes if note.verdict != "stale"]
        )
        return notes

    @use_case
    def prime(
        self,
        prompt: str | None = None,
        *,
        max_tokens: int | None = None,
        explain: bool = False,
        paths: Sequence[str] = (),
        command: str = "",
    ) -> Primed:
        """What a new session would be given for a prompt, or on touching `paths` or running `command`.

        With none of them, the pinned notes. The command is only read, never run.
        """
        from stilltrue.checks.recheck import outcome_of
        from stilltrue.checks.verdict import Verdict
        from stilltrue.checks.verdict_table import VerdictTable
        from stilltrue.recall.picks import Picker
        from stilltrue.recall.priming import Priming
        from stilltrue.text.command_line import CommandLine

        budget = self._context.settings["max_tokens"] if max_tokens is None else max_tokens
        _require_positive("The token budget", budget)
        if not self._context.settings.enabled:
            return Primed("", [], [] if explain else None)
        with self._context.reading() as store:
            index = store.index
            picker = Picker(index, None, VerdictTable(index.settings.private, index.settings.root))
            plan = Priming(
                index, prompt or "", [paths] if isinstance(paths, str) else paths, CommandLine(command)
            )
            picks = plan.choose(picker) if prompt is not None or paths or command else picker.pinned()
            checked = self._context.checked(index.notes_by_id([pick.row.id for pick in picks]))
            by_id = {note.id: note for note in checked}
            for pick in picks:
                pick.checked = Verdict(outcomes=[*map(outcome_of, by_id[pick.row.id].checks)])
            plan.fill(picks, budget * CHARACTERS_PER_TOKEN)
            notes = [by_id[pick.row.id] for pick in plan.given]
            if not explain:
                return Primed(plan.context, notes)
            from stilltrue.recall import explanation

            return Primed(plan.context, notes, explanation.explain(plan, index))


def embed_backlog(context: Context) -> None:
    """The worker's job: what a large import or a rebuilt index left without vectors."""
    from stilltrue.recall import semantic

    with context.reading() as store:
        semantic.embed_backlog(store.index)


def _require_positive(name: str, value: int) -> None:
    if value < 1:
        raise StilltrueError("usage", f"{name} must be at least 1, not {value}.")
