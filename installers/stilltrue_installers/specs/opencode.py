"""OpenCode."""

from pathlib import Path

from stilltrue_installers import deny_rules, spec
from stilltrue_installers.entries import DenyRules
from stilltrue_installers.machine import Machine


def _folder(machine: Machine) -> Path:
    return machine.folder("XDG_CONFIG_HOME", ".config") / "opencode"


def _layout(machine: Machine, project: Path | None) -> spec.HarnessFiles:
    rules = (
        *(f"stilltrue {words} *" for words in deny_rules.COMMANDS),
        *(f"stilltrue {verb} *{option}*" for verb, option in deny_rules.OPTIONS),
    )
    folder = project / ".opencode" if project else _folder(machine)
    return spec.plugin(machine, SPEC.name, folder / "plugins", DenyRules(rules))


SPEC = spec.Spec("opencode", "OpenCode", ("opencode",), (_folder,), _layout, spec.claude_payload, asks=False)
