"""From a draft to the note that would be stored, with its checks."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from stilltrue.gate import fields
from stilltrue.gate.draft import Draft
from stilltrue.note import Note, new_id
from stilltrue.verify import spec

if TYPE_CHECKING:
    from stilltrue.verify.derive import Deriver


class Composer:
    """It remembers what it has read of each checkout, so one serves a whole batch."""

    def __init__(self) -> None:
        self._derivers: dict[tuple[str | None, str | None], Deriver] = {}
        self._normalised = cache(spec.normalise)

    def compose(self, draft: Draft) -> Note:
        root = draft.workspace.root or None if draft.workspace else None
        note = Note(
            id=new_id(),
            text=draft.text,
            origin=draft.origin,
            tags=fields.tidy(draft.tags),
            workspace=draft.workspace.id if draft.workspace else None,
            pinned=draft.pinned,
            added=draft.added or today(),
            sources=fields.tidy(draft.sources),
            specs=tuple(draft.checks),
            extra=tuple(draft.extra),
            file=draft.file,
        )
        fields.validate(note)
        if draft.workspace and not root:
            return note  # With no checkout on this machine, its checks stay as they were written.
        declared = fields.tidy(
            self._normalised(check, root, draft.folder or root or ".") for check in draft.checks
        )
        specs = self.derive(draft.text, declared, root, draft.folder)
        return note if specs == note.specs else note.but(specs=specs)

    def derive(
        self, text: str, declared: Sequence[str], root: str | None, folder: str | None = None
    ) -> tuple[str, ...]:
        """`declared`, and the checks that the text yields in this checkout beyond those."""
        if (root, folder) not in self._derivers:
            from stilltrue.verify.derive import Deriver

            self._derivers[root, folder] = Deriver(root, folder)
        derived = self._derivers[root, folder].derive(text) if len(text) <= fields.MAX_TEXT else []
        if declared and derived:
            known = {spec.subject(check) for check in declared}
            derived = [check for check in derived if spec.subject(check) not in known]
        return (*declared, *derived[: max(0, fields.MAX_CHECKS - len(declared))])


def today() -> str:
    return time.strftime("%Y-%m-%d")
