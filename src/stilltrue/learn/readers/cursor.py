"""Cursor: `~/.cursor/projects/<slug>/agent-transcripts/<id>/<id>.jsonl`. It has no ids and no results."""

import os
import re
from functools import lru_cache

from stilltrue.config.harnesses import CURSOR
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, digest, objects, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

_NOT_IN_A_SLUG = re.compile(r"[^A-Za-z0-9]+")


class Cursor(LineReader):
    name = "cursor"

    def locations(self, session: str) -> list[tuple[str, str]]:
        return [
            (CURSOR.home(), f"projects/*/agent-transcripts/{inner}{session}.jsonl") for inner in ("*/", "")
        ]

    def header(self, row: Row, path: str) -> Transcript | None:
        if "role" not in row or "message" not in row or "type" in row:
            return None
        project, under, _ = os.path.abspath(path).rpartition(f"{os.sep}agent-transcripts{os.sep}")
        folder = _folder_of(os.path.basename(project)) if under else ""
        delegated = os.path.basename(os.path.dirname(path)) == "subagents"
        return Transcript(self.name, "", path, folder, delegated=delegated)

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        content = dig(row, "message", "content")
        if row.get("role") == "user" and content is not None:
            walk.understood = True
            # Attached files come first and may hold the tag too, so the last one counts.
            _, tag, query = text_of(content).rpartition("<user_query>")
            walk.prompt("", query.partition("</user_query>")[0] if tag else query)
        elif row.get("role") == "assistant":
            walk.reply(text_of(content))
            for block in objects(content, "tool_use"):
                name = digest(str(block.get("input")))
                walk.call(name, string(block, "name"), block.get("input"))
                walk.result(name, failed=False, exit_code=None)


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
