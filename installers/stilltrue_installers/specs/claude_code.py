"""Claude Code."""

import re
from pathlib import Path

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.entries import McpServer, Rules
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import SettingsFile

_OVERRIDE = "CLAUDE_CONFIG_DIR"
# The searches are here because a subagent often starts with one, and its first call brings the pinned notes.
_TOOLS = "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|WebFetch|WebSearch"


def _folder(machine: Machine) -> Path:
    return machine.folder(_OVERRIDE, ".claude")


def _pattern(machine: Machine, glob: Path) -> str:
    # One leading slash would mean the project's root, and C:/x is written /c/x.
    absolute = "/" + re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", glob.as_posix())
    return re.sub(r"[][?]", r"\\\g<0>", deny_rules.from_home(machine, glob) or absolute)


def _rules(machine: Machine) -> tuple[str, ...]:
    shells = ("Bash", "PowerShell") if machine.windows else ("Bash",)
    return (
        *(f"{shell}(stilltrue {glob})" for shell in shells for glob in deny_rules.GLOBS),
        *(f"Edit({_pattern(machine, glob)})" for glob in machine.protected),
    )


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    path = project / ".claude" / "settings.local.json" if project else _folder(machine) / "settings.json"
    hooks = spec.hooks(
        machine,
        spec.CLAUDE_EVENTS,
        lambda program: command.for_program(machine, program),
        tool=("PostToolUse", _TOOLS),
    )
    # A project's own .mcp.json is committed; its private servers are kept in the user's file.
    under = ("projects", project.as_posix()) if project else ()
    server = McpServer({"type": "stdio", **spec.server(machine)}, (*under, "mcpServers"))
    return [
        SettingsFile(path, [*hooks, Rules("deny", _rules(machine)), *spec.allow_rules(machine)]),
        SettingsFile(machine.folder(_OVERRIDE) / ".claude.json", [server]),
    ]


def _obstacles(machine: Machine, file: SettingsFile) -> list[str]:
    found = spec.comment_obstacle(SPEC.title, file.path)
    if file.load().get("disableAllHooks"):
        found.append(f'"disableAllHooks" is set in {file.path}. Remove it.')
    return found


SPEC = spec.Spec("claude-code", "Claude Code", ("claude",), (_folder,), _layout, obstacles=_obstacles)
