"""The description of how to install in one harness, and the parts that several harnesses share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stilltrue_installers import command
from stilltrue_installers.editor.text import decode
from stilltrue_installers.entries import SERVER, Hook, Rules, SettingsEntry
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import read
from stilltrue_installers.targets import SettingsFile

# Session start may have to rebuild the index.
SECONDS = {command.START: 30, command.PROMPT: 10, command.TOOL: 10, command.STOP: 10}
# What an install is whole without, each with what it brings.
TOOL_HOOK, COMPACTION_HOOK, SAVING = "tool", "compaction", "saving"
OPTIONS = {
    TOOL_HOOK: "notes with the files that the agent touches",
    COMPACTION_HOOK: "notes again after a compaction",
    SAVING: "leave for the agent to save notes without a question",
}
SAVING_TOOLS = ("retain", "supersede")
CLAUDE_EVENTS = {"SessionStart": command.START, "UserPromptSubmit": command.PROMPT, "Stop": command.STOP}


@dataclass(frozen=True)
class Spec:
    name: str
    title: str
    programs: tuple[str, ...]  # one of these on PATH, or one of the folders, shows that the harness is here
    folders: tuple[Callable[[Machine], Path], ...]
    # The files of an install in a project, or with None for the user. The first has the hooks.
    layout: Callable[[Machine, Path | None], list[SettingsFile]]
    # What the harness sends with every event, given a folder.
    payload: Callable[[str], dict[str, Any]] = lambda folder: {"cwd": folder, "transcript_path": None}
    # What keeps installed hooks from running, each with what the person must do about it.
    obstacles: Callable[[Machine, SettingsFile], list[str]] = lambda machine, hooks_file: []
    asks: bool = True  # before it calls an MCP tool that writes, unless the layout allows that
    windows_shell: str = "powershell"
    unapproved: Callable[[Machine, SettingsFile], bool] = lambda machine, hooks_file: False


def hooks(
    machine: Machine,
    events: dict[str, str],
    line: Callable[[str], str],
    *,
    per_second: int = 1,
    grouped: bool = True,
    typed: bool = True,
    **optional: tuple[str, str],
) -> list[SettingsEntry]:
    """`line` gives the command for a program. `optional` has an event and its matcher, by a key of `OPTIONS`.

    One event that a harness does not know may void its whole file, and Devin and Cursor also read Claude Code's.
    So none is registered for a failed tool call or a subagent's start.
    """

    def hook(program: str, event: str, matcher: str = "", option: str = "") -> SettingsEntry:
        handler = {"command": line(program), "timeout": SECONDS[program] * per_second}
        handler = {"type": "command", **handler} if typed else handler
        return Hook(
            ("hooks", event), handler, program, grouped, matcher, option, option not in machine.without
        )

    return [
        *(hook(program, event) for event, program in events.items()),
        *(
            hook(command.START if key == COMPACTION_HOOK else command.TOOL, *on, key)
            for key, on in optional.items()
        ),
    ]


def server(machine: Machine, home: str = "", **env: str) -> dict[str, Any]:
    """No shell starts a server. `home` is how the harness itself spells the home folder, if it can."""
    under_home = machine.from_home(SERVER) if home else None
    program = f"{home}/{under_home}" if under_home else machine.program(SERVER)
    return {"command": program, "args": ["mcp"], "env": {**command.CLEARED, **env}}


def allowed(machine: Machine, form: str = "{}") -> tuple[str, ...]:
    """The MCP tools that need no question, spelled in `form`. What they write passes the gate like any note."""
    return () if SAVING in machine.without else tuple(map(form.format, SAVING_TOOLS))


def allow_rules(machine: Machine, form: str = "mcp__stilltrue__{}") -> list[SettingsEntry]:
    return [Rules("allow", rules)] if (rules := allowed(machine, form)) else []


def comment_obstacle(title: str, path: Path) -> list[str]:
    """For a harness that reads plain JSON only."""
    try:
        json.loads(decode(read(path) or b"").strip() or "{}")
    except json.JSONDecodeError as error:
        return [f"{title} ignores all of {path} while it holds a comment. Remove line {error.lineno}'s."]
    return []
