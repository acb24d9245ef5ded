"""Codex CLI."""

from __future__ import annotations

from stilltrue.config.harnesses import CODEX
from stilltrue_hooks.dialects import claude_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.handlers.event import Event
    from stilltrue_hooks.wire import Payload

answer = claude_code.answer


def event(payload: Payload) -> Event | None:
    return claude_code.read(CODEX, payload)
