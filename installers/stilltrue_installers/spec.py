"""What a harness's installer has to say, and the parts that several share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stilltrue_installers import command
from stilltrue_installers.editor.text import decode
from stilltrue_installers.entries import SERVER, Hook
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import read
from stilltrue_installers.targets import JsonFile, Target

# Session start may have to rebuild the index.
SECONDS = {command.START: 30, command.PROMPT: 10, command.STOP: 10}
CLAUDE_EVENTS = {"SessionStart": command.START, "UserPromptSubmit": command.PROMPT, "Stop": command.STOP}


@dataclass(frozen=True)
class Layout:
    """The files of one install."""

    settings: JsonFile  # the one that holds the hooks
    others: tuple[Target, ...]

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.settings, *self.others)


@dataclass(frozen=True)
class Spec:
    name: str
    title: str
    programs: tuple[str, ...]  # one of these on PATH, or one of the folders, shows that the harness is here
    folders: tuple[Callable[[Machine], Path], ...]
    layout: Callable[[Machine, Path | None], Layout]  # for a project, or with None for the user
    payload: Callable[[str], dict[str, Any]]  # what the harness sends with every event, given a folder
    shell: str = "sh"
    windows_shell: str = "powershell"
    # What keeps installed hooks from running, each with what the person must do about it.
    obstacles: Callable[[Machine, Layout], list[str]] = lambda machine, layout: []
    unapproved: Callable[[Machine, Layout], bool] = lambda machine, layout: False


def grouped_hooks(events: dict[str, str], line: Callable[[str], str], per_second: int = 1) -> list[Hook]:
    """Hooks in Claude Code's shape. `line` gives the command for a program."""
    return [
        Hook(event, name, {"type": "command", "command": line(name), "timeout": SECONDS[name] * per_second})
        for event, name in events.items()
    ]


def server(machine: Machine, **env: str) -> dict[str, Any]:
    return {"command": machine.program(SERVER), "args": ["mcp"], "env": {**command.CLEARED, **env}}


def claude_payload(folder: str) -> dict[str, Any]:
    return {"cwd": folder, "transcript_path": None}


def comment_obstacle(title: str, path: Path) -> list[str]:
    """For a harness that reads plain JSON only."""
    try:
        json.loads(decode(read(path) or b"").strip() or "{}")
    except json.JSONDecodeError as error:
        return [f"{title} ignores all of {path} while it holds a comment. Remove line {error.lineno}'s."]
    return []
