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
_LARGE = 1 << 18
_NEEDED = (b'"session_id":', b'"cwd":', b'"hook_event_name":', b'"tool_name":')
# Where to cut, what else must have come by then, and what closes the JSON.
_CUTS = ((b'"content":', b'"file_path":', b"null}}"), (b'"tool_response":', b'"tool_input":', b"null}"))
MAX_OUTPUT = 9000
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
    """A large file or tool result is not read, if all that a hook needs stands before it."""
    for mark, needed, closing in _CUTS if len(data) > _LARGE else ():
        head = data[: max(data.find(mark), 0)]
        if all(key in head for key in (*_NEEDED, needed)):
            try:
                return _parse(head + mark + closing)
            except StilltrueError:
                pass  # The key stood at another depth.
    return _parse(data)


def _parse(data: bytes) -> Payload:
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


def pack(answer: Callable[[str, str], Payload], context: str, message: str) -> bytes:
    """The answer as one line within the cap, or nothing.

    The memory fits its text to the cap, but JSON's escapes can take it over. Whole lines then go from the
    end, where the least urgent are. The last line, which closes the frame, stays.
    """
    lines, message = context.split("\n"), message[:_MAX_MESSAGE]
    # A character may take 12 bytes, and a message that fills the cap would cost the whole answer.
    while message and len(_encoded(message)) > MAX_OUTPUT - 1000:
        message = message[:-100]
    for dropped in range(len(lines)):
        kept = (
            [*lines[: -dropped - 1], f"({dropped} more lines did not fit.)", lines[-1]] if dropped else lines
        )
        reply = answer("\n".join(kept), message)
        data = _encoded(reply) + b"\n" if reply else b""
        if len(data) <= MAX_OUTPUT:
            return data
    return b""


def _encoded(value: object) -> bytes:
    """A Windows shell between us and the harness may not speak UTF-8."""
    return json.dumps(value, ensure_ascii=sys.platform == "win32", separators=(",", ":")).encode(
        errors="replace"
    )
