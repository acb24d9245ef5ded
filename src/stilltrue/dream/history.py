"""A dream as a person reads it. Texts are looked up now, so a note that was quarantined or purged since shows none."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from stilltrue.dream.diary import Night, Step
from stilltrue.dream.report import Dream, DreamChange
from stilltrue.gate.screen import mask
from stilltrue.store.store import Store


class History:
    def __init__(self, store: Store) -> None:
        self._store = store

    def dream(self, night: Night) -> Dream:
        return Dream(night.id, moment(night.at), self.changes(night.steps), night.undone)

    def changes(self, steps: Sequence[Step]) -> list[DreamChange]:
        # The diary comes by sync too, so a reason may not be one that a dream wrote.
        return [
            DreamChange(step.id, step.action, self._text(step), mask(step.reason), step.into or None)
            for step in steps
            if step.action != "keep"
        ]

    def _text(self, step: Step) -> str | None:
        if not step.id:
            return step.file
        note = self._store.get(step.id)
        if note:
            return note.text or None if note.status != "quarantined" else None
        # An exact copy leaves no tombstone to find it by.
        twins = self._store.index.notes("id = ? AND hash = ?", (step.into, step.hash))
        return twins[0].text if twins else self._retracted_elsewhere.get(step.id)

    @cached_property
    def _retracted_elsewhere(self) -> dict[str, str]:
        return {note.id: note.text for note in self._store.notes("retracted") if note.text}


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
