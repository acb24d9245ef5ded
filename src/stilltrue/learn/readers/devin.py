"""Devin: `sessions.db`, or the opt-in files backend beside it, which leaves the database stale."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator

from stilltrue.learn.readers import devin_database, devin_files
from stilltrue.learn.transcript import Cursor, Entry, Transcript


class Devin:
    name = "devin"

    def find(self, session: str = "") -> Iterator[Transcript]:
        return iter(_newest([each for path in stores() for each in self.inside(path, session)]))

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        if os.path.isdir(path):
            path = os.path.join(path, "log.jsonl" if "log.jsonl" in os.listdir(path) else "sessions.db")
        exists = os.path.isfile(path)
        if exists and not devin_database.holds(path):
            return devin_files.inside(path)
        logs = os.path.join(
            glob.escape(os.path.dirname(path)), "sessions", glob.escape(session) or "*", "log.jsonl"
        )
        found = [each for log in glob.glob(logs) for each in devin_files.inside(log)]
        return _newest(found + (devin_database.inside(path, session) if exists else []))

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        store = devin_database if devin_database.holds(transcript.path) else devin_files
        entries: Iterator[Entry] = store.read(transcript, cursor)
        return entries


def stores() -> list[str]:
    """Where a database may be. The files backend is beside it, also if there is no database."""
    if os.name == "nt":
        data = os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
    else:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    usual = [os.path.join(data, "devin", build, "sessions.db") for build in ("cli", "cli-next")]
    return list(dict.fromkeys(filter(None, [os.environ.get("CHISEL_SESSION_DB"), *usual])))


def _newest(found: list[Transcript]) -> list[Transcript]:
    """One transcript for each session: the one that was written last."""
    return list({each.session: each for each in sorted(found, key=lambda each: each.modified)}.values())
