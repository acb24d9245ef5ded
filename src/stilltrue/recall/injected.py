"""The notes that a session's agents have been given: no note is repeated, and dreams see what is used."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from stilltrue.base.session import COMPACTED, Session
from stilltrue.config.harnesses import HARNESSES, Harness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from stilltrue.checks.verdict_table import Summary

STARTED, TURN, INJECTED, RECALLED = "started", "turn", "injected", "recalled"
_SCANNED, _WARNED, _INSTRUCTED = "scanned", "warned", "instructed"
_NO_INDEX = "unreported"
# After this many prompts a note is too far back for a model to heed, and may be given again.
_NEAR_TURNS = 20
# A transcript is searched from where the last record says, so one is written when it has grown by this much.
_SCAN_STEP = 1 << 17


class Injected:
    """What one context window holds: the session's own, or that of the subagent `agent`.

    By id, `notes` has the revision and state that it last saw, and `near` those that it saw in the latest turns.
    `whole` is the stamp of an index whose every note is near. `warned` are the keys of the notes and agent-file lines
    that it was told are stale. `spent` counts the characters of broad notes in this turn.
    """

    def __init__(self, session: Session, agent: str = "") -> None:
        self.session = session
        self._harness = HARNESSES.get(session.harness, Harness())
        self._agent = agent
        self._scanned = 0
        # In this turn: too long for what is left, or loaded by the harness.
        self._passed_over: set[str] = set()
        self.notes: dict[str, list[str]] = {}
        self.near: dict[str, list[str]] = {}
        self.whole = ""
        self.warned: set[str] = set()
        self.calls: set[str] = set()
        self.spent = 0
        self.lacks_opening, self.lacks_instructions = bool(self._agent), False
        self._later_turns = len(session.records(TURN))  # than the record that is being applied
        for record in session.records():
            self._apply(record)

    def has(self, note_id: str, revision: str) -> bool:
        """Whether it is near, and was not stale: a stale note may have become true again."""
        state = self.near.get(note_id, [""])
        return state[0] == revision and "stale" not in state

    def verified(self) -> list[str]:
        """The notes whose checks passed when it was given them."""
        return [key for key, state in self.notes.items() if "verified" in state]

    def needs_no_telling(self, note_id: str, revision: str) -> bool:
        """Whether a tool call need not bring the note."""
        is_near = self.near.get(note_id, [""])[0] == revision
        return is_near or note_id in self.warned or note_id in self._passed_over

    def is_warned(self, note_id: str) -> bool:
        return note_id in self.warned or "stale" in self.notes.get(note_id, ())

    def unwarned(self, stale: Mapping[str, Summary]) -> list[str]:
        """Those of these stale keys that the agent may take for true: it was given them, or they held at its start."""
        news = (key for key, each in stale.items() if each.is_new or key in self.notes)
        return [key for key in news if not self.is_warned(key)]

    def add(self, notes: dict[str, list[str]], **more: object) -> None:
        self._record(INJECTED, notes=notes, agent=self._agent, **more)

    def start(self, *, has_index: bool) -> None:
        """Only a start with no index leaves the opening to later hooks: Copilot's first prompt runs beside it."""
        self.lacks_opening = self.lacks_instructions = True
        if not has_index:
            self._record(_NO_INDEX)

    def mark_instructed(self) -> None:
        self._record(_INSTRUCTED)

    def warn(self, keys: Collection[str]) -> None:
        self._record(_WARNED, ids=list(keys), agent=self._agent)

    def look_for_compaction(self, transcript: str | None, *, at_start: bool = False) -> None:
        """For a harness that tells no hook of an automatic compaction, but leaves a mark in its transcript."""
        if not (self._harness.compaction_mark and transcript and os.path.isfile(transcript)):
            return
        size = os.path.getsize(transcript)
        with open(transcript, "rb") as stream:
            stream.seek(size if at_start else self._scanned if self._scanned <= size else 0)
            found = self._harness.compaction_mark.encode() in stream.read()
        if found:
            self._record(COMPACTED)
        if found or at_start or abs(size - self._scanned) > _SCAN_STEP:
            self._record(_SCANNED, size=size)

    def _record(self, kind: str, **values: object) -> None:
        self.session.record(kind, **values)
        self._apply({"kind": kind, **values})

    def _apply(self, record: dict[str, Any]) -> None:
        kind, is_own = record["kind"], record.get("agent", "") == self._agent
        if kind == INJECTED and is_own and isinstance(record.get("notes"), dict):
            self._apply_given(record)
        elif kind == _WARNED and is_own:
            self.warned.update(record["ids"])
        elif kind == TURN:
            self.spent, self._passed_over = 0, set()
            self._later_turns -= 1
        elif kind == _INSTRUCTED:
            self.lacks_instructions = False
        elif kind == _SCANNED:
            self._scanned = record["size"]
        elif kind == _NO_INDEX:
            self.lacks_opening = True
        elif is_own and (kind == COMPACTED or record.get("source") in self._harness.forgetting_sources):
            self.notes, self.near, self.whole, self.warned, self.spent = {}, {}, "", set(), 0
            self.lacks_opening = kind == COMPACTED
            self.lacks_instructions = kind == COMPACTED and not self._agent

    def _apply_given(self, record: dict[str, Any]) -> None:
        notes = record["notes"]
        self.notes.update({} if record.get("unsure") else notes)
        if self._later_turns <= _NEAR_TURNS and not record.get("unsure"):
            self.near.update(notes)
            self.whole = record.get("whole", self.whole)
        self.warned -= {key for key, state in notes.items() if "stale" not in state}
        self.calls.add(record.get("call", ""))
        self.spent += record.get("size", 0)
        self._passed_over.update(record.get("passed_over", ()))
        self.lacks_opening &= not record.get("opening")
