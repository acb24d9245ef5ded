"""What the hooks would give for a prompt, a file or a command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from stilltrue.checks.recheck import outcome_of
from stilltrue.checks.verdict import Verdict
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.routing import CHARACTERS_PER_TOKEN
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import UseCases, use_case
from stilltrue.note import Note
from stilltrue.recall import explanation
from stilltrue.recall.picks import Picker
from stilltrue.recall.priming import Priming
from stilltrue.text.command_line import CommandLine


class Primed(NamedTuple):
    """The text that a prompt would be given, the notes in it, and, if asked for, how they were chosen."""

    context: str
    notes: list[Note]
    explanation: list[dict[str, Any]] | None = None

    def to_json(self) -> dict[str, Any]:
        result = {"context": self.context, "notes": [note.to_json() for note in self.notes]}
        return result if self.explanation is None else {**result, "explain": self.explanation}


class PrimeCases(UseCases):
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
        budget = self._context.settings["max_tokens"] if max_tokens is None else max_tokens
        if budget < 1:
            raise StilltrueError("usage", f"The token budget must be at least 1, not {budget}.")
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
            return Primed(plan.context, notes, explanation.explain(plan, index) if explain else None)
