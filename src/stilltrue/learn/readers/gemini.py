"""Gemini: `~/.gemini/tmp/<project>/chats/session-<time>-<id8>.jsonl`, a log of updates to messages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from stilltrue.base import files
from stilltrue.config.harnesses import GEMINI
from stilltrue.learn.readers import folders, tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, head, objects, rows, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn, in_file

# The harness adds these lines after a command's own output.
_EXIT_CODE = re.compile(
    r"^Exit Code: (\d{1,5})\s*(?:^(?:Signal|Background PIDs|Process Group PGID): .*\s*)*(?:</\w+>\s*)?\Z",
    re.M,
)


class Gemini:
    name = "gemini"

    def find(self, session: str = "") -> Iterator[Transcript]:
        root = GEMINI.home()
        return folders.matching(self, root, "tmp/*/chats/session-*{}.jsonl", session, session[:8])

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        header = next((row for row in head(path, 5) if "projectHash" in row), {})
        if "projectHash" not in header:
            return []
        project = os.path.dirname(os.path.dirname(os.path.abspath(path)))
        folder = os.fsdecode(files.read(os.path.join(project, ".project_root")) or b"").strip()
        name = session or string(header, "sessionId") or Path(path).stem
        return [in_file(self.name, name, path, folder, delegated=header.get("kind") == "subagent")]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        log = _Log(cursor, transcript.folder)
        for row in rows(transcript.path, cursor):
            yield from log.apply(row)


class _Log:
    def __init__(self, cursor: Cursor, folder: str) -> None:
        self._cursor = cursor
        self._folder = folder
        # The ids of the messages in their order, and whether the person typed each.
        self._typed: dict[str, bool] = {}
        self._finished: set[str] = set()
        self._compressed = False

    def apply(self, row: Row) -> Iterator[Entry]:
        for message in (row, *objects(row.get("messages") or dig(row, "$set", "messages"))):
            yield from self._message(message)
        for update in objects(dig(row, "$patch", "updates")):
            if self._typed.get(string(update, "id")) and "displayContent" in update:
                yield Turn(update["id"], typed(text_of(update["displayContent"])))
        removed = dig(row, "$patch", "removeIds")
        if (rewound := string(row, "$rewindTo")) and rewound in self._typed:
            order = list(self._typed)
            removed = order[order.index(rewound) :]
        if isinstance(removed, list):
            # What a summary replaces was still said. What the person took back was not.
            if not self._compressed:
                yield from (Turn(name, "") for name in map(str, removed) if self._typed.pop(name, False))
            self._compressed = False

    def _message(self, row: Row) -> Iterator[Entry]:
        name = string(row, "id")
        if row.get("type") not in ("user", "gemini") or "content" not in row:
            return
        self._cursor.understood |= row["type"] == "user"
        self._typed.setdefault(name, False)
        if row["type"] == "gemini":
            yield from self._cursor.reply(text_of(row["content"]))
            yield from self._calls(row)
            return
        sent = text_of(row["content"])
        self._compressed |= "<state_snapshot>" in sent
        text = typed(text_of(row.get("displayContent")) or sent)
        # A stop hook's feedback is sent under the last prompt's display text.
        feedback = text not in sent and self._cursor.state.get("last") == digest(text)
        if text and not feedback:
            self._typed[name] = True
            self._cursor.state["last"] = digest(text)
            yield Turn(name or digest(text), text, at=epoch_seconds(row, "timestamp"))

    def _calls(self, row: Row) -> Iterator[Entry]:
        for call in objects(row.get("toolCalls")):
            name, status = string(call, "id"), call.get("status")
            if status not in ("success", "error") or name in self._finished:
                continue
            self._finished.add(name)
            results = objects(call.get("result"))
            output = string(results[0], "functionResponse", "response", "output") if results else ""
            found = _EXIT_CODE.search(output[-400:])
            code = int(found[1]) if found else 0 if status == "success" else None
            inner = string(call, "args", "dir_path")
            folder = os.path.normpath(os.path.join(self._folder, inner)) if inner else ""
            tools.begin(self._cursor, name, string(call, "name"), call.get("args"), folder)
            yield from tools.finish(self._cursor, name, failed=status == "error", exit_code=code)
