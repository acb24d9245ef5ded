"""Copilot CLI. VS Code's agent reads the same hook file, if its events are in PascalCase and it has no `version`."""

from pathlib import Path

from stilltrue_installers import command, spec
from stilltrue_installers.entries import McpServer
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import SettingsFile

_TOOLS = "Bash|powershell|Read|Edit|Write|Grep|Glob|apply_patch|run_in_terminal|[a-z_]+_file"


def _folder(machine: Machine) -> Path:
    return machine.folder("COPILOT_HOME", ".copilot")


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    hooks = spec.hooks(
        machine,
        spec.CLAUDE_EVENTS,
        lambda program: command.never_failing(machine, program, SPEC.name, "; exit 0"),
        tool=("PostToolUse", f"^({_TOOLS})$"),
        compaction=("PreCompact", ""),
        # Copilot has no allow rules for all of a user's projects, so the tool hook answers its question.
        saving=("PermissionRequest", "|".join(f"stilltrue/{tool}" for tool in spec.SAVING_TOOLS)),
        grouped=False,
    )
    folder = project / ".github" if project else _folder(machine)
    server = McpServer({"type": "stdio", **spec.server(machine)})
    return [
        SettingsFile(folder / "hooks" / "stilltrue.json", hooks),
        SettingsFile(folder / ("mcp.json" if project else "mcp-config.json"), [server]),
    ]


SPEC = spec.Spec("copilot", "Copilot", ("copilot",), (_folder,), _layout)
