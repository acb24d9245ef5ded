"""The description of how to install in one harness, and the parts that several harnesses share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stilltrue_installers import command
from stilltrue_installers.editor.text import decode
from stilltrue_installers.entries import SERVER, Hook, Rules
from stilltrue_installers.machine import Machine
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


class Spec:
    """How to install in one harness: in `project`, or with None for the user. The defaults are Claude Code's."""

    name: str
    title: str
    programs: tuple[str, ...] = ()  # one of these on PATH shows that the harness is here
    # The variable that moves the user's folder of settings, and then that folder's usual place in their home.
    home: tuple[str, ...]
    project_folder: str
    # For a session's start, a prompt and a stop. One event that a harness does not know may void its whole file, and
    # Devin and Cursor also read Claude Code's. So none is registered for a failed tool call or a subagent's start.
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop")
    # The optional hooks, each as an event and its matcher.
    tool: tuple[str, str]
    compaction: tuple[str, str] | None = None
    saving: tuple[str, str] | None = None
    grouped = True  # handlers are nested in matcher groups
    typed = True  # a handler says that it is a command
    per_second = 1  # the unit of a timeout
    asks = True  # before it calls an MCP tool that writes, unless the install allows that
    windows_shell = "powershell"
    # What follows a hook's command, elsewhere and on Windows. Some harnesses block or loop when one fails to start.
    tails = ("", "")

    def __init__(self, machine: Machine, project: Path | None = None) -> None:
        self.machine, self.project = machine, project
        self.folder = project / self.project_folder if project else self.homes()[0]

    def homes(self) -> list[Path]:
        """The user's folder of settings, then any other that shows that the harness is here."""
        return [self.machine.folder(*self.home)]

    def files(self) -> list[SettingsFile]:
        """The first has the hooks."""
        raise NotImplementedError

    def payload(self, folder: str) -> dict[str, Any]:
        """What the harness sends with every event."""
        return {"cwd": folder, "transcript_path": None}

    def obstacles(self, hooks_file: SettingsFile) -> list[str]:
        """What keeps installed hooks from running, each with what the person must do about it."""
        return []

    def is_unapproved(self) -> bool:
        return False

    def hooks(self) -> list[Hook]:
        programs = (command.START, command.PROMPT, command.STOP, command.STOP)
        found = [self._hook(program, event) for event, program in zip(self.events, programs, strict=False)]
        found.append(self._hook(command.TOOL, *self.tool, TOOL_HOOK))
        if self.compaction:
            found.append(self._hook(command.START, *self.compaction, COMPACTION_HOOK))
        if self.saving:
            found.append(self._hook(command.TOOL, *self.saving, SAVING))
        return found

    def server(self, home: str = "", **env: str) -> dict[str, Any]:
        """No shell starts a server. `home` is how the harness itself spells the home folder, if it can."""
        under_home = self.machine.from_home(SERVER) if home else None
        program = f"{home}/{under_home}" if under_home else self.machine.program(SERVER)
        return {"command": program, "args": ["mcp"], "env": {**command.CLEARED, **env}}

    def allowed(self) -> tuple[str, ...]:
        """The MCP tools that need no question. What they write passes the gate like any note."""
        return () if SAVING in self.machine.without else SAVING_TOOLS

    def rules(self, denied: Iterable[str], allow_form: str = "mcp__stilltrue__{}") -> list[Rules]:
        allowed = tuple(map(allow_form.format, self.allowed()))
        return [Rules("deny", tuple(denied)), *([Rules("allow", allowed)] if allowed else [])]

    def comment_obstacle(self, file: SettingsFile) -> list[str]:
        """For a harness that reads plain JSON only."""
        try:
            json.loads(decode(file.read()).strip() or "{}")
        except json.JSONDecodeError as error:
            advice = f"Remove line {error.lineno}'s."
            return [f"{self.title} ignores all of {file.path} while it holds a comment. {advice}"]
        return []

    def _hook(self, program: str, event: str, matcher: str = "", option: str = "") -> Hook:
        line = command.for_program(self.machine, program) + self.tails[self.machine.windows]
        handler = {"command": line, "timeout": SECONDS[program] * self.per_second}
        handler = {"type": "command", **handler} if self.typed else handler
        is_wanted = option not in self.machine.without
        return Hook(("hooks", event), handler, program, self.grouped, matcher, option, is_wanted)
