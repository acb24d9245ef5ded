"""Bytes in and bytes out, the same for every harness."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

from stilltrue.base.decoding import decode, well_formed
from stilltrue.errors import StilltrueError

Payload = dict[str, object]

MAX_PAYLOAD = 16 << 20
# A tool event may carry a file five times over: as it was, as it is, and as a diff.
MAX_TOOL_PAYLOAD = 128 << 20
_MAX_MESSAGE = 4000
_CHUNK = 1 << 16


def receive(limit: int) -> bytes:
    """All of stdin, read to its end even when it is too long, so that the harness's write does not fail."""
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    chunks, size = [], 0
    while chunk := sys.stdin.buffer.read(_CHUNK):
        size += len(chunk)
        if size <= limit:
            chunks.append(chunk)
    if size > limit:
        raise StilltrueError("too-large", f"The payload is over {limit >> 20} MiB, and was skipped.")
    return b"".join(chunks)


def parse(data: bytes) -> Payload:
    try:
        # Cursor on Windows may send a second byte order mark, and some harnesses leave control characters unescaped.
        payload = json.loads(decode(data, "replace").removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise StilltrueError("bad-payload", f"Standard input ({len(data)} bytes) is not a JSON object.")
    return payload


def text(payload: Payload, key: str) -> str:
    """A string field; empty if it is anything else. Half of a surrogate pair becomes "?"."""
    value = payload.get(key)
    return well_formed(value) if isinstance(value, str) else ""


def pack(
    answer: Callable[[str, str], Payload | list[Payload]], context: str, message: str, cap: int
) -> bytes:
    """The answer within the cap, or nothing.

    The memory fits its text to the cap, but JSON's escapes can take it over. Whole lines then go from the
    end, where the least urgent are. The last line, which closes the frame, stays.
    """
    lines, message = context.split("\n"), message[:_MAX_MESSAGE]
    # A character may take 12 bytes, and a message that fills the cap would cost the whole answer.
    while message and len(_encoded(message)) > cap - 1000:
        message = message[:-100]
    for dropped in range(len(lines)):
        kept = (
            [*lines[: -dropped - 1], f"({dropped} more lines did not fit.)", lines[-1]] if dropped else lines
        )
        data = as_lines(answer("\n".join(kept), message))
        if len(data) <= cap:
            return data
    return b""


def as_lines(reply: Payload | list[Payload]) -> bytes:
    return b"".join(
        _encoded(each) + b"\n" for each in (reply if isinstance(reply, list) else [reply]) if each
    )


def _encoded(value: object) -> bytes:
    """A Windows shell between us and the harness may not speak UTF-8."""
    return json.dumps(value, ensure_ascii=sys.platform == "win32", separators=(",", ":")).encode(
        errors="replace"
    )
