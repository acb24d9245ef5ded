"""Audits a note's sources against the transcripts that they cite."""

from __future__ import annotations

import os
import re
from contextlib import closing
from typing import NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn import new_turns
from stilltrue.learn.filing import LEARNED, learned_key
from stilltrue.learn.model import chat
from stilltrue.learn.readers import devin, registry
from stilltrue.learn.support import recommends, says
from stilltrue.learn.transcript import Call, Transcript, Turn
from stilltrue.note import Note
from stilltrue.screen import mask
from stilltrue.store.private import Private

_BEST_FIRST = ("confirmed", "mismatch", "not-found", "unavailable")
_ROW = re.compile(r"row-(-?\d{1,18})")
_LONGEST_QUOTE = 600


class Citation(NamedTuple):
    result: str
    # What the cited message says.
    said: str = ""


def audit(settings: Settings, note: Note, sessions_db: str | None = None) -> tuple[dict[str, str], ...]:
    """`{"source", "result"}` for each source: confirmed, mismatch, not-found or unavailable."""
    sources = _CitedSessions(settings, sessions_db)
    return tuple({"source": each, "result": sources.examine(each, note).result} for each in note.sources)


def quote(settings: Settings, note: Note) -> str | None:
    """The first cited message that can be found, with secrets masked. For the person's eyes only."""
    sources = _CitedSessions(settings, None)
    said = next(filter(None, (sources.examine(each, note).said for each in note.sources)), None)
    if said is None:
        return None
    masked = mask(said)
    # In a long message, the part that the note came from.
    at = masked.lower().find(note.text.lower()[:20]) if len(masked) > _LONGEST_QUOTE else 0
    start = max(0, at - _LONGEST_QUOTE // 3)
    end = start + _LONGEST_QUOTE
    return "..." * (start > 0) + masked[start:end] + "..." * (end < len(masked))


class _CitedSessions:
    def __init__(self, settings: Settings, sessions_db: str | None) -> None:
        self._settings = settings
        self._sessions_db = sessions_db and os.path.expanduser(sessions_db)

    def examine(self, source: str, note: Note) -> Citation:
        harness, _, rest = source.partition(":")
        session, _, message = rest.partition("#")
        if not session or harness not in ("session", *registry.READERS):
            return Citation("unavailable")
        harness = "" if harness == "session" else harness
        with closing(Private(self._settings.private)) as private:
            key = private.get(LEARNED, learned_key(source, note.text, "inferred"))
        try:
            citations = [_examine(each, message, note, key) for each in self._transcripts(harness, session)]
        except (StilltrueError, OSError):
            return Citation("unavailable")
        if citations:
            return min(citations, key=lambda each: _BEST_FIRST.index(each.result))
        # A database that is there can say that it has no such session. A file that is gone says nothing.
        stores = [self._sessions_db] if self._sessions_db else devin.stores() if harness == "devin" else []
        return Citation(
            "not-found" if harness in ("", "devin") and any(map(os.path.exists, stores)) else "unavailable"
        )

    def _transcripts(self, harness: str, session: str) -> list[Transcript]:
        found, failures = registry.find(session, harness, self._sessions_db)
        # `extract FILE` may have read a transcript outside its harness's folder.
        with closing(Private(self._settings.private)) as private:
            known = new_turns.paths_read(private, session)
        for name, path in known:
            is_new = os.path.exists(path) and all(each.path != path for each in found)
            if is_new and harness in ("", name) and not (self._sessions_db and name == "devin"):
                found += registry.READERS[name].inside(path, session)
        if failures and not found:
            raise failures[0]
        return found


def _examine(transcript: Transcript, message: str, note: Note, key: object) -> Citation:
    """A model or an agent writes in words of its own. Its quote was checked, so it is enough that the message stands.

    For a model's lesson, `key` is that of the passage which it quoted.
    """
    text = note.text
    row = _ROW.fullmatch(message) if transcript.harness == "devin" else None
    if row:
        said = devin.said_in_row(transcript, int(row[1]))
        return Citation("not-found") if said is None else Citation(_verdict(says(said, text)), said)
    citation = Citation("not-found" if message else "mismatch")
    for entry in registry.read(transcript):
        if isinstance(entry, Call):
            if entry.id == message:
                agrees = entry.status == 0 and (isinstance(key, str) or recommends(text, entry.target))
                return Citation(
                    _verdict(agrees), f"$ {entry.target}" if entry.kind == "shell" else entry.target
                )
        elif isinstance(entry, Turn) and message in ("", entry.id):
            is_quoted = bool(message and entry.text) and note.origin == "quoted"
            if is_quoted or key == chat.key_of(transcript, entry.id, entry.text) or says(entry.text, text):
                return Citation("confirmed", entry.text)
            citation = Citation("mismatch", entry.text if message else "")
    return citation


def _verdict(agrees: bool) -> str:
    return "confirmed" if agrees else "mismatch"
