"""Cursor IDE and CLI."""

from pathlib import Path
from typing import Any

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.entries import McpServer, RequiredKey, Rules
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import SettingsFile

# `cursor-agent -p` fires no stop event, so the end of the session is one too.
_EVENTS = {
    "sessionStart": command.START,
    "beforeSubmitPrompt": command.PROMPT,
    "stop": command.STOP,
    "sessionEnd": command.STOP,
}
_PROGRAMS = ("cursor", "cursor-agent")
_VERSION = RequiredKey(("version",), 1)


def _folder(machine: Machine) -> Path:
    return machine.home / ".cursor"


def _cli_folder(machine: Machine) -> Path:
    """Only the CLI's own settings move: hooks and servers stay in the home folder."""
    if machine.env.get("CURSOR_CONFIG_DIR", "").strip():
        return machine.folder("CURSOR_CONFIG_DIR")
    if machine.env.get("XDG_CONFIG_HOME", "").strip():
        return machine.folder("XDG_CONFIG_HOME") / "cursor"
    return _folder(machine)


def _permissions(machine: Machine, project: Path | None) -> list[SettingsFile]:
    rules = (
        *(f"Shell(stilltrue:{words}*)" for words in deny_rules.COMMANDS),
        *(f"Shell(stilltrue:{verb} *{option}*)" for verb, option in deny_rules.OPTIONS),
        *(f"Write({glob.as_posix()})" for glob in machine.protected),
    )
    allow = RequiredKey(("permissions", "allow"), [])
    entries = [allow, Rules("deny", rules), *spec.allow_rules(machine, "Mcp(stilltrue:{})")]
    if project:
        return [SettingsFile(project / ".cursor" / "cli.json", entries)]
    chosen, usual = (folder(machine) / "cli-config.json" for folder in (_cli_folder, _folder))
    # A shell without the variable reads the usual file.
    paths = dict.fromkeys([chosen, usual] if usual.exists() else [chosen])
    return [SettingsFile(path, [_VERSION, *entries]) for path in paths]


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    folder = project / ".cursor" if project else _folder(machine)
    hooks = spec.hooks(
        machine,
        _EVENTS,
        lambda program: command.for_program(machine, program),
        tool=("postToolUse", "^(Shell|Read|Write|Delete|Grep|List)$"),
        compaction=("preCompact", ""),
        grouped=False,
        typed=False,
    )
    # Cursor does not start a server in the project's folder.
    server = McpServer(
        {"type": "stdio", **spec.server(machine, "${userHome}", CURSOR_PROJECT_DIR="${workspaceFolder}")}
    )
    return [
        SettingsFile(folder / "hooks.json", [_VERSION, *hooks]),
        SettingsFile(folder / "mcp.json", [server]),
        *_permissions(machine, project),
    ]


def _payload(folder: str) -> dict[str, Any]:
    return {"cursor_version": "", "workspace_roots": [folder], "transcript_path": None}


def _obstacles(machine: Machine, file: SettingsFile) -> list[str]:
    path = file.path
    if path.is_symlink() and path.parent != _folder(machine):
        return [f"Cursor refuses a project's hooks file that is a symlink. Make {path} a plain file."]
    return []


SPEC = spec.Spec("cursor", "Cursor", _PROGRAMS, (_folder, _cli_folder), _layout, _payload, _obstacles)
