"""What happened in a session's earlier turns, which "that", "all" and "why" refer to."""

from __future__ import annotations

from typing import Any

from stilltrue.base.session import Session
from stilltrue.recall.injected import INJECTED, TURN

CHANGED, LISTED = "changed", "listed"


class Turns:
    """The session so far; `last` is the number of its latest turn. A typed command begins no turn.

    A request is served before its turn is recorded, so its records name their turn as `nth`.
    """

    def __init__(self, session: Session) -> None:
        self._records: list[tuple[int, dict[str, Any]]] = []
        count, at_start = 0, False
        for record in session.records():
            count += record["kind"] == TURN
            at_start = record["kind"] == "started" or (at_start and record["kind"] != TURN)
            nth = record.get("nth", count)
            if not record.get("agent"):
                self._records.append((nth, {**record, "at_start": True} if at_start else record))
        self.last = count

    def last_given(self) -> list[dict[str, Any]]:
        """The records of the latest turn that brought any note, or else those of session start."""
        found = [(nth, each) for nth, each in self._records if each["kind"] == INJECTED and each["notes"]]
        latest = [(nth, each.get("at_start")) for nth, each in found[-1:]]
        return [each for nth, each in found if (nth, each.get("at_start")) in latest]

    def changed(self) -> dict[str, str]:
        """By id, what was done to each note of the last turn's latest change."""
        return next((each["notes"] for each in self._in_last(CHANGED)[::-1]), {})

    def changes(self) -> list[dict[str, Any]]:
        """Every change of the session, oldest first."""
        return [each for _, each in self._records if each["kind"] == CHANGED]

    def just_listed(self) -> dict[str, str] | None:
        """By id, the revisions that `review` showed since the last turn began. None if it was not run."""
        return next((each["notes"] for each in self._in_last(LISTED)[::-1]), None)

    def revision_shown(self, note_id: str) -> str | None:
        """The revision that the person last read in this session: in a listing, or as it was saved."""
        keys = {LISTED: "notes", CHANGED: "revisions"}
        found = (
            each[keys[each["kind"]]].get(note_id) for _, each in self._records[::-1] if each["kind"] in keys
        )
        return next(filter(None, found), None)

    def texts_shown(self, note_id: str) -> dict[str, str]:
        """By id, the hash of each text that the last `review` showed for a decision on this note."""
        last = next((each for _, each in self._records[::-1] if each["kind"] == LISTED), {})
        return dict(last.get("shown", {}).get(note_id, {}))

    def _in_last(self, kind: str) -> list[dict[str, Any]]:
        return [each for nth, each in self._records if nth == self.last and each["kind"] == kind]
