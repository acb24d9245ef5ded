"""Claude Code, whose wire format Devin, Codex and Gemini follow."""

import os

from stilltrue.config import harnesses
from stilltrue.handlers.event import Event
from stilltrue_hooks.wire import Payload, text

_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PostToolUse"}
# Harnesses run inside each other and borrow tags, so those of all count in each.
_REPORTS = harnesses.every(lambda row: row.report_tags)
_PREAMBLES = harnesses.every(lambda row: row.preamble_tags)


def event(payload: Payload) -> Event | None:
    found = read(harnesses.CLAUDE_CODE, payload)
    if found:
        entry = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
        # Editors use the SDKs as scripts do, so such a session has to say that a person attends it.
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if entry.startswith("sdk") else "1")
        found.set_headless(entry == "sdk-cli" or attended == "0")
    return found


def read(harness: harnesses.Harness, payload: Payload) -> Event | None:
    prompt = _typed(text(payload, "prompt"))
    if prompt is None or (payload.get("agent_id") and "tool_name" not in payload):
        return None
    named = (text(payload, "cwd"), *(os.environ.get(name) for name in harness.project_variables))
    return Event(
        harness.name,
        text(payload, "session_id"),
        next(filter(None, named), None) or os.getcwd(),
        prompt=prompt,
        source=text(payload, "source"),
        transcript=text(payload, "transcript_path") or None,
        turn=text(payload, harness.turn_key),
        headless=lambda: was_given_its_prompt(harness),
        shows_messages=harness.shows_messages,
        pasted="<pasted_content" in prompt,
        agent=text(payload, "agent_id"),
    )


def answer(hook: str, context: str, message: str, events: dict[str, str] = _EVENTS) -> Payload:
    reply: Payload = {}
    # Context at stop would start another turn.
    if context and hook in events:
        reply["hookSpecificOutput"] = {"hookEventName": events[hook], "additionalContext": context}
    if message:
        reply["systemMessage"] = message
    return reply


def was_given_its_prompt(harness: harnesses.Harness) -> bool:
    from stilltrue_hooks import ancestors

    return ancestors.was_given_its_prompt(harness)


def _typed(prompt: str) -> str | None:
    """The person's part of a prompt; None if they had no part in it."""
    for tag in (*_PREAMBLES, *_REPORTS) if "<" in prompt[:100] else ():
        if prompt.lstrip().startswith((f"<{tag}>", f"<{tag} ")):
            _, closed, rest = prompt.partition(f"</{tag}>")
            if closed and tag in _REPORTS:
                return None
            if closed:
                prompt = rest.lstrip()
    return prompt
