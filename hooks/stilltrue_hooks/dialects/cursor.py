"""Cursor IDE and CLI. A window may have no folder open, or several."""

import os
import sys

from stilltrue.config.harnesses import CURSOR
from stilltrue.handlers.event import Event
from stilltrue_hooks.dialects.claude_code import was_given_its_prompt
from stilltrue_hooks.wire import Payload, text


def event(payload: Payload) -> Event | None:
    prompt = text(payload, "prompt")
    if prompt.lstrip().startswith(CURSOR.own_prompts):
        return None
    attached = [text(item, "file_path") for item in _list(payload, "attachments") if isinstance(item, dict)]
    roots = [native(root) for root in _list(payload, "workspace_roots") if root and isinstance(root, str)]
    arguments = payload.get("tool_input")
    arguments = arguments if isinstance(arguments, dict) else {}
    for key in arguments.keys() & {"file_path", "cwd", "working_directory"}:
        arguments[key] = native(text(arguments, key))
    # Of several folders, a tool call belongs to the one that it is in, and all else to the project's own.
    place = text(arguments, "file_path") or text(arguments, "cwd") or text(arguments, "working_directory")
    roots.sort(key=lambda root: root != os.environ.get(CURSOR.project_variables[0]))
    roots.sort(key=lambda root: not os.path.join(place, "").startswith(os.path.join(root, "")))
    return Event(
        CURSOR.name,
        text(payload, "conversation_id") or text(payload, "session_id"),
        roots[0] if roots else None,
        prompt=prompt,
        attachments=tuple(native(path) for path in attached if path),
        transcript=native(text(payload, "transcript_path")) or None,
        # At session start this names no turn, and stays the same when the conversation is opened again.
        turn=text(payload, CURSOR.turn_key) if prompt or "tool_name" in payload else "",
        headless=payload.get("is_background_agent") is True or (lambda: was_given_its_prompt(CURSOR)),
        shows_messages=CURSOR.shows_messages,
        agent=text(payload, "parent_tool_call_id"),
    )


def answer(hook: str, context: str, message: str) -> Payload:
    if not context or hook == "stop":
        return {}
    return {**({"continue": True} if hook == "prompt" else {}), "additional_context": context}


def native(path: str, windows: bool = sys.platform == "win32") -> str:
    """On Windows, Cursor writes /c:/Users/dev."""
    return path[1:] if windows and path[:1] == "/" and path[2:3] == ":" else path


def _list(payload: Payload, key: str) -> list[object]:
    value = payload.get(key)
    return value if isinstance(value, list) else []
