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
from stilltrue.learn.model.prompts import shortened
from stilltrue.learn.readers import devin, registry
from stilltrue.learn.support import recommends, says
from stilltrue.learn.transcript import Call, Transcript, Turn
from stilltrue.note import Note
from stilltrue.screen import mask
from stilltrue.store.private import Private

_BEST_FIRST = ("confirmed", "mismatch", "not-found", "unavailable")
_ROW = re.compile(r"row-(-?\d{1,18})")
_QUOTED_ENDS = (300, 300)


class Citation(NamedTuple):
    result: str
    # What the cited message says.
    said: str = ""


def audit(settings: Settings, note: Note, sessions_db: str | None = None) -> tuple[dict[str, str], ...]:
    """`{"source", "result"}` for each source: confirmed, mismatch, not-found or unavailable."""
    database = sessions_db and os.path.expanduser(sessions_db)
    return tuple(
        {"source": each, "result": _look_up(settings, each, note, database).result} for each in note.sources
    )


def quote(settings: Settings, note: Note) -> str | None:
    """The first cited message that can be found, with secrets masked. For the person's eyes only."""
    said = next(filter(None, (_look_up(settings, each, note, None).said for each in note.sources)), None)
    return said and shortened(mask(said), *_QUOTED_ENDS)


def _look_up(settings: Settings, source: str, note: Note, database: str | None) -> Citation:
    harness, _, rest = source.partition(":")
    session, _, message = rest.partition("#")
    if not session or harness not in ("session", *registry.READERS):
        return Citation("unavailable")
    harness = "" if harness == "session" else harness
    with closing(Private(settings.private)) as private:
        key = private.get(LEARNED, learned_key(source, note.text, "inferred"))
        # `extract FILE` may have read a transcript outside its harness's folder.
        files = [pair for pair in new_turns.paths_read(private, session) if os.path.exists(pair[1])]
    found, failures = registry.find(session, harness, database)
    try:
        if not (found or (database and harness == "devin")):
            found = [each for name, path in files for each in registry.READERS[name].inside(path, session)]
        citations = [_examine(each, message, note, key) for each in found]
    except (StilltrueError, OSError):
        return Citation("unavailable")
    # A database that is there can say that it has no such session. A file that is gone says nothing.
    stores = [database] if database else devin.stores() if harness == "devin" else []
    is_absent = harness in ("", "devin") and not failures and any(map(os.path.exists, stores))
    otherwise = Citation("not-found" if is_absent else "unavailable")
    return min(citations, key=lambda each: _BEST_FIRST.index(each.result), default=otherwise)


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
