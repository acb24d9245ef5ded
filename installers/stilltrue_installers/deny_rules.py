"""What only the person may do. Each spec spells these in its harness's own permission language."""

from pathlib import Path

from stilltrue_installers.machine import Machine

COMMANDS = ("approve", "review", "trust", "purge", "config set", "ui")
OPTIONS = (("quarantine", "--release"), ("extract", "--auto-approve"), ("mcp", "--allow-review"))
GLOBS = (*(f"{words} *" for words in COMMANDS), *(f"{verb} *{option}*" for verb, option in OPTIONS))
# For rule languages that match only the start of a command.
PREFIXES = (*COMMANDS, *(" ".join(pair) for pair in OPTIONS))
REASON = "Only the person may do this, in a terminal of their own."


def from_home(machine: Machine, path: Path) -> str | None:
    """`~/...` for a path under the home folder, which is also valid on the person's other machines."""
    return f"~/{path.relative_to(machine.home).as_posix()}" if path.is_relative_to(machine.home) else None
