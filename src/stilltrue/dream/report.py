"""What a dream did, as callers see it."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

_DONE = {
    "merge": "merged",
    "retire": "retired",
    "move": "regrouped",
    "relink": "relinked",
    "propose": "proposed",
    "reject": "rejected",
}


class DreamChange(NamedTuple):
    """`action` is merge, retire, move, relink, propose or reject.

    A move or a relink has no `id`, and its `text` is a file. `text` is None for what may not be shown.
    `into` is the note that was kept, or the file that was moved or linked to.
    """

    id: str
    action: str
    text: str | None
    reason: str
    into: str | None = None


class Dream(NamedTuple):
    """`id` is None if nothing was committed."""

    id: str | None
    date: str
    changes: list[DreamChange]
    undone: bool = False

    def to_json(self) -> dict[str, Any]:
        changes = [change._asdict() for change in self.changes]
        return {"id": self.id, "date": self.date, "undone": self.undone, "changes": changes}

    def summary(self) -> str:
        """Such as "2 merged, 1 retired"."""
        counts = Counter(change.action for change in self.changes)
        return ", ".join(f"{counts[action]} {done}" for action, done in _DONE.items() if counts[action])


def commit_message(dream: Dream) -> str:
    """A reason for each change, and no note's text: a commit message cannot be taken back."""
    lines = (
        f"- {change.action} {change.id or change.text}{f' -> {change.into}' if change.into else ''}: {change.reason}"
        for change in dream.changes
    )
    return "\n".join([f"{subject(dream.id or '')} {dream.summary()}", "", *lines])


def subject(dream: str) -> str:
    """How a dream's commit starts. It is found by that, since a purge changes commit ids."""
    return f"Dream {dream}:"
