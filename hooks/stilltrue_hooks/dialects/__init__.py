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
        def event(self, payload: Payload) -> Event | None:
            """None for what the harness did by itself, with no person behind it."""

        def answer(self, hook: str, context: str, message: str) -> Payload:
            """`hook` is start, prompt, tool or stop. Empty when there is nothing to say."""


def identify(arguments: list[str], payload: Payload) -> str:
    """Nested harnesses inherit each other's variables, so those only break a tie."""
    if arguments and arguments[0] in HARNESSES:
        return arguments[0]
    if "cursor_version" in payload or "workspace_roots" in payload:
        return "cursor"
    if payload.get("hook_event_name") == HARNESSES["devin"].compaction_event:
        return "devin"
    file = os.path.basename(str(payload.get("transcript_path")))
    if payload.get("hook_event_name") in ("BeforeAgent", "AfterAgent", "AfterTool", "PreCompress"):
        return "gemini"
    if "timestamp" in payload and file.startswith("session-"):
        return "gemini"
    if "turn_id" in payload or file.startswith("rollout-"):
        return "codex"
    if "transcript_path" in payload or ("cwd" in payload and "DEVIN_PROJECT_DIR" not in os.environ):
        return "claude-code"
    return "devin"


def load(harness: str) -> Dialect:
    name = f"{__name__}.{harness.replace('-', '_')}"
    module: Dialect = __import__(name, fromlist=["event"])
    return module
