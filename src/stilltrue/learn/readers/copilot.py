"""Copilot: `~/.copilot/session-state/<session>/events.jsonl`. A subagent's rows are in it too, with `agentId`."""

from stilltrue.config.harnesses import COPILOT
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, string
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript


class Copilot(LineReader):
    name = "copilot"

    def locations(self, session: str) -> list[tuple[str, str]]:
        return [(COPILOT.home(), f"session-state/{session}/events.jsonl")]

    def header(self, row: Row, path: str) -> Transcript | None:
        session, folder = string(row, "data", "sessionId"), string(row, "data", "context", "cwd")
        return Transcript(self.name, session, path, folder) if row.get("type") == "session.start" else None

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        kind, data = row.get("type") if "agentId" not in row else None, row.get("data")
        call = string(data, "toolCallId")
        if kind == "user.message":
            walk.understood = True
            # A skill, another agent and the autopilot send messages too.
            if dig(data, "source") in (None, "user") and not dig(data, "isAutopilotContinuation"):
                walk.prompt(string(row, "id"), string(data, "content"), epoch_seconds(row, "timestamp"))
        elif kind == "assistant.message":
            walk.reply(string(data, "content"))
        elif kind == "tool.execution_start":
            walk.call(call, string(data, "toolName"), dig(data, "arguments"))
        elif kind == "tool.execution_complete":
            walk.result(
                call, failed=not dig(data, "success"), exit_code=dig(data, "shellExecution", "exitCode")
            )
        elif kind == "session.snapshot_rewind":
            walk.rewind_to(string(data, "upToEventId"))
