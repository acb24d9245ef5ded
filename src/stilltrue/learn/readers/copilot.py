"""Copilot: `~/.copilot/session-state/<session>/events.jsonl`. A subagent's rows are in it too, with `agentId`."""

from __future__ import annotations

from collections.abc import Iterator

from stilltrue.config.harnesses import COPILOT
from stilltrue.learn.readers import folders, tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import dig, digest, epoch_seconds, head, rows, string
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn, in_file


class Copilot:
    name = "copilot"

    def find(self, session: str = "") -> Iterator[Transcript]:
        return folders.matching(self, COPILOT.home(), "session-state/{}/events.jsonl", session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        starts = [row.get("data") for row in head(path, 1) if row.get("type") == "session.start"]
        return [
            in_file(self.name, session or string(data, "sessionId"), path, string(data, "context", "cwd"))
            for data in starts
        ]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        for row in rows(transcript.path, cursor):
            kind, data = row.get("type") if "agentId" not in row else None, row.get("data")
            call = string(data, "toolCallId")
            if kind == "user.message":
                cursor.understood = True
                # A skill, another agent and the autopilot send messages too.
                is_typed = dig(data, "source") in (None, "user") and not dig(data, "isAutopilotContinuation")
                if is_typed and (text := typed(string(data, "content"))):
                    name = string(row, "id") or digest(text)
                    cursor.add_turn(name)
                    yield Turn(name, text, at=epoch_seconds(row, "timestamp"))
            elif kind == "assistant.message":
                yield from cursor.reply(string(data, "content"))
            elif kind == "tool.execution_start":
                tools.begin(cursor, call, string(data, "toolName"), dig(data, "arguments"))
            elif kind == "tool.execution_complete":
                code = dig(data, "shellExecution", "exitCode")
                yield from tools.finish(cursor, call, failed=not dig(data, "success"), exit_code=code)
            elif kind == "session.snapshot_rewind":
                names, first = [name for name, _ in cursor.turns], string(data, "upToEventId")
                yield from cursor.rewind(len(names) - names.index(first) if first in names else 0)
