"""The readers, and finding a transcript by its file or its session id."""

from __future__ import annotations

import os
from collections.abc import Iterator

from stilltrue.learn.readers.claude_code import ClaudeCode
from stilltrue.learn.readers.codex import Codex
from stilltrue.learn.readers.cursor import CursorEditor
from stilltrue.learn.readers.devin import Devin
from stilltrue.learn.readers.gemini import Gemini
from stilltrue.learn.transcript import Cursor, Entry, Reader, Transcript

_ALL: tuple[Reader, ...] = (Devin(), Gemini(), Codex(), CursorEditor(), ClaudeCode())
READERS = {reader.name: reader for reader in _ALL}


def read(transcript: Transcript, cursor: Cursor | None = None) -> Iterator[Entry]:
    return READERS[transcript.harness].read(transcript, cursor or Cursor())


def inside(path: str) -> list[Transcript]:
    """The sessions in a file of any harness's format."""
    for reader in _ALL if os.path.isfile(path) else _ALL[:1]:
        if found := reader.inside(path):
            return found
    return []
