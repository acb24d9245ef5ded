"""The harnesses' tools by what they do, and the pairing of a call with its result."""

from __future__ import annotations

from typing import Literal, cast

from stilltrue.learn.readers.rows import string
from stilltrue.learn.transcript import Call, Cursor

Kind = Literal["shell", "read", "edit"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("bash", "powershell", "shell", "exec", "run_shell_command"), "shell"),
    **dict.fromkeys(("read", "read_file", "view"), "read"),
    **dict.fromkeys(("edit", "multiedit", "write", "write_file", "replace", "strreplace", "create"), "edit"),
}
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "path")
_LONGEST_TARGET = 2000
_MOST_OPEN = 64


def begin(cursor: Cursor, call_id: str, tool: str, arguments: object, folder: str = "") -> None:
    """Keep a call until its result comes. Other tools than a shell, a reader or an editor are left out."""
    kind = _KINDS.get(tool.lower())
    if kind is None:
        return
    keys = ("command",) if kind == "shell" else _PATH_KEYS
    target = next(filter(None, (string(arguments, key) for key in keys)), "")
    if target:
        cursor.open_calls[call_id] = [kind, target[:_LONGEST_TARGET], folder]
        if len(cursor.open_calls) > _MOST_OPEN:
            del cursor.open_calls[next(iter(cursor.open_calls))]


def finish(cursor: Cursor, call_id: str, *, failed: bool, exit_code: object, folder: str = "") -> list[Call]:
    """The call that a result belongs to, if it was kept. A command without an exit code did not run."""
    if call_id not in cursor.open_calls:
        return []
    kind, target, began_in = cursor.open_calls.pop(call_id)
    status = (exit_code if isinstance(exit_code, int) else None) if kind == "shell" else int(failed)
    return [Call(call_id, cast(Kind, kind), target, status, folder or began_in)]
