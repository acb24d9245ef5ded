"""Our own plugins, for harnesses that have no command hooks.

They send Claude Code's keys, with `headless`, and read `context` and `message`.
"""

from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects import claude_code
from stilltrue_hooks.wire import Payload, text


def event(payload: Payload) -> Event | None:
    harness = HARNESSES[text(payload, "harness")]
    found = claude_code.read(harness, payload)
    if found:
        found.set_headless(payload.get("headless") is True)
        found.prompt = harness.unquoted(found.prompt) if found.headless else found.prompt
    return found


def answer(hook: str, context: str, message: str) -> Payload:
    parts = {"context": "" if hook == "stop" else context, "message": message}
    return {key: value for key, value in parts.items() if value}
