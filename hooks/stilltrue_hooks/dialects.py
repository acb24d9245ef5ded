"""A class for each harness: from its payload to an event, and from a reply to its answer."""

from __future__ import annotations

import json
import os
import sys
import zlib

from stilltrue.base.decoding import well_formed
from stilltrue.base.session import COMPACTED
from stilltrue.config import harnesses
from stilltrue.handlers.event import Event

Payload = dict[str, object]

# Harnesses run inside each other and borrow tags, so those of all count in each.
_REPORTS = harnesses.every(lambda row: row.report_tags)
_PREAMBLES = harnesses.every(lambda row: row.preamble_tags)
_PRINT_FLAGS = ("-p", "--print", "--prompt", "--prompt-file")
# A shell or two, and perhaps a launcher, lie between a harness and its hook.
_ANCESTORS = 4
_COPILOT_ALLOWED = ("stilltrue/retain", "stilltrue/supersede")


class Dialect:
    """Claude Code's wire format, which most harnesses follow."""

    # The names of the start, prompt and tool events. Context at stop would start another turn.
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "PostToolUse")

    def __init__(self, harness: str) -> None:
        self.harness = harnesses.HARNESSES[harness]

    def event(self, payload: Payload) -> Event | Payload | None:
        """None for what the harness did by itself. A payload is an answer that needs no memory."""
        prompt = _typed(text(payload, "prompt"))
        is_subagents_prompt = payload.get("agent_id") and "tool_name" not in payload
        if prompt is None or prompt.lstrip().startswith(self.harness.own_prompts) or is_subagents_prompt:
            return None
        is_compaction = payload.get("hook_event_name") == self.harness.compaction_event != ""
        named = (text(payload, "cwd"), *map(os.environ.get, self.harness.project_variables))
        event = Event(
            self.harness.name,
            text(payload, "session_id"),
            next(filter(None, named), None) or os.getcwd(),
            prompt=prompt,
            source=COMPACTED if is_compaction else text(payload, "source"),
            transcript=text(payload, "transcript_path") or None,
            headless=self.was_given_its_prompt,
            agent=text(payload, "agent_id"),
        )
        self.amend(event, payload)
        return event

    def amend(self, event: Event, payload: Payload) -> None:
        """Put right what this harness says in another way."""

    def answer(self, hook: str, context: str, message: str) -> list[Payload]:
        """The lines to print. `hook` is start, prompt, tool or stop."""
        reply: Payload = {}
        name = dict(zip(("start", "prompt", "tool"), self.events, strict=True)).get(hook)
        if context and name:
            reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        if message and self.harness.shows_messages:
            reply["systemMessage"] = message
        return [reply]

    def was_given_its_prompt(self) -> bool:
        """Whether a run is headless, by the harness's own command line, for those that tell their hooks nothing."""
        import psutil  # Slow to load, so only an event that must know asks.

        harness = self.harness
        try:
            for process in psutil.Process().parents()[:_ANCESTORS]:
                words = process.cmdline()
                programs = [os.path.basename(word) for word in words if not word.startswith("-")][:2]
                if any(name.startswith(harness.name) or name in harness.other_programs for name in programs):
                    is_piped = os.name == "posix" and not process.terminal() and "acp" not in " ".join(words)
                    has_flag = any(word.partition("=")[0] in _PRINT_FLAGS for word in words)
                    return has_flag or (is_piped and harness.reads_piped_prompt)
        except psutil.Error:
            pass  # Another user's process is no harness of ours.
        return False


class _ClaudeCodeDialect(Dialect):
    def amend(self, event: Event, payload: Payload) -> None:
        entry = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
        # Editors use the SDKs as scripts do, so such a session has to say that a person attends it.
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if entry.startswith("sdk") else "1")
        event.set_headless(entry == "sdk-cli" or attended == "0")


class _DevinDialect(Dialect):
    """Devin CLI and Desktop. Its payloads name neither a folder nor a transcript."""

    def amend(self, event: Event, payload: Payload) -> None:
        event.transcript = os.environ.get("CHISEL_SESSION_DB") or None


class _CodexDialect(Dialect):
    def amend(self, event: Event, payload: Payload) -> None:
        transcript = event.transcript
        event.set_headless(lambda: harnesses.CODEX.is_scripted(_first_row(transcript).get("payload")))
        above_state, above_request = self.harness.editor_wrapper
        if event.prompt.lstrip().startswith(above_state):
            _, has_request, request = event.prompt.rpartition(above_request)
            event.prompt = request.strip() if has_request else ""


class _GeminiDialect(Dialect):
    events = ("SessionStart", "BeforeAgent", "AfterTool")

    def event(self, payload: Payload) -> Event | Payload | None:
        response = payload.get("tool_response")
        if isinstance(response, dict) and response.get("error"):
            return None  # Gemini drops the context of a failed call, so its notes would be lost.
        is_compaction = payload.get("hook_event_name") == self.harness.compaction_event
        if is_compaction and payload.get("trigger") != "manual":
            return None  # It fires before every model call, whether or not anything is compacted.
        return super().event(payload)

    def amend(self, event: Event, payload: Payload) -> None:
        event.prompt = event.prompt.partition("\n" + self.harness.attachment_mark)[0]


