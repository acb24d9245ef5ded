"""OpenCode."""

from pathlib import Path

from stilltrue_installers import deny_rules, spec
from stilltrue_installers.entries import DenyRules
from stilltrue_installers.machine import Machine


def _folder(machine: Machine) -> Path:
    return machine.folder("XDG_CONFIG_HOME", ".config") / "opencode"


def _layout(machine: Machine, project: Path | None) -> spec.HarnessFiles:
    rules = tuple(f"stilltrue {glob}" for glob in deny_rules.GLOBS)
    folder = project / ".opencode" if project else _folder(machine)
    return spec.plugin(machine, SPEC.name, folder / "plugins", DenyRules(rules))


SPEC = spec.Spec("opencode", "OpenCode", ("opencode",), (_folder,), _layout, asks=False)
