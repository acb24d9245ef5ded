"""Cursor: `~/.cursor/projects/<slug>/agent-transcripts/<id>/<id>.jsonl`. It has no ids and no results."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from stilltrue.config.harnesses import CURSOR
from stilltrue.learn.readers import folders, tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import dig, digest, head, objects, rows, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn, in_file

_NOT_IN_A_SLUG = re.compile(r"[^A-Za-z0-9]+")


class CursorEditor:
    name = "cursor"

    def find(self, session: str = "") -> Iterator[Transcript]:
        for pattern in ("*/agent-transcripts/*/{}.jsonl", "*/agent-transcripts/{}.jsonl"):
            yield from folders.matching(self, os.path.join(CURSOR.home(), "projects"), pattern, session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        if not any("role" in row and "message" in row and "type" not in row for row in head(path, 20)):
            return []
        project, under, _ = os.path.abspath(path).rpartition(f"{os.sep}agent-transcripts{os.sep}")
        folder = _folder_of(os.path.basename(project)) if under else ""
        delegated = os.path.basename(os.path.dirname(path)) == "subagents"
        return [in_file(self.name, session or Path(path).stem, path, folder, delegated=delegated)]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        for row in rows(transcript.path, cursor):
            content = dig(row, "message", "content")
            if row.get("role") not in ("user", "assistant") or content is None:
                continue
            cursor.understood |= row["role"] == "user"
            if row["role"] == "user" and (text := _query(text_of(content))):
                yield Turn(digest(text), text)
            if row["role"] == "assistant":
                yield from cursor.reply(text_of(content))
            for block in objects(content):
                if block.get("type") == "tool_use":
                    name = digest(str(block.get("input")))
                    tools.begin(cursor, name, string(block, "name"), block.get("input"))
                    yield from tools.finish(cursor, name, failed=False, exit_code=None)


def _query(message: str) -> str:
    """Attached files come first and may hold the tag too, so the last one counts."""
    _, tag, query = message.rpartition("<user_query>")
    return typed(query.partition("</user_query>")[0] if tag else message)


@lru_cache(maxsize=256)
def _folder_of(slug: str) -> str:
    """The folder that a slug was made from, found by walking down the folders that still exist."""
    drive = f"{slug[:1]}:{os.sep}" if os.name == "nt" else ""
    trails = [(drive or os.sep, slug.lower()[len(drive[:2]) :].strip("-"))]
    while trails:
        folder, rest = trails.pop()
        if not rest:
            return folder
        try:
            names = os.listdir(folder)
        except OSError:
            continue
        for name in names:
            part = _NOT_IN_A_SLUG.sub("-", name).strip("-").lower()
            if part and f"{rest}-".startswith(f"{part}-") and os.path.isdir(os.path.join(folder, name)):
                trails.append((os.path.join(folder, name), rest[len(part) + 1 :]))
    return ""
