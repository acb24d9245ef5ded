"""Devin CLI and Desktop. Its payloads name neither a folder nor a transcript."""

import os

from stilltrue.config.harnesses import DEVIN
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects import claude_code
from stilltrue_hooks.wire import Payload


def event(payload: Payload) -> Event | None:
    found = claude_code.read(DEVIN, payload)
    if found:
        found.transcript = os.environ.get("CHISEL_SESSION_DB") or None
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    return claude_code.answer(hook, context, "")
