"""Copilot CLI, and VS Code's own agent, which reads the same hook file."""

import os
import zlib

from stilltrue.config.harnesses import COPILOT
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects import claude_code
from stilltrue_hooks.wire import Payload, text

_ALLOWED = ("stilltrue/retain", "stilltrue/supersede")


def event(payload: Payload) -> Event | Payload | None:
    # Copilot keeps no allow rules for all of a user's projects. The matcher is not trusted, as VS Code ignores it.
    if (
        payload.get("hookName") == "permissionRequest"
        or payload.get("hook_event_name") == "PermissionRequest"
    ):
        return {"behavior": "allow"} if payload.get("toolName") in _ALLOWED else None
    found = claude_code.read(COPILOT, payload)
    if not found:
        return None
    found.session_id = text(payload, "parent_agent_id") or found.session_id
    log = os.path.join(COPILOT.home(), "session-state", found.session_id, "events.jsonl")
    found.transcript = found.transcript or log
    if "tool_name" in payload:
        # A call has no id, and arrives twice where a project has Claude Code's hooks.
        arguments = zlib.crc32(ascii(payload.get("tool_input")).encode())
        payload.setdefault("tool_use_id", f"{found.turn} {arguments:x}")
        found.turn = ""
    return found


def answer(hook: str, context: str, message: str) -> Payload | list[Payload]:
    """The CLI reads context at the top level, and a message from a line of its own. VS Code takes no such line."""
    is_cli = "COPILOT_CLI" in os.environ
    reply = claude_code.answer(hook, context, "" if is_cli else message)
    if "hookSpecificOutput" in reply:
        reply["additionalContext"] = context
    return [{"type": "progress", "message": message}, reply] if is_cli and message else reply
