"""A tool event's path or command. The harnesses name their tools differently, and the arguments nearly alike."""

from __future__ import annotations

from stilltrue.config.harnesses import CLAUDE_CODE
from stilltrue.handlers.event import Event, ToolCall
from stilltrue_hooks.dialects import failed_commands
from stilltrue_hooks.wire import Payload, text

_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_FOLDER_KEYS = ("dir_path", "cwd", "working_directory", "workdir")
_EDITING = ("write", "edit", "replace", "patch", "delete")
_PATCH_VERBS = ("Update File", "Add File", "Delete File", "Move to")


def read(payload: Payload, event: Event) -> ToolCall:
    given = payload.get("tool_input")
    arguments = given if isinstance(given, dict) else {"input": given}
    name = text(payload, "tool_name").lower()
    paths = [path for key in _PATH_KEYS if (path := text(arguments, key))]
    command = "" if "patch" in name else text(arguments, "command")
    # Devin does not document where its patch is, and Codex may also apply one through the shell.
    patches = [text(arguments, key) for key in arguments] if "patch" in name else [command]
    patched = [path for patch in patches if "*** Begin Patch" in patch for path in _patched(patch)]
    folder = next(filter(None, (text(arguments, key) for key in _FOLDER_KEYS)), "")
    edits = bool(patched) or any(word in name for word in _EDITING)
    call = ToolCall(text(payload, "tool_use_id"), [*paths, *patched], command, folder, edits=edits)
    if event.harness == CLAUDE_CODE.name and event.transcript:
        call.failed = failed_commands.read(event.transcript, event.agent)
    return call


def _patched(patch: str) -> list[str]:
    headers = (part[:1000].partition("\n")[0].partition(": ") for part in patch.split("\n*** ")[1:])
    return [path.strip() for verb, _, path in headers if verb in _PATCH_VERBS]
