"""A Devin session is a tree of messages, whichever store holds it. Only one chain of it was really said."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from stilltrue.learn.readers import tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, objects, parse, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Turn

# A node's parent, and the node that it summarises.
Links = tuple[object, object]
_LONGEST_REPLY = 4000


class DevinMessage:
    """The little of a message that matters, so that a long session fits in memory."""

    __slots__ = ("answers", "at", "calls", "exit_code", "failed", "folder", "id", "reply", "role", "typed")

    def __init__(self, row: Row) -> None:
        extensions = dig(row, "metadata", "extensions")
        terminal = dig(extensions, "chisel/terminal_output")
        self.id, self.role, self.typed = string(row, "message_id"), string(row, "role"), _typed_text(row)
        self.reply = text_of(row.get("content"))[-_LONGEST_REPLY:] if self.role == "assistant" else ""
        self.calls = [
            (string(call, "id"), string(call, "name"), tools.essentials(_arguments(call)))
            for call in objects(row.get("tool_calls"))
        ]
        self.at = epoch_seconds(row, "metadata", "created_at") if self.typed else 0
        self.answers = string(row, "tool_call_id")
        self.failed = dig(extensions, "chisel/tool_result_meta", "success") is False
        self.exit_code = dig(terminal, "exit", "exit_code")
        self.folder = string(terminal, "cwd")


def chain(tip: object, links: Callable[[int], Links | None], last_read: object = None) -> list[int]:
    """The nodes that lead to `tip`, oldest first, through compactions and back to `last_read`."""
    walked: dict[int, None] = {}
    waiting = [tip]
    while waiting:
        node = waiting.pop()
        if node == last_read and node is not None:
            break
        if isinstance(node, int) and node not in walked and (found := links(node)):
            walked[node] = None
            # The turns before a compaction come first; the summary's parents are only a fallback.
            waiting += found
    return list(reversed(walked))


def entries(messages: Iterable[DevinMessage], cursor: Cursor) -> Iterator[Entry]:
    seen: set[str] = set()
    for message in messages:
        if message.id in seen or not message.role:
            continue
        if message.id:
            seen.add(message.id)
        cursor.understood |= message.role == "user"
        if message.typed:
            yield Turn(message.id or digest(message.typed), message.typed, at=message.at)
        yield from cursor.reply(message.reply)
        for call in message.calls:
            tools.begin(cursor, *call)
        yield from tools.finish(
            cursor, message.answers, failed=message.failed, exit_code=message.exit_code, folder=message.folder
        )


def _typed_text(message: Row) -> str:
    extensions = dig(message, "metadata", "extensions")
    if message.get("role") != "user" or not dig(message, "metadata", "is_user_input"):
        return ""
    if dig(extensions, "subagent/handoff") is not None:
        return ""
    # `content` has skills expanded in it; the blocks are what was typed.
    return typed(text_of(dig(extensions, "chisel/acp-content-blocks") or message.get("content")))


def _arguments(call: Row) -> object:
    arguments = call.get("arguments")
    return parse(arguments) if isinstance(arguments, str) else arguments
