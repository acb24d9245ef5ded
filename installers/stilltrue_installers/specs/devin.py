"""Devin CLI, and Desktop's Devin Local agent. Desktop's Cascade agent has other hooks, and is not wired."""

from pathlib import Path

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.entries import McpServer, Rules
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import SettingsFile


def _folder(machine: Machine) -> Path:
    if machine.windows:
        return machine.folder("APPDATA", "AppData", "Roaming") / "devin"
    return machine.folder("XDG_CONFIG_HOME", ".config") / "devin"


def _data(machine: Machine) -> Path:
    return machine.folder("XDG_DATA_HOME", ".local", "share") / "devin"


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    folder = project / ".devin" if project else _folder(machine)
    # Devin also imports Claude Code's hooks, but one event that it does not know voids that import.
    hooks = spec.hooks(
        machine,
        spec.CLAUDE_EVENTS,
        lambda program: command.for_program(machine, program),
        tool=("PostToolUse", "^(exec|read|write|edit|notebook_edit|apply_patch)$"),
        compaction=("PostCompaction", ""),
    )
    rules = (
        *(f"Exec(stilltrue {words})" for words in deny_rules.PREFIXES),
        *(f"Write({deny_rules.from_home(machine, path) or path.as_posix()})" for path in machine.protected),
    )
    # In a project, only the `.local` files stay out of git.
    suffix = ".local.json" if project else ".json"
    entries = [*hooks, Rules("deny", rules), *spec.allow_rules(machine)]
    return [
        SettingsFile(folder / f"config{suffix}", entries, trailing_commas=True),
        SettingsFile(folder / f"mcp_config{suffix}", [McpServer(spec.server(machine))], trailing_commas=True),
    ]


SPEC = spec.Spec(
    "devin", "Devin", ("devin",), (_folder, _data), _layout, lambda folder: {}, windows_shell="sh"
)
