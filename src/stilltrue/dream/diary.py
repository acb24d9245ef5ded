"""The record of dreams that travels with the repo. It holds ids, hashes and reasons, and no note's text.

A dream, each of its steps and its undoing are a line each, and no line is ever changed, so two machines' diaries merge.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from stilltrue.dream.days import day_of
from stilltrue.errors import StilltrueError
from stilltrue.gate.admission import Gate
from stilltrue.note import Note, text_hash
from stilltrue.store import records
from stilltrue.store.repo import Repo

PATH = ".stilltrue/dreams.jsonl"
_DREAM, _UNDONE = "dream", "undone"


class Step(NamedTuple):
    """One change. `hash`, `file` and `line` find the note's bullet in the commit before the dream.

    A merge has a `keep` step beside it, for the note that gained from it. A move names its notes in `moved`.
    """

    action: str
    reason: str
    id: str = ""
    hash: str = ""
    file: str = ""
    line: int = 0
    into: str = ""
    moved: Sequence[str] = ()

    @classmethod
    def on(cls, note: Note, action: str, reason: str, into: str = "") -> Step:
        return cls(action, reason, note.id, text_hash(note.text), note.file, note.line, into)


class Night(NamedTuple):
    id: str
    at: float
    steps: list[Step]
    undone: bool


class Diary:
    """`nights` are oldest first."""

    def __init__(self, repo: Repo) -> None:
        self._data = repo.read(PATH) or b""
        lines = records.parse(self._data)
        undone = {line["id"] for line in lines if line["hash"] == _UNDONE}
        nights = {
            line["id"]: Night(line["id"], line["at"], [], line["id"] in undone)
            for line in lines
            if line["hash"] == _DREAM and isinstance(line.get("at"), int | float) and day_of(line["at"])
        }
        for line in lines:
            if (night := nights.get(str(line.get(_DREAM)))) and (step := _step(line)):
                night.steps.append(step)
        self.nights = sorted(nights.values(), key=lambda night: night.at)

    def last_day(self) -> str:
        return day_of(self.nights[-1].at) if self.nights else ""

    def steps(self, *actions: str) -> list[Step]:
        """Those of every dream, undone or not."""
        return [step for night in self.nights for step in night.steps if step.action in actions]

    def undone_hashes(self) -> set[str]:
        """Those of the notes and links that an undone dream had changed."""
        steps = (step for night in self.nights if night.undone for step in night.steps)
        return {step.hash for step in steps if step.action != "keep"}

    def standing(self, prefix: str | None) -> Night:
        """The dream to undo: the one whose id starts so, or else the latest that is not undone."""
        wanted = (prefix or "").strip().lower()
        found = [
            night
            for night in self.nights
            if (wanted and night.id.startswith(wanted) if prefix is not None else not night.undone)
        ]
        if not found:
            what = "There is no dream to undo" if prefix is None else f"No dream has the id {prefix!r}"
            raise StilltrueError("not-found", f"{what}. See `stilltrue dream --history`.")
        if wanted and found[1:]:
            raise StilltrueError(
                "ambiguous-id", f"{len(found)} dreams' ids start with {prefix!r}. Give more of it."
            )
        if found[-1].undone:
            raise StilltrueError(
                "wrong-status", f"Dream {found[-1].id} is undone already. See `stilltrue dream --history`."
            )
        return found[-1]

    def record(self, gate: Gate, dream: str, steps: Sequence[Step]) -> None:
        lines = [{"id": dream, "hash": _DREAM, "at": round(time.time(), 3)}]
        for step in steps:
            filled = {key: value for key, value in step._asdict().items() if value}
            lines.append({"id": "", "hash": "", _DREAM: dream, **filled})
        self._append(gate, lines)

    def record_undoing(self, gate: Gate, dream: str) -> None:
        self._append(gate, [{"id": dream, "hash": _UNDONE, "at": round(time.time(), 3)}])

    def _append(self, gate: Gate, lines: list[dict[str, Any]]) -> None:
        earlier = self._data.rstrip() + b"\n" if self._data.strip() else b""
        gate.change.write(PATH, earlier + records.render(lines))


def _step(line: dict[str, Any]) -> Step | None:
    values = {name: line[name] for name in Step._fields if name in line}
    kinds = {"line": int, "moved": list}
    sound = all(isinstance(value, kinds.get(name, str)) for name, value in values.items())
    if not (sound and {"action", "reason"} <= values.keys()):
        return None
    return Step(**values)._replace(moved=[str(note_id) for note_id in values.get("moved", ())])
