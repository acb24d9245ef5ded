"""pi."""

from pathlib import Path

from stilltrue_installers import spec
from stilltrue_installers.machine import Machine


def _folder(machine: Machine) -> Path:
    return machine.folder("PI_CODING_AGENT_DIR", ".pi", "agent")


def _layout(machine: Machine, project: Path | None) -> spec.HarnessFiles:
    return spec.plugin(machine, SPEC.name, (project / ".pi" if project else _folder(machine)) / "extensions")


# Other programs are called `pi` too, so only its folder shows that it is here.
SPEC = spec.Spec("pi", "pi", (), (_folder,), _layout, asks=False)
