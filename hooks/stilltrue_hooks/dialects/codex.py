"""Codex CLI."""

from stilltrue.config.harnesses import CODEX
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects import claude_code
from stilltrue_hooks.wire import Payload

answer = claude_code.answer


def event(payload: Payload) -> Event | None:
    found = claude_code.read(CODEX, payload)
    if not found:
        return None
    found.set_headless(lambda: _is_scripted(found.transcript))
    if found.prompt.lstrip().startswith(CODEX.editor_wrapper[0]):
        _, has_request, request = found.prompt.rpartition(CODEX.editor_wrapper[1])
        found.prompt = request.strip() if has_request else ""
    return found


def _is_scripted(transcript: str | None) -> bool:
    from stilltrue.learn.readers.codex import is_scripted

    return is_scripted(transcript)
