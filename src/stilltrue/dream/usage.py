"""When each note was last used, on this machine or another."""

from __future__ import annotations

import time
from typing import Any

from stilltrue.base import days, session
from stilltrue.checks.result import STALE
from stilltrue.config import routing
from stilltrue.gate.gate import Gate
from stilltrue.recall.injected import INJECTED, RECALLED
from stilltrue.store import records
from stilltrue.store.store import Store

PATH = ".stilltrue/usage.jsonl"
# A use is published once it is this much later than the repo says, so that use alone makes few commits.
COARSE_DAYS = 7
_USED = "used"
# Longer than extraction looks back, as it tells by these rows which profile a session ran under.
_SESSION_DAYS = 45


class Usage:
    """Private state, the sessions' records that are not yet saved in it, and what other machines published."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._local: dict[str, str] = store.private.all(_USED)
        self._published: dict[str, str] = {}
        for line in records.parse(store.repo.read(PATH)):
            if isinstance(line.get("at"), int | float):
                _advance(self._published, line["id"], min(days.day_of(line["at"]), days.today()))
        for history in session.every_history(store.settings.private):
            for record in history:
                for note_id in _used_in(record):
                    self.touch(note_id, days.day_of(record["at"]))

    def last(self, note_id: str) -> str:
        """The day of a note's last known use on any machine; empty if there was none."""
        return max(self._local.get(note_id, ""), self._published.get(note_id, ""))

    def everything(self) -> dict[str, str]:
        return {note_id: self.last(note_id) for note_id in {*self._local, *self._published}}

    def touch(self, note_id: str, day: str) -> None:
        _advance(self._local, note_id, day)

    def publish(self, gate: Gate) -> None:
        """Tell the other machines of the uses that they need to know of."""
        repo = self._store.repo
        is_shared = self._store.settings["remote"] or (repo.exists() and repo.git("remote", check=False))
        notes = self._store.index.notes() if self._local and (is_shared or self._published) else []
        news = {
            note.id: used
            for note in notes
            if (used := self._local.get(note.id))
            and used > days.shifted(max(self._published.get(note.id, ""), days.written(note)), COARSE_DAYS)
        }
        if news:
            known = {note.id: self._published[note.id] for note in notes if note.id in self._published}
            lines = (
                {"id": note_id, "hash": _USED, "at": days.noon_utc(day)}
                for note_id, day in sorted({**known, **news}.items())
            )
            gate.write_file(PATH, records.render(lines))

    def save(self) -> None:
        """Keep what the sessions' records say in private state, and clear the old records."""
        self._store.private.put(_USED, self._local)
        moment = time.time() - _SESSION_DAYS * days.DAY
        session.forget_before(self._store.settings.private, moment)
        routing.forget_starts(moment)


def _used_in(record: dict[str, Any]) -> list[str]:
    if record["kind"] == INJECTED:
        # A warning that a note is stale is no use of it.
        return [note_id for note_id, given in record["notes"].items() if STALE not in given]
    return record["notes"] if record["kind"] == RECALLED else []


def _advance(dates: dict[str, str], key: str, day: str) -> None:
    if day > dates.get(key, ""):
        dates[key] = day
