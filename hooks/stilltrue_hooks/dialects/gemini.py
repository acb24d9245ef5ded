"""Gemini CLI."""

from stilltrue.config.harnesses import GEMINI
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects import claude_code
from stilltrue_hooks.wire import Payload

_EVENTS = {"start": "SessionStart", "prompt": "BeforeAgent", "tool": "AfterTool"}


def event(payload: Payload) -> Event | None:
    response = payload.get("tool_response")
    if isinstance(response, dict) and response.get("error"):
        return None  # Gemini drops the context of a failed call, so its notes would be lost.
    if payload.get("hook_event_name") == GEMINI.compaction_event and payload.get("trigger") != "manual":
        return None  # It fires before every model call, whether or not anything is compacted.
    found = claude_code.read(GEMINI, payload)
    if found:
        found.prompt = found.prompt.partition("\n" + GEMINI.attachment_mark)[0]
        # Its timestamp tells two prompts apart, but does not tie a tool call to one.
        found.turn = "" if "tool_name" in payload else found.turn
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    return claude_code.answer(hook, context, message, _EVENTS)
