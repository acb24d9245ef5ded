"""One module per harness: from its payload to an event, and from a reply to its answer."""

from __future__ import annotations

import os

from stilltrue.config.harnesses import HARNESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from stilltrue.handlers.event import Event
    from stilltrue_hooks.wire import Payload

    class Dialect(Protocol):
        def event(self, payload: Payload) -> Event | Payload | None:
            """None for what the harness did by itself. A payload is an answer that needs no memory."""

        def answer(self, hook: str, context: str, message: str) -> Payload | list[Payload]:
            """`hook` is start, prompt, tool or stop. Empty when there is nothing to say. A list is several lines."""


def identify(arguments: list[str], payload: Payload) -> str:
    """Nested harnesses inherit each other's variables, so those only break a tie."""
    if arguments and arguments[0] in HARNESSES:
        return arguments[0]
    event, file = payload.get("hook_event_name"), os.path.basename(str(payload.get("transcript_path")))
    for row in HARNESSES.values():
        if (
            event in row.own_events
            or file.startswith(row.transcript_prefixes)
            or payload.keys() & row.own_keys
        ):
            return row.name
    # These two send no key of their own.
    if "transcript_path" in payload or ("cwd" in payload and "DEVIN_PROJECT_DIR" not in os.environ):
        return "claude-code"
    return "devin"


def load(harness: str) -> Dialect:
    name = f"{__name__}.{HARNESSES[harness].dialect or harness.replace('-', '_')}"
    module: Dialect = __import__(name, fromlist=["event"])
    return module
