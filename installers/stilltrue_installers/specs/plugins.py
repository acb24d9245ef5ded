"""OpenCode and pi, which have no command hooks. `plugins/NAME.js` runs ours, and registers the server."""

from importlib import resources
from pathlib import Path

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.entries import McpServer, Rules, SettingsEntry
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import PluginFile, SettingsFile


def _plugin(machine: Machine, name: str, folder: Path, *more: SettingsEntry) -> PluginFile:
    hooks = spec.hooks(
        machine,
        {"start": command.START, "prompt": command.PROMPT, "stop": command.STOP},
        lambda program: f"{command.for_program(machine, program)} {name}",
        tool=("tool", ""),
        compaction=("compaction", ""),
        grouped=False,
        typed=False,
    )
    sources = resources.files("stilltrue_installers") / "plugins"
    script = "\n".join((sources / f"{part}.js").read_text("utf-8") for part in ("hook", name))
    return PluginFile(
        folder / "stilltrue.js", [*hooks, McpServer(spec.server(machine, "~")), *more], text=script
    )


def _opencode_folder(machine: Machine) -> Path:
    return machine.folder("XDG_CONFIG_HOME", ".config") / "opencode"


def _opencode_layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    rules = Rules("deny", tuple(f"stilltrue {glob}" for glob in deny_rules.GLOBS))
    folder = project / ".opencode" if project else _opencode_folder(machine)
    return [_plugin(machine, OPENCODE.name, folder / "plugins", rules)]


def _pi_folder(machine: Machine) -> Path:
    return machine.folder("PI_CODING_AGENT_DIR", ".pi", "agent")


def _pi_layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    return [_plugin(machine, PI.name, (project / ".pi" if project else _pi_folder(machine)) / "extensions")]


OPENCODE = spec.Spec("opencode", "OpenCode", ("opencode",), (_opencode_folder,), _opencode_layout, asks=False)
# Other programs are called `pi` too, so only its folder shows that it is here.
PI = spec.Spec("pi", "pi", (), (_pi_folder,), _pi_layout, asks=False)
