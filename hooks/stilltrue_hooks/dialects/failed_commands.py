"""The commands that have lately failed in Claude Code, read from its transcript.

It reports them under an event of their own, which would make Devin reject the settings file that both read.
"""

from __future__ import annotations

import json
import os

from stilltrue_hooks.wire import text

_TAIL = 1 << 18
_MOST = 3
_MARK = b'"content":"Exit code '
_ID = b'"tool_use_id":"'


def read(transcript: str, agent: str) -> dict[str, str]:
    """Each command, by the id of its call."""
    if agent:
        transcript = os.path.join(os.path.splitext(transcript)[0], "subagents", f"agent-{agent}.jsonl")
    if not os.path.isfile(transcript):
        return {}
    found = {}
    try:
        with open(transcript, "rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL))
            tail = stream.read()
    except OSError:
        return {}
    at = len(tail)
    for _ in range(_MOST):
        if (at := tail.rfind(_MARK, 0, at)) < 0:
            break
        call = _row(tail, at).partition(_ID)[2].partition(b'"')[0]
        if call and (began := tail.rfind(b'"id":"%s"' % call, 0, at)) >= 0:
            found[call.decode(errors="replace")] = _command(_row(tail, began), call.decode(errors="replace"))
    return found


def _row(tail: bytes, at: int) -> bytes:
    end = tail.find(b"\n", at)
    return tail[tail.rfind(b"\n", 0, at) + 1 : end if end >= 0 else None]


def _command(row: bytes, call: str) -> str:
    try:
        blocks = json.loads(row)["message"]["content"]
        return "".join(text(block["input"], "command") for block in blocks if block.get("id") == call)
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
