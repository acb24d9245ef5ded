"""The record of dreams, and a dream as a person reads it. The record travels with the repo, so it holds no note's text.

A dream, each step and an undo are a line each, and no line is ever changed, so two machines' journals merge.
"""

import time
from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple, Self

from stilltrue.base.days import day_of, timestamp
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.note import Note, text_hash
from stilltrue.screen import mask
from stilltrue.store import records
from stilltrue.store.fields import is_hidden, redacted
from stilltrue.store.history import versions
from stilltrue.store.store import Store

PATH = ".stilltrue/dreams.jsonl"
_DREAM, _UNDONE = "dream", "undone"
_SEE_HISTORY = "See `stilltrue dream --history`."
_DONE = {
    "merge": "merged",
    "retire": "retired",
    "move": "regrouped",
    "relink": "relinked",
    "propose": "proposed",
}


class DreamChange(NamedTuple):
    """`action` is merge, retire or propose. `into` is the note that was kept, or that a proposal is about.

    `text` is None for what may not be shown. Stored dreams may also have a move or a relink, whose `text` is a file.
    `kept` is the text of the note that a merge kept. Both texts are those of the dream's day.
    """

    id: str
    action: str
    text: str | None
    reason: str
    into: str | None = None
    kept: str | None = None

    @classmethod
    def proposal(cls, note: Note, reason: str) -> Self:
        return cls(note.id, "propose", redacted(note).text or None, reason, note.supersedes)


class Dream(NamedTuple):
    """`id` is None if nothing was committed."""

    id: str | None
    date: str
    changes: list[DreamChange]
    undone: bool = False

    def summary(self) -> str:
        """Such as "2 merged, 1 retired"."""
        counts = Counter(change.action for change in self.changes)
        return ", ".join(f"{counts[action]} {done}" for action, done in _DONE.items() if counts[action])


def commit_message(dream: Dream) -> str:
    """A reason for each change, and no note's text: a commit message cannot be taken back."""
    lines = (
        f"- {change.action} {change.id}{f' -> {change.into}' if change.into else ''}: {change.reason}"
        for change in dream.changes
    )
    return "\n".join([f"{subject(dream.id or '')} {dream.summary()}", "", *lines])


def subject(dream: str) -> str:
    """How a dream's commit starts. It is found by that, since a purge changes commit ids."""
    return f"Dream {dream}:"


class Step(NamedTuple):
    """One change. `hash` is that of the note's text. `file` is only in a stored move or relink.

    A merge has a `keep` step beside it, for the note that gained from it.
    """

    action: str
    reason: str
    id: str = ""
    hash: str = ""
    file: str = ""
    into: str = ""

    @classmethod
    def on(cls, note: Note, action: str, reason: str, into: str = "") -> Self:
        return cls(action, reason, note.id, text_hash(note.text), into=into)


class JournalEntry(NamedTuple):
    """`id` is empty for a dream that is only planned."""

    id: str
    at: float
    steps: list[Step]
    undone: bool = False


class Journal:
    """`entries` are oldest first."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._data = store.repo.read(PATH) or b""
        lines = records.parse(self._data)
        undone = {line["id"] for line in lines if line["hash"] == _UNDONE}
        entries = {
            line["id"]: JournalEntry(line["id"], line["at"], [], line["id"] in undone)
            for line in lines
            if line["hash"] == _DREAM and isinstance(line.get("at"), int | float) and day_of(line["at"])
        }
        for line in lines:
            if (entry := entries.get(str(line.get(_DREAM)))) and (step := _step(line)):
                entry.steps.append(step)
        self.entries = sorted(entries.values(), key=lambda entry: entry.at)

    def last_day(self) -> str:
        return day_of(self.entries[-1].at) if self.entries else ""

    def to_undo(self, prefix: str | None) -> JournalEntry:
        """The dream whose id starts so, or else the latest that is not undone."""
        wanted = (prefix or "").strip().lower()
        if prefix is None:
            found = [entry for entry in self.entries if not entry.undone][-1:]
        else:
            found = [entry for entry in self.entries if wanted and entry.id.startswith(wanted)]
        if not found:
            what = "There is no dream to undo" if prefix is None else f"No dream has the id {prefix!r}"
            raise StilltrueError("not-found", f"{what}. {_SEE_HISTORY}")
        if found[1:]:
            raise StilltrueError("ambiguous-id", f"Several dreams' ids start with {prefix!r}. {_SEE_HISTORY}")
        if found[0].undone:
            raise StilltrueError("wrong-status", f"Dream {found[0].id} is undone already. {_SEE_HISTORY}")
        return found[0]

    def record(self, gate: Gate, entry: JournalEntry) -> None:
        """Add a dream with its steps, or its undoing."""
        lines = [{"id": entry.id, "hash": _UNDONE if entry.undone else _DREAM, "at": round(time.time(), 3)}]
        for step in () if entry.undone else entry.steps:
            filled = {key: value for key, value in step._asdict().items() if value}
            lines.append({"id": "", "hash": "", _DREAM: entry.id, **filled})
        earlier = self._data.rstrip() + b"\n" if self._data.strip() else b""
        gate.write_file(PATH, earlier + records.render(lines))

    def dream(self, entry: JournalEntry) -> Dream:
        kept = {step.id: self._text(step) for step in entry.steps if step.action == "keep"}
        # The journal comes by sync too, so a reason may not be one that a dream wrote.
        changes = [
            DreamChange(
                step.id,
                step.action,
                self._text(step),
                mask(step.reason),
                step.into or None,
                kept.get(step.into),
            )
            for step in entry.steps
            if step.action != "keep"
        ]
        return Dream(entry.id or None, timestamp(entry.at), changes, entry.undone)

    def _text(self, step: Step) -> str | None:
        if not step.id:
            return step.file
        store = self._store
        # An exact copy leaves no tombstone to find it by, but the note that it went into has its text.
        note = store.get(step.id) or self._retracted_elsewhere.get(step.id) or store.get(step.into)
        if not note or is_hidden(note) or not note.text:
            return None
        if step.hash in ("", text_hash(note.text)):
            return note.text
        earlier = (version.note.text for version in versions(store.repo, [note.id])[note.id])
        return next((mask(text) for text in earlier if text_hash(text) == step.hash), None)

    @cached_property
    def _retracted_elsewhere(self) -> dict[str, Note]:
        return {note.id: note for note in self._store.notes("retracted")}


def _step(line: dict[str, Any]) -> Step | None:
    values = {name: line[name] for name in Step._fields if name in line}
    is_typed = all(isinstance(value, str) for value in values.values())
    return Step(**values) if is_typed and {"action", "reason"} <= values.keys() else None
