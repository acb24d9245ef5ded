"""What the hooks would give for a prompt, a file or a command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from stilltrue.base.session import Session
from stilltrue.checks.result import Verdict
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.routing import CHARACTERS_PER_TOKEN
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.recall.delivery import Delivery
from stilltrue.recall.frame import MOST_BYTES, Frame, Pick
from stilltrue.recall.injected import Injected
from stilltrue.recall.ranking import Priming
from stilltrue.store.index_write import Index
from stilltrue.text.command_line import CommandLine

# In a small store every note is accounted for. In a large one, those that match nothing are too many to list.
_MOST_UNMATCHED = 20


class Primed(NamedTuple):
    """The text that a prompt would be given, the notes in it, and, if asked for, how they were chosen."""

    context: str
    notes: list[Note]
    explanation: list[dict[str, Any]] | None = None

    def to_json(self) -> dict[str, Any]:
        result = {"context": self.context, "notes": [note.to_json() for note in self.notes]}
        return result if self.explanation is None else {**result, "explain": self.explanation}


class _FreshDelivery(Delivery):
    """Runs the checks where a hook would read their saved verdicts, and keeps the checked `notes` by id."""

    def __init__(self, context: Context, index: Index) -> None:
        private, root = index.settings.private, index.settings.root
        super().__init__(index, VerdictTable(private, root), Injected(Session(private, "", "")), Frame())
        self._context = context
        self._index = index
        self.notes: dict[str, Note] = {}

    def check(self, picks: Sequence[Pick]) -> None:
        if ids := [pick.row.id for pick in picks if pick.row.id not in self.notes]:
            self.notes |= {note.id: note for note in self._context.checked(self._index.notes_by_id(ids))}
        for pick in picks:
            pick.checked = Verdict(outcomes=self.notes[pick.row.id].checks)


class PrimeCases(UseCases):
    def prime(
        self,
        prompt: str | None = None,
        *,
        max_tokens: int | None = None,
        explain: bool = False,
        paths: Sequence[str] = (),
        command: str = "",
    ) -> Primed:
        """What an agent that has no note yet would get for a prompt, on touching `paths` or running `command`.

        With none of them, the pinned notes. The command is only read, never run.
        """
        budget = self._context.settings["max_tokens"] if max_tokens is None else max_tokens
        if budget < 1:
            raise StilltrueError("usage", f"The token budget must be at least 1, not {budget}.")
        if not self._context.settings.enabled:
            return Primed("", [], [] if explain else None)
        with self._context.reading() as store:
            index, budget = store.index, budget * CHARACTERS_PER_TOKEN
            delivery = _FreshDelivery(self._context, index)
            touched = [paths] if isinstance(paths, str) else paths
            plan = Priming(index, prompt or "", touched, CommandLine(command))
            delivery.add_matches(plan.matches, budget, MOST_BYTES if max_tokens is None else budget)
            pinned = [row.id for row in index.pinned()]
            delivery.add_ranked(plan.strong if prompt is not None or paths or command else pinned, budget)
            notes = [delivery.notes[key] for key in delivery.given]
            return Primed(delivery.frame.text, notes, _explained(plan, delivery) if explain else None)


def _explained(priming: Priming, delivery: Delivery) -> list[dict[str, Any]]:
    """Why each note that was considered was or was not chosen, best first."""
    query, given, catalog = priming.query, delivery.given, delivery.catalog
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
