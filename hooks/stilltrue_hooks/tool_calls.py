"""A tool event's path or command. The harnesses name their tools differently, and the arguments nearly alike."""

import json
import os

from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.event import Event, ToolCall
from stilltrue_hooks.dialects import Payload, text

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_FOLDER_KEYS = ("dir_path", "cwd", "working_directory", "workdir")
_EDITING = ("write", "edit", "replace", "patch", "delete", "create")
_PATCH_VERBS = ("Update File", "Add File", "Delete File", "Move to")
_TRANSCRIPT_TAIL = 1 << 18
_MOST_FAILED = 3
_FAILURE, _CALL_ID = b'"content":"Exit code ', b'"tool_use_id":"'


def read(payload: Payload, event: Event) -> ToolCall:
    given = payload.get("tool_input")
    arguments = given if isinstance(given, dict) else {"input": given}
    name = text(payload, "tool_name").lower()
    # VS Code makes several edits in one call, as a list of such arguments.
    listed = [each for value in arguments.values() if isinstance(value, list) for each in value]
    parts = [part for part in (arguments, *listed) if isinstance(part, dict)]
    harness = HARNESSES[event.harness]
    named = filter(None, (text(part, key) for part in parts for key in _PATH_KEYS))
    paths = [path.removeprefix(harness.path_mark) for path in named]
    command = "" if "patch" in name else text(arguments, "command")
    # Devin does not document where its patch is, and Codex may also apply one through the shell.
    patches = [text(arguments, key) for key in (arguments if "patch" in name else ("command", "input"))]
    patched = [path for patch in patches if "*** Begin Patch" in patch for path in _patched(patch)]
    folder = next(filter(None, (text(arguments, key) for key in _FOLDER_KEYS)), "")
    edits = bool(patched) or any(word in name for word in _EDITING)
    call = ToolCall(text(payload, "tool_use_id"), [*paths, *patched], command, folder, edits=edits)
    if event.transcript and not harness.sends_failed_calls:
        call.failed = _failed_commands(event.transcript, event.agent)
    return call


def _patched(patch: str) -> list[str]:
    headers = (part[:1000].partition("\n")[0].partition(": ") for part in patch.split("\n*** ")[1:])
    return [path.strip() for verb, _, path in headers if verb in _PATCH_VERBS]


def _failed_commands(transcript: str, agent: str) -> dict[str, str]:
    """The commands that have lately failed in Claude Code, by the id of their call.

    It reports them under an event of their own, which would make Devin reject the settings file that both read.
    """
    if agent:
        transcript = os.path.join(os.path.splitext(transcript)[0], "subagents", f"agent-{agent}.jsonl")
    if not os.path.isfile(transcript):
        return {}
    try:
        with open(transcript, "rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
            tail = stream.read()
    except OSError:
        return {}
    rows = tail.split(b"\n") if _FAILURE in tail else []
    failed = [row.partition(_CALL_ID)[2].partition(b'"')[0] for row in rows if _FAILURE in row]
    calls = [call.decode(errors="replace") for call in failed[-_MOST_FAILED:] if call]
    return {call: _command(row, call) for call in calls for row in rows if f'"id":"{call}"'.encode() in row}


def _command(row: bytes, call: str) -> str:
    try:
        blocks = json.loads(row)["message"]["content"]
        return "".join(text(block["input"], "command") for block in blocks if block.get("id") == call)
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
