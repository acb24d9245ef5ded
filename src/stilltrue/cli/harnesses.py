"""Where the memory meets the installers, which know nothing of it."""

import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from stilltrue.base import days, heartbeat
from stilltrue.config import routing
from stilltrue.config.file import folders
from stilltrue.config.workspace import git_root, locate
from stilltrue.errors import StilltrueError
from stilltrue.memory.health import HealthFinding
from stilltrue_installers import command, doctor
from stilltrue_installers.machine import Machine
from stilltrue_installers.spec import TOOL_HOOK
from stilltrue_installers.specs import SPECS


def this_machine(*, portable: bool = False, tool_hook: bool | None = None) -> Machine:
    """`tool_hook` stands in for that setting."""
    if portable and os.name == "nt":
        detail = "--portable cannot work on Windows, whose shells have no one way to name the home folder."
        raise StilltrueError("usage", detail)
    config, data, cache = (Path(folders()[kind]) for kind in ("config", "data", "cache"))
    # On macOS and Windows the config folder is also the data folder, whose memory repo may be edited.
    protected = (config / "config.toml", data / "*" / "private" / "**", cache / "**")
    with suppress(StilltrueError):  # `doctor` reports the config, and no hook runs until it is mended.
        tool_hook = routing.resolve(None)["tool_hook"] if tool_hook is None else tool_hook
    without = frozenset({TOOL_HOOK} if tool_hook is False else ())
    # The dot keeps it apart from the profiles' folders.
    return Machine(_programs(), protected, data / ".installs", without=without, portable=portable)


def this_project() -> Path | None:
    """Found without git, so that `doctor` and `uninstall-hooks` still run when git does not."""
    if root := git_root(os.curdir):
        return Path(root)
    return Path.cwd() if locate(os.curdir) else None


def report(*, probe: bool = False) -> list[dict[str, Any]]:
    """Each harness's health. Nothing is changed, and without `probe` nothing is run."""
    machine, here = this_machine(), this_project()
    folder = os.getcwd() if probe else None
    return [_entry(doctor.inspect(machine, spec, here, probe_in=folder)) for spec in SPECS.values()]


def overall(entries: list[dict[str, Any]]) -> list[HealthFinding]:
    """What is true of no one harness."""
    unexplained = heartbeat.Pulse(heartbeat.UNKNOWN).problems()
    findings = [HealthFinding("hooks", "problem", text) for text in unexplained]
    if not any(entry["wired"] for entry in entries):
        has_harness = any(entry["present"] for entry in entries)
        detail = "No harness is wired, so nothing is primed or learned. Run `stilltrue install-hooks`."
        findings.append(HealthFinding("hooks", "problem" if has_harness else "info", detail))
    return findings


def repair() -> list[HealthFinding]:
    """Install again wherever an install has gone out of date, and stop reporting past failures."""
    machine, here = this_machine(), this_project()
    for name in (*SPECS, heartbeat.UNKNOWN):
        heartbeat.Pulse(name).acknowledge()
    findings = []
    for spec in SPECS.values():
        for done in doctor.repair(machine, spec, here):
            findings += [HealthFinding("hooks", "fixed", f"Wrote {change.path}.") for change in done.changed]
            findings += [HealthFinding("hooks", "problem", error) for error in done.errors]
    return findings


def _entry(wiring: doctor.Wiring) -> dict[str, Any]:
    pulse = heartbeat.Pulse(wiring.harness)
    return vars(wiring) | {
        "last_fired": days.timestamp(pulse.latest.at) if pulse.latest else None,
        "last_ms": pulse.latest.ms if pulse.latest else None,
        "last_error": pulse.last_error and f"{days.timestamp(pulse.last_error.at)} {pulse.last_error.error}",
        "problems": wiring.problems + pulse.problems(),
    }


def _programs() -> Path:
    """The folder of the running executable itself: a tool's links to it come and go."""
    beside = Path(sys.argv[0]).resolve().parent
    return beside if any(beside.glob(f"{command.PROMPT}*")) else Path(sysconfig.get_path("scripts"))
