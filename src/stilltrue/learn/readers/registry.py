"""The readers, and finding a transcript by its file or its session id."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from stilltrue.errors import StilltrueError, explain
from stilltrue.learn.readers.claude_code import ClaudeCode
from stilltrue.learn.readers.codex import Codex
from stilltrue.learn.readers.copilot import Copilot
from stilltrue.learn.readers.cursor import CursorEditor
from stilltrue.learn.readers.devin import Devin
from stilltrue.learn.readers.gemini import Gemini
from stilltrue.learn.readers.opencode import OpenCode
from stilltrue.learn.readers.pi import Pi
from stilltrue.learn.transcript import Call, Cursor, Entry, Transcript, TranscriptReader, Turn
from stilltrue.text.off_record import on_record, without_private

# Devin's takes any database for its own, so OpenCode's comes first.
_ALL: tuple[TranscriptReader, ...] = (
    OpenCode(),
    Devin(),
    Copilot(),
    Pi(),
    Gemini(),
    Codex(),
    CursorEditor(),
    ClaudeCode(),
)
READERS = {reader.name: reader for reader in _ALL}


class Found(NamedTuple):
    transcripts: list[Transcript]
    failures: list[StilltrueError]


def read(transcript: Transcript, cursor: Cursor | None = None) -> Iterator[Entry]:
    """The entries, less what is off the record. The agent may repeat that, so from then on nothing of its is read."""
    cursor = cursor or Cursor()
    if transcript.delegated:
        cursor.understood = True
        return
    for entry in READERS[transcript.harness].read(transcript, cursor):
        text = entry.target if isinstance(entry, Call) else entry.text
        kept = on_record(text) if isinstance(entry, Turn) else without_private(text)
        cursor.had_private = cursor.had_private or kept != text
        if isinstance(entry, Turn):
            yield entry if kept == text else replace(entry, text=kept, private=True)
        elif not cursor.had_private:
            yield entry
    if cursor.had_private or any(without_private(call[1]) != call[1] for call in cursor.open_calls.values()):
        cursor.open_calls.clear()


def inside(path: str) -> list[Transcript]:
    """The sessions in a file of any harness's format."""
    for reader in _ALL if os.path.isfile(path) else [READERS[Devin.name]]:
        if found := reader.inside(path):
            return found
    return []


def find(session: str = "", harness: str = "", sessions_db: str | None = None) -> Found:
    """The sessions on this machine, oldest first. A store that cannot be read does not hide the others."""
    found = Found([], [])
    for reader in _ALL:
        try:
            if harness not in ("", reader.name):
                continue
            named = sessions_db if reader.name == Devin.name else None
            found.transcripts.extend(reader.inside(named, session) if named else reader.find(session))
        except (StilltrueError, OSError) as error:
            found.failures.append(explain(error))
    found.transcripts.sort(key=lambda each: each.modified)
    return found
