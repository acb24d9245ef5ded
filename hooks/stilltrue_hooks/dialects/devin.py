"""Devin CLI and Desktop. Its payloads name neither a folder nor a transcript."""

from __future__ import annotations

import os

from stilltrue_hooks.dialects import claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.handlers.event import Event
    from stilltrue_hooks.wire import Payload


def event(payload: Payload) -> Event | None:
    found = claude_code.read("devin", payload, "prompt_id", "DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    if found:
        found.transcript = os.environ.get("CHISEL_SESSION_DB") or None
        found.shows_messages = False
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    return claude_code.answer(hook, context, "")
