"""The notes that a session's agents have been given: no note is repeated, and dreams see what is used."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Mapping

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import Summary
from stilltrue.config.harnesses import HARNESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


TURN, INJECTED, RECALLED, COMPACTED = "turn", "injected", "recalled", "compacted"
_SCANNED, _WARNED = "scanned", "warned"
# A transcript is searched from where the last record says, so one is written when it has grown by this much.
_SCAN_STEP = 1 << 17
# A session start that had no index to report from, as while a worker builds it.
UNREPORTED = "unreported"


class Injected:
    """What one context window holds: the session's own, or that of the subagent `agent`.

    By id, `notes` has the revision and state that it last saw, and `named` the revision of a note that did not fit.
    `warned` are the keys of the notes and agent-file lines that it was told are stale.
    `spent` counts the characters that tool calls got in this turn.
    """

    def __init__(self, session: Session, agent: str = "", turn: str = "") -> None:
        self._session = session
        self._agent = agent
        self._turn = turn
        self._scanned = 0
        # In this turn: too long for what is left, or loaded by the harness.
        self._passed_over: set[str] = set()
        self.notes: dict[str, list[str]] = {}
        self.named: dict[str, str] = {}
        self.warned: set[str] = set()
        self.calls: set[str] = set()
        self.spent = 0
        self.lacks_pins = bool(agent)
        for record in session.records():
            self._apply(record)

    def has(self, note_id: str, revision: str) -> bool:
        return self.notes.get(note_id, [""])[0] == revision

    def needs_no_telling(self, note_id: str, revision: str) -> bool:
        """Whether a tool call need not bring the note."""
        return self.has(note_id, revision) or note_id in self.warned or note_id in self._passed_over

    def is_warned(self, note_id: str) -> bool:
        return note_id in self.warned or "stale" in self.notes.get(note_id, ())

    def unwarned(self, stale: Mapping[str, Summary]) -> list[str]:
        """Those of these stale keys that the agent may take for true: it was given them, or they held at its start."""
        news = (key for key, each in stale.items() if each.is_new or key in self.notes)
        return [key for key in news if not self.is_warned(key)]

    def add(self, notes: dict[str, list[str]], **more: object) -> set[str]:
        """Record notes as given. Returns those that a hook running beside this one has just given instead."""
        self._record(INJECTED, notes=notes, agent=self._agent, turn=self._turn, **more)
        taken: set[str] = set()
        for record in self._session.recorded_meanwhile():
            if record["kind"] == INJECTED and record.get("agent") == self._agent and not record.get("unsure"):
                taken.update(key for key, state in notes.items() if record["notes"].get(key) == state)
        return taken

    def warn(self, keys: Collection[str]) -> None:
        self._record(_WARNED, ids=list(keys), agent=self._agent)

    def look_for_compaction(self, transcript: str | None, *, at_start: bool = False) -> None:
        """For a harness that tells no hook of an automatic compaction, but leaves a mark in its transcript."""
        row = HARNESSES.get(self._session.harness)
        if not (row and row.compaction_mark and transcript and os.path.isfile(transcript)):
            return
        size = os.path.getsize(transcript)
        with open(transcript, "rb") as stream:
            stream.seek(size if at_start else self._scanned if self._scanned <= size else 0)
            found = row.compaction_mark.encode() in stream.read()
        if found:
            self._record(COMPACTED)
        if found or at_start or abs(size - self._scanned) > _SCAN_STEP:
            self._record(_SCANNED, size=size)

    def _record(self, kind: str, **values: object) -> None:
        self._session.record(kind, **values)
        self._apply({"kind": kind, **values})

    def _apply(self, record: dict[str, Any]) -> None:
        kind, is_own = record["kind"], record.get("agent", "") == self._agent
        if kind == INJECTED and is_own and isinstance(record.get("notes"), dict):
            self.notes.update({} if record.get("unsure") else record["notes"])
            self.named.update(record.get("named", ()))
            self.warned.difference_update(
                key for key, state in record["notes"].items() if "stale" not in state
            )
            self.calls.add(record.get("call", ""))
            if record.get("turn") == self._turn or not self._turn:
                self.spent += record.get("size", 0)
                self._passed_over.update(record.get("passed_over", ()))
            self.lacks_pins &= not record.get("pins")
        elif kind == _WARNED and is_own:
            self.warned.update(record["ids"])
        elif kind == TURN:
            self.spent, self._passed_over = 0, set()
        elif kind == UNREPORTED:
            self.lacks_pins = True
        elif kind == _SCANNED:
            self._scanned = record["size"]
        elif is_own and (kind == COMPACTED or (kind == "started" and self._forgets(record.get("source")))):
            self.notes, self.named, self.warned, self.spent = {}, {}, set(), 0
            # A session start gives the pinned notes itself.
            self.lacks_pins = kind == COMPACTED

    def _forgets(self, source: object) -> bool:
        row = HARNESSES.get(self._session.harness)
        return bool(row and source in row.forgetting_sources)


def record_recall(private: str, ids: list[str]) -> None:
    """A recall belongs to no session, so each day's count as one."""
    if ids:
        Session(private, "recall", time.strftime("%Y-%m-%d")).record(RECALLED, notes=ids)
