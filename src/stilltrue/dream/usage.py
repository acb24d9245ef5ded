"""When each note was last used, and the days on which each workspace was worked in."""

from __future__ import annotations

import time
from functools import cached_property
from typing import Any

from stilltrue.base import days, session
from stilltrue.checks.result import STALE
from stilltrue.config import routing
from stilltrue.config.workspace import name_of
from stilltrue.gate.gate import Gate
from stilltrue.note import Note
from stilltrue.recall.injected import INJECTED, RECALLED
from stilltrue.store import records
from stilltrue.store.store import Store

PATH = ".stilltrue/usage.jsonl"
ACTIVE_DAYS = 90
# A use is published once it is this much later than the repo says, so that use alone makes few commits.
COARSE_DAYS = 7
_USED, _ACTIVE = "used", "active"
# Longer than extraction looks back, as it tells by these rows which profile a session ran under.
_SESSION_DAYS = 45


class Usage:
    """Private state, the sessions' records that are not yet saved in it, and what other machines published."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._local: dict[str, str] = store.private.all(_USED)
        self._active = {scope: set(found) for scope, found in store.private.all(_ACTIVE).items()}
        self._published: dict[str, str] = {}
        for line in records.parse(store.repo.read(PATH)):
            if isinstance(line.get("at"), int | float):
                _advance(self._published, line["id"], min(days.day_of(line["at"]), days.today()))
        for history in session.every_history(store.settings.private):
            self._add_session(history)

    def last(self, note_id: str) -> str:
        """The day of a note's last known use on any machine; empty if there was none."""
        return max(self._local.get(note_id, ""), self._published.get(note_id, ""))

    def everything(self) -> dict[str, str]:
        return {note_id: self.last(note_id) for note_id in {*self._local, *self._published}}

    def idle_since(self, note: Note) -> str:
        """The last day on which a note may have been used, allowing for what is not yet published."""
        shared = max(self._published.get(note.id, ""), days.written(note))
        return max(self.last(note.id), days.shifted(shared, COARSE_DAYS) if self.is_shared else shared)

    def busy_since(self, scope: str) -> str:
        """The first of the last 90 days of work in a workspace, or in any for ""; empty if there were fewer."""
        names = {scope, *self._store.index.aliases_of(scope)}
        found = {
            day
            for workspace, active in self._active.items()
            if not scope or not names.isdisjoint((workspace, name_of(workspace)))
            for day in active
        }
        return sorted(found)[-ACTIVE_DAYS] if len(found) >= ACTIVE_DAYS else ""

    def touch(self, note_id: str, day: str) -> None:
        _advance(self._local, note_id, day)

    @cached_property
    def is_shared(self) -> bool:
        """Whether another machine can have this repo."""
        repo = self._store.repo
        has_remote = self._store.settings["remote"] or (repo.exists() and repo.git("remote", check=False))
        return bool(has_remote or self._published)

    def publish(self, gate: Gate) -> None:
        """Tell the other machines of the uses that they need to know of."""
        notes = self._store.index.notes() if self._local and self.is_shared else []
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
        """Keep what the sessions' records say in private state."""
        private = self._store.private
        with private.transaction():
            private.put(_USED, self._local)
            private.put(_ACTIVE, {key: sorted(found)[-ACTIVE_DAYS:] for key, found in self._active.items()})

    def clear_old_sessions(self) -> None:
        moment = time.time() - _SESSION_DAYS * days.DAY
        session.forget_before(self._store.settings.private, moment)
        routing.forget_starts(moment)

    def _add_session(self, history: list[dict[str, Any]]) -> None:
        workspaces: set[str] = set()
        for record in history:
            day = days.day_of(record["at"]) if isinstance(record.get("at"), int | float) else ""
            if record["kind"] == "started":
                workspaces.add(str(record.get("workspace") or ""))
            elif record["kind"] == INJECTED and isinstance(record.get("notes"), dict):
                for note_id, given in record["notes"].items():
                    # A warning that a note is stale is no use of it.
                    if isinstance(given, list) and STALE not in given:
                        self.touch(note_id, day)
            elif record["kind"] == RECALLED and isinstance(record.get("notes"), list):
                for note_id in record["notes"]:
                    self.touch(str(note_id), day)
            for workspace in workspaces if day else ():
                self._active.setdefault(workspace, set()).add(day)


def _advance(dates: dict[str, str], key: str, day: str) -> None:
    if day > dates.get(key, ""):
        dates[key] = day
