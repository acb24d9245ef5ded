"""What the four executables share: whatever happens, print the harness's JSON or nothing, and exit 0."""

from __future__ import annotations

import os
import sys
import time

from stilltrue.base import heartbeat
from stilltrue.base.database import Database
from stilltrue.config.harnesses import HARNESSES
from stilltrue.errors import explain
from stilltrue.handlers.event import Event, Reply, note_compaction
from stilltrue_hooks import dialects, wire


def run(hook: str) -> None:
    # Until now the process has only computed, so its CPU time says when it began.
    began = time.monotonic() - time.process_time()
    arguments, probe = sys.argv[1:], os.environ.get("STILLTRUE_PROBE")
    harness, failure, db = heartbeat.UNKNOWN, "", heartbeat.database()
    try:
        data = wire.receive(wire.MAX_TOOL_PAYLOAD if hook == "tool" else wire.MAX_PAYLOAD)
        # A model command that a dream started must neither be primed nor be learned from.
        if os.environ.get("STILLTRUE_INSIDE") == "1":
            return
        payload = wire.parse(data)
        harness = dialects.identify(arguments, payload)
        payload["harness"] = harness  # for a dialect that several share
        event = dialects.load(harness).event(payload)
        if probe:
            _say(harness, hook, probe, "")
            return
        if not isinstance(event, Event):
            _print(wire.as_lines(event or {}))
            return
        if payload.get("hook_event_name") == HARNESSES[harness].compaction_event != "":
            note_compaction(event)
        elif hook == "tool":
            from stilltrue_hooks.dialects import tool_calls

            event.call = tool_calls.read(payload, event)
            _say(harness, hook, _reply(hook, event).context, "")
        elif _is_repeat(db, hook, event, data):
            return
        else:
            reply = _reply(hook, event)
            _say(harness, hook, reply.context, reply.message)
    except Exception as error:
        from stilltrue.base import log

        log.failure(f"{hook} hook", error)
        failure = explain(error).detail
    if not probe:
        heartbeat.record(db, harness, hook, time.monotonic() - began, failure)
    db.close()


def _is_repeat(db: Database, hook: str, event: Event, data: bytes) -> bool:
    session, has_id = (
        f"{event.harness} {event.session_id} {event.folder}",
        hook == "prompt" and bool(event.turn),
    )
    is_first = heartbeat.claim_event(db, session, hook.encode() + data, has_id=has_id)
    # Reading a transcript twice adds nothing, while a stop wrongly dropped would delay a lesson.
    # A compaction wipes what was said, however soon it comes again.
    return not (is_first or hook == "stop" or event.source == "compact")


def _reply(hook: str, event: Event) -> Reply:
    # Only this hook's handler is loaded: the others would cost it start-up time.
    name = "session_start" if hook == "start" else hook
    reply: Reply = __import__(f"stilltrue.handlers.{name}", fromlist=["handle"]).handle(event)
    return reply


def _say(harness: str, hook: str, context: str, message: str) -> None:
    answer, cap = dialects.load(harness).answer, HARNESSES[harness].most_output
    _print(wire.pack(lambda context, message: answer(hook, context, message), context, message, cap))


def _print(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
