"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from stilltrue.config.harnesses import CODEX
from stilltrue.learn.readers import folders
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, head, rows, string, text_of
from stilltrue.learn.transcript import Call, Cursor, Entry, Transcript, Turn, in_file

_PROMPTS = ("UserMessage", "user_message")
_REPLIES = ("AgentMessage", "agent_message")
_SHELL_FLAGS = ("-c", "-lc", "-command", "/c")
_FILE_URL = re.compile(r"^file://(?:/(?=[A-Za-z]:))?")


class Codex:
    name = "codex"

    def find(self, session: str = "") -> Iterator[Transcript]:
        root = CODEX.home()
        for folder in ("sessions/*/*/*", "archived_sessions"):
            yield from folders.matching(self, root, folder + "/rollout-*{}.jsonl", session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        for row in head(path, 20):
            if row.get("type") in ("session_meta", "event_msg") and "payload" in row:
                meta = row["payload"] if row["type"] == "session_meta" else {}
                name = session or string(meta, "id") or Path(path).stem
                delegated = dig(meta, "thread_source") == "subagent" or bool(dig(meta, "source", "subagent"))
                folder, remote = string(meta, "cwd"), string(meta, "git", "repository_url")
                return [in_file(self.name, name, path, folder, delegated=delegated, remote=remote)]
        return []

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        state = cursor.state
        for row in rows(transcript.path, cursor, _is_bulk):
            payload = row.get("payload")
            if not isinstance(payload, dict):
                continue
            if row.get("type") == "session_meta" and not state:
                state["headless"] = _is_exec(payload)
            elif row.get("type") == "event_msg":
                # Older builds have the event itself where newer ones have an item.
                item = payload.get("item") if payload.get("type") == "item_completed" else payload
                cursor.understood |= dig(item, "type") in _PROMPTS
                if dig(item, "type") in _REPLIES:
                    yield from cursor.reply(text_of(dig(item, "content") or dig(item, "message")))
                elif dig(item, "type") == "thread_rolled_back":
                    count = dig(item, "num_turns")
                    yield from cursor.rewind(count if isinstance(count, int) else 0)
                elif isinstance(item, dict):
                    yield from _entries(row, item, cursor)


def is_scripted(path: str | None) -> bool:
    """Whether a session's file says that it is a headless run."""
    first = next(head(path, 1), {}) if path and os.path.isfile(path) else {}
    return _is_exec(first.get("payload"))


def _is_exec(meta: object) -> bool:
    return string(meta, "source") == "exec" or string(meta, "originator") == "codex_exec"


def _is_bulk(line: bytes) -> bool:
    """Response items repeat the events, and token counts say nothing."""
    return b'"response_item"' in line[:120] or b'"token_' in line[:120]


def _entries(row: Row, item: Row, cursor: Cursor) -> Iterator[Entry]:
    kind = item.get("type")
    name = string(item, "id") or string(item, "call_id")
    if kind in _PROMPTS:
        if text := typed(text_of(item.get("content") or item.get("message"))):
            name = name or digest(text)
            cursor.add_turn(name)
            yield Turn(name, text, bool(cursor.state.get("headless")), epoch_seconds(row, "timestamp"))
    elif kind in ("CommandExecution", "exec_command_end"):
        code = item.get("exit_code")
        folder = string(item, "cwd")
        if folder.startswith("file:"):
            folder = unquote(_FILE_URL.sub("", folder))
        yield Call(
            name, "shell", _command(item.get("command")), code if isinstance(code, int) else None, folder
        )
    elif kind in ("FileChange", "patch_apply_end") and isinstance(item.get("changes"), dict):
        yield from (Call(name, "edit", string(path), 0) for path in item["changes"])


def _command(argv: object) -> str:
    if not isinstance(argv, list):
        return string(argv)
    words = [string(word) for word in argv]
    return words[-1] if len(words) > 2 and words[-2].lower() in _SHELL_FLAGS else shlex.join(words)
