"""What the four executables share: whatever happens, print the harness's JSON or nothing, and exit 0."""

from __future__ import annotations

import json
import os
import sys
import time

from stilltrue.base import heartbeat
from stilltrue.base.database import Database
from stilltrue.base.decoding import decode
from stilltrue.base.session import COMPACTED
from stilltrue.errors import StilltrueError, explain
from stilltrue.handlers.event import Event, Reply
from stilltrue_hooks.dialects import DIALECTS, Dialect, Payload, identify

# Only a tool event may be larger. It can carry a file five times over: as it was, as it is, and as a diff.
_MAX_PAYLOAD = 16 << 20
_MAX_MESSAGE = 4000


def run(hook: str) -> None:
    # Until now the process has only computed, so its CPU time says when it began.
    began = time.monotonic() - time.process_time()
    arguments, probe = sys.argv[1:], os.environ.get("STILLTRUE_PROBE")
    harness, failure, db = heartbeat.UNKNOWN, "", heartbeat.database()
    try:
        data = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        if len(data) > _MAX_PAYLOAD and hook != "tool":
            raise StilltrueError("too-large", f"Skipped a payload of over {_MAX_PAYLOAD >> 20} MiB.")
        # A model command that a dream started must neither be primed nor be learned from.
        if os.environ.get("STILLTRUE_INSIDE") == "1":
            return
        payload = _parse(data)
        harness = identify(arguments, payload)
        dialect = DIALECTS[harness](harness)
        event = dialect.event(payload)
        if probe:
            _print(pack(dialect, hook, Reply(probe)))
            return
        if not isinstance(event, Event):
            _print(_as_lines([event or {}]))
            return
        has_id = hook == "prompt" and bool(payload.get(dialect.harness.turn_key))
        if _is_repeat(db, hook, event, data, has_id):
            return
        _print(pack(dialect, hook, _reply(hook, event, payload)))
    except Exception as error:
        from stilltrue.base import log

        log.failure(f"{hook} hook", error)
        failure = explain(error).detail
    if not probe:
        heartbeat.record(db, harness, hook, time.monotonic() - began, failure)
    db.close()


def _is_repeat(db: Database, hook: str, event: Event, data: bytes, has_id: bool) -> bool:
    if hook == "tool":
        return False  # Calls run side by side, so their handler tells them apart.
    session = f"{event.harness} {event.session_id} {event.folder}"
    is_first = heartbeat.claim_event(db, session, hook.encode() + data, has_id=has_id)
    # Reading a transcript twice adds nothing, while a stop wrongly dropped would delay a lesson.
    # A compaction wipes what was said, however soon it comes again.
    return not (is_first or hook == "stop" or event.source in ("compact", COMPACTED))


def _reply(hook: str, event: Event, payload: Payload) -> Reply:
    if hook == "tool":
        from stilltrue_hooks import tool_calls

        event.call = tool_calls.read(payload, event)
    # Only this hook's handler is loaded: the others would cost it start-up time.
    name = "session_start" if hook == "start" else hook
    reply: Reply = __import__(f"stilltrue.handlers.{name}", fromlist=["handle"]).handle(event)
    return reply


def _parse(data: bytes) -> Payload:
    try:
        # Cursor on Windows may send a second byte order mark, and some harnesses leave control characters unescaped.
        payload = json.loads(decode(data, "replace").removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise StilltrueError("bad-payload", f"Standard input ({len(data)} bytes) is not a JSON object.")
    return payload


def pack(dialect: Dialect, hook: str, reply: Reply) -> bytes:
    """The answer within the cap, or nothing.

    The memory fits its text to the cap, but JSON's escapes can take it over. Whole lines then go from the
    end, where the least urgent are. The last line, which closes the frame, stays.
    """
    lines, message, cap = reply.context.split("\n"), reply.message[:_MAX_MESSAGE], dialect.harness.most_output
    # A character may take 12 bytes, and a message that fills the cap would cost the whole answer.
    while message and len(_encoded(message)) > cap - 1000:
        message = message[:-100]
    for dropped in range(len(lines)):
        kept = (
            [*lines[: -dropped - 1], f"({dropped} more lines did not fit.)", lines[-1]] if dropped else lines
        )
        data = _as_lines(dialect.answer(hook, "\n".join(kept), message))
        if len(data) <= cap:
            return data
    return b""


def _as_lines(answer: list[Payload]) -> bytes:
    return b"".join(_encoded(line) + b"\n" for line in answer if line)


def _encoded(value: object) -> bytes:
    """A Windows shell between us and the harness may not speak UTF-8."""
    return json.dumps(value, ensure_ascii=sys.platform == "win32", separators=(",", ":")).encode(
        errors="replace"
    )


def _print(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
