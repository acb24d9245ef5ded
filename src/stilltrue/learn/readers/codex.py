"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`."""

import re
import shlex
from urllib.parse import unquote

from stilltrue.config.harnesses import CODEX
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Call, Transcript

_SHELL_FLAGS = ("-c", "-lc", "-command", "/c")
_FILE_URL = re.compile(r"^file://(?:/(?=[A-Za-z]:))?")


class Codex(LineReader):
    name = "codex"

    def locations(self, session: str) -> list[tuple[str, str]]:
        name = f"rollout-*{session}.jsonl"
        return [(CODEX.home(), f"sessions/*/*/*/{name}"), (CODEX.home(), f"archived_sessions/{name}")]

    def header(self, row: Row, path: str) -> Transcript | None:
        if row.get("type") not in ("session_meta", "event_msg") or "payload" not in row:
            return None
        meta = row["payload"] if row["type"] == "session_meta" else {}
        delegated = dig(meta, "thread_source") == "subagent" or bool(dig(meta, "source", "subagent"))
        folder, remote = string(meta, "cwd"), string(meta, "git", "repository_url")
        return Transcript(self.name, string(meta, "id"), path, folder, delegated=delegated, remote=remote)

    def trim(self, line: bytes, with_replies: bool) -> bytes:
        """Response items repeat the events, and token counts say nothing."""
        return b"" if b'"response_item"' in line[:120] or b'"token_' in line[:120] else line

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        payload = row.get("payload")
        # Older builds have the event itself where newer ones have an item.
        item = dig(payload, "item") if dig(payload, "type") == "item_completed" else payload
        if row.get("type") == "session_meta":
            walk.state.setdefault("headless", CODEX.is_scripted(payload))
        elif row.get("type") == "event_msg" and isinstance(item, dict):
            _take_item(item, walk, epoch_seconds(row, "timestamp"))


def _take_item(item: Row, walk: Walk, at: float) -> None:
    kind, content = item.get("type"), item.get("content") or item.get("message")
    name = string(item, "id") or string(item, "call_id")
    if kind in ("UserMessage", "user_message"):
        walk.understood = True
        walk.prompt(name, text_of(content), at, headless=bool(walk.state.get("headless")))
    elif kind in ("AgentMessage", "agent_message"):
        walk.reply(text_of(content))
    elif kind == "thread_rolled_back" and isinstance(count := item.get("num_turns"), int) and count > 0:
        walk.withdraw(list(walk.turns)[-count:])
    elif kind in ("CommandExecution", "exec_command_end"):
        folder = string(item, "cwd")
        folder = unquote(_FILE_URL.sub("", folder)) if folder.startswith("file:") else folder
        status = code if isinstance(code := item.get("exit_code"), int) else None
        walk.ran(Call(name, "shell", _command(item.get("command")), status, folder))
    elif kind in ("FileChange", "patch_apply_end") and isinstance(item.get("changes"), dict):
        for path in item["changes"]:
            walk.ran(Call(name, "edit", string(path), 0))


def _command(argv: object) -> str:
    if not isinstance(argv, list):
        return string(argv)
    words = [string(word) for word in argv]
    return words[-1] if len(words) > 2 and words[-2].lower() in _SHELL_FLAGS else shlex.join(words)
