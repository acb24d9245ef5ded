"""The readers, and finding a transcript by its file or its session id."""

import os
from typing import NamedTuple

from stilltrue.errors import StilltrueError, explain
from stilltrue.learn.readers import claude_code, codex, copilot, cursor, devin, gemini, opencode, pi
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript, Turn

# Devin's takes any database for its own, so OpenCode's comes first.
_DATABASES = (opencode.OpenCode(), devin.Devin())
_FILES = (
    copilot.Copilot(),
    pi.Pi(),
    gemini.Gemini(),
    codex.Codex(),
    cursor.Cursor(),
    claude_code.ClaudeCode(),
)
READERS = {reader.name: reader for reader in (*_DATABASES, *_FILES)}


class Found(NamedTuple):
    transcripts: list[Transcript]
    failures: list[StilltrueError]


def read(transcript: Transcript, walk: Walk | None = None) -> list[Turn]:
    """The turns of the live branch from where `walk` stopped, or all of them."""
    walk = walk or Walk()
    walk.understood |= transcript.delegated
    if not transcript.delegated:
        READERS[transcript.harness].read(transcript, walk)
    return walk.chat


def inside(path: str) -> list[Transcript]:
    """The sessions in a file of any harness's format, or in Devin's folder."""
    readers = READERS.values() if os.path.isfile(path) else [READERS["devin"]]
    return next(filter(None, (reader.inside(path) for reader in readers)), [])


def find(session: str = "", harness: str = "", sessions_db: str | None = None) -> Found:
    """The sessions on this machine, oldest first. A store that cannot be read does not hide the others."""
    found = Found([], [])
    for reader in [READERS[harness]] if harness else READERS.values():
        named = sessions_db if reader.name == "devin" else None
        try:
            found.transcripts.extend(reader.inside(named, session) if named else reader.find(session))
        except (StilltrueError, OSError) as error:
            found.failures.append(explain(error))
    found.transcripts.sort(key=lambda each: each.modified)
    return found
