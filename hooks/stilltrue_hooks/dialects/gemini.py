"""Gemini CLI."""

from __future__ import annotations

from stilltrue_hooks.dialects import claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.handlers.event import Event
    from stilltrue_hooks.wire import Payload

_EVENTS = {"start": "SessionStart", "prompt": "BeforeAgent"}
_REFERENCED_FILES = "\n--- Content from referenced files ---"


def event(payload: Payload) -> Event | None:
    found = claude_code.read("gemini", payload, "timestamp", "GEMINI_PROJECT_DIR")
    if found:
        found.prompt = found.prompt.partition(_REFERENCED_FILES)[0]
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    return claude_code.answer(hook, context, message, _EVENTS)