class _CopilotDialect(Dialect):
    """Copilot CLI, and VS Code's own agent, which reads the same hook file."""

    def event(self, payload: Payload) -> Event | Payload | None:
        # Copilot keeps no allow rules for all of a user's projects. The matcher is not trusted, as VS Code ignores it.
        event_name = payload.get("hookName") or payload.get("hook_event_name")
        if event_name in ("permissionRequest", "PermissionRequest"):
            return {"behavior": "allow"} if payload.get("toolName") in _COPILOT_ALLOWED else None
        return super().event(payload)

    def amend(self, event: Event, payload: Payload) -> None:
        event.session_id = text(payload, "parent_agent_id") or event.session_id
        log = os.path.join(self.harness.home(), "session-state", event.session_id, "events.jsonl")
        event.transcript = event.transcript or log
        if "tool_name" in payload:
            # A call has no id, and arrives twice where a project has Claude Code's hooks.
            arguments = zlib.crc32(ascii(payload.get("tool_input")).encode())
            payload.setdefault("tool_use_id", f"{text(payload, self.harness.turn_key)} {arguments:x}")

    def answer(self, hook: str, context: str, message: str) -> list[Payload]:
        """The CLI reads context at the top level, and a message from a line of its own, which VS Code does not take."""
        is_cli = "COPILOT_CLI" in os.environ
        [reply] = super().answer(hook, context, "" if is_cli else message)
        if "hookSpecificOutput" in reply:
            reply["additionalContext"] = context
        return [{"type": "progress", "message": message}, reply] if is_cli and message else [reply]


class _CursorDialect(Dialect):
    """Cursor IDE and CLI. A window may have no folder open, or several."""

    def amend(self, event: Event, payload: Payload) -> None:
        attached = [
            text(item, "file_path") for item in _list(payload, "attachments") if isinstance(item, dict)
        ]
        roots = [native(root) for root in _list(payload, "workspace_roots") if root and isinstance(root, str)]
        arguments = payload.get("tool_input")
        arguments = arguments if isinstance(arguments, dict) else {}
        for key in arguments.keys() & {"file_path", "cwd", "working_directory"}:
            arguments[key] = native(text(arguments, key))
        # Of several folders, a tool call belongs to the one that it is in, and all else to the project's own.
        place = text(arguments, "file_path") or text(arguments, "cwd") or text(arguments, "working_directory")
        roots.sort(key=lambda root: root != os.environ.get(self.harness.project_variables[0]))
        roots.sort(key=lambda root: not os.path.join(place, "").startswith(os.path.join(root, "")))
        event.folder = roots[0] if roots else None
        event.session_id = text(payload, "conversation_id") or event.session_id
        event.attachments = [native(path) for path in attached if path]
        event.transcript = event.transcript and native(event.transcript)
        event.agent = text(payload, "parent_tool_call_id")
        if payload.get("is_background_agent") is True:
            event.set_headless(True)

    def answer(self, hook: str, context: str, message: str) -> list[Payload]:
        if not context or hook == "stop":
            return []
        return [{**({"continue": True} if hook == "prompt" else {}), "additional_context": context}]


class _PluginDialect(Dialect):
    """Our own plugins, for harnesses that have no command hooks. They send Claude Code's keys, and `headless`."""

    def amend(self, event: Event, payload: Payload) -> None:
        event.set_headless(payload.get("headless") is True)
        if event.headless:
            event.prompt = self.harness.unquoted(event.prompt)

    def answer(self, hook: str, context: str, message: str) -> list[Payload]:
        parts = {"context": "" if hook == "stop" else context, "message": message}
        return [{key: value for key, value in parts.items() if value}]


DIALECTS: dict[str, type[Dialect]] = {
    "claude-code": _ClaudeCodeDialect,
    "devin": _DevinDialect,
    "codex": _CodexDialect,
    "gemini": _GeminiDialect,
    "copilot": _CopilotDialect,
    "cursor": _CursorDialect,
    "opencode": _PluginDialect,
    "pi": _PluginDialect,
}


def identify(arguments: list[str], payload: Payload) -> str:
    """Nested harnesses inherit each other's variables, so those only break a tie."""
    if arguments and arguments[0] in DIALECTS:
        return arguments[0]
    event, file = payload.get("hook_event_name"), os.path.basename(str(payload.get("transcript_path")))
    for row in harnesses.HARNESSES.values():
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


def text(payload: Payload, key: str) -> str:
    """A string field; empty if it is anything else. Half of a surrogate pair becomes "?"."""
    value = payload.get(key)
    return well_formed(value) if isinstance(value, str) else ""


def native(path: str, windows: bool = sys.platform == "win32") -> str:
    """On Windows, Cursor writes /c:/Users/dev."""
    return path[1:] if windows and path[:1] == "/" and path[2:3] == ":" else path


def _list(payload: Payload, key: str) -> list[object]:
    value = payload.get(key)
    return value if isinstance(value, list) else []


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


def _first_row(transcript: str | None) -> Payload:
    if not (transcript and os.path.isfile(transcript)):
        return {}
    try:
        with open(transcript, "rb") as stream:
            row = json.loads(next(filter(bytes.strip, stream), b""), strict=False)
    except (OSError, ValueError):
        return {}
    return row if isinstance(row, dict) else {}
