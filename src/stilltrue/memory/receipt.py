"""What some writes did to each note, and to lines of agent files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.transfer.mends import Mend


class Receipt:
    """`changes` has, by id, each note before and after. None stands for one that was not in the store."""

    def __init__(self) -> None:
        self.changes: dict[str, tuple[Note | None, Note | None]] = {}
        self.lines: list[Mend] = []

    def record(self, before: Mapping[str, Note | None], after: Mapping[str, Note | None]) -> None:
        for note_id, note in before.items():
            first = self.changes.pop(note_id, (note, None))[0]
            if first != after[note_id]:
                self.changes[note_id] = (first, after[note_id])

    @property
    def can_undo(self) -> bool:
        """Not if a flagged text was erased, or a withheld line was settled in the person's own file."""
        return bool(self.changes or self.lines) and not any(
            (before and before.status != "active" and before.file) or (after and not after.text)
            for before, after in self.changes.values()
        )
