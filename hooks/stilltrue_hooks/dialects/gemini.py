"""Gemini CLI."""

from __future__ import annotations

from stilltrue.config.harnesses import GEMINI
from stilltrue_hooks.dialects import claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.handlers.event import Event
    from stilltrue_hooks.wire import Payload

_EVENTS = {"start": "SessionStart", "prompt": "BeforeAgent"}


def event(payload: Payload) -> Event | None:
    found = claude_code.read(GEMINI, payload)
    if found:
        found.prompt = found.prompt.partition("\n" + GEMINI.attachment_mark)[0]
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    return claude_code.answer(hook, context, message, _EVENTS)
