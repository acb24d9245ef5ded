"""Whether a harness is wired as an install would wire it, and whether its hook commands answer."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from stilltrue_installers import command, install
from stilltrue_installers.entries import Hook
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import InstalledFile
from stilltrue_installers.spec import OPTIONS, SAVING, SECONDS, Spec

_PROBE_VARIABLE = "STILLTRUE_PROBE"
_PROBE_ANSWER = "stilltrue-probe-answered"


class Probe(NamedTuple):
    event: str
    command: str
    ms: float
    error: str | None


def run_probe(spec: Spec, hook: Hook, line: str, folder: str) -> Probe:
    payload = {"hook_event_name": hook.event, "session_id": "probe", **spec.payload(folder)}
    shell = (shutil.which(spec.windows_shell) or "powershell") if spec.machine.windows else "/bin/sh"
    began = time.perf_counter()
    try:
        done = subprocess.run(
            [shell, *(["-NoProfile", "-Command"] if "powershell" in shell.lower() else ["-c"]), line],
            input=json.dumps(payload).encode(),
            cwd=folder,
            env={**spec.machine.env, _PROBE_VARIABLE: _PROBE_ANSWER},
            capture_output=True,
            timeout=SECONDS[hook.program],
        )
        out, err = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
        error = _probe_error(hook.program, done.returncode, out, err)
    except subprocess.TimeoutExpired as expired:
        error = f"no answer within {expired.timeout:g} s"
    except OSError as failure:
        error = f"its shell did not start: {failure}"
    return Probe(hook.event, line, round((time.perf_counter() - began) * 1000, 1), error)


def _probe_error(program: str, status: int, out: str, err: str) -> str | None:
    # After `|| true` the status is always 0, and stderr alone shows the failure.
    if status or err.strip():
        return (err.strip().splitlines() or [f"exit {status}"])[-1][:300]
    try:
        json.loads(out or "{}")
    except ValueError:
        return "it printed something other than one JSON object"
    return None if program == command.STOP or _PROBE_ANSWER in out else "it gave no answer"


@dataclass
class Wiring:
    harness: str
    title: str
    present: bool
    wired: bool = False
    settings: list[str] = field(default_factory=list)
    approval_pending: bool = False
    probes: list[Probe] = field(default_factory=list)
    additions: list[str] = field(default_factory=list)  # what a new install would bring
    problems: list[str] = field(default_factory=list)


def inspect(machine: Machine, kind: type[Spec], here: Path | None, *, probe_in: str | None = None) -> Wiring:
    """Changes nothing. With `probe_in`, each registered command is also run in that folder."""
    wiring = Wiring(kind.name, kind.title, install.present(machine, kind))
    missing: set[str] = set()
    for spec, is_ours in _installs(machine, kind, here):
        file = spec.files()[0]
        registered = file.registered()
        wiring.settings.append(str(file.path))
        wiring.wired |= {hook.event for hook, _ in registered} == {hook.event for hook in file.hooks}
        wiring.approval_pending |= spec.is_unapproved()
        missing |= spec.machine.without - machine.without

        plan = install.install(spec.machine, kind, spec.project, dry_run=True)
        advice = f"Run `stilltrue {'doctor --fix' if is_ours else 'install-hooks --scope project'}`."
        for path in (change.path for change in plan.changed):
            wiring.problems.append(f"stilltrue's entries in {path} are missing or out of date. {advice}")
        wiring.problems += plan.errors or spec.obstacles(file)

        for hook, line in registered:
            # A cloned project can put any command in its settings, so run only the exact one that we would write.
            is_safe = spec.project is None or line == hook.value["command"]
            if probe_in and is_safe and all(done.command != line for done in wiring.probes):
                wiring.probes.append(run_probe(spec, hook, line, probe_in))
    wiring.problems += [f"The {done.event} hook fails: {done.error}" for done in wiring.probes if done.error]
    wiring.problems = list(dict.fromkeys(wiring.problems))
    wiring.additions = [brings for option, brings in OPTIONS.items() if option in missing]
    return wiring


def repair(machine: Machine, kind: type[Spec], here: Path | None) -> list[install.InstallResult]:
    own = [spec for spec, is_ours in _installs(machine, kind, here) if is_ours]
    return [install.install(spec.machine, kind, spec.project) for spec in own]


def _installs(machine: Machine, kind: type[Spec], here: Path | None) -> Iterator[tuple[Spec, bool]]:
    """Each scope that has our hooks or had them, and whether it is ours: a project's file may be a teammate's.

    Its spec has the options that are in fact installed, so that no choice of them counts as out of date.
    """
    for spec in install.scopes(replace(machine, without=frozenset()), kind, here):
        file, project = spec.files()[0], spec.project
        has_receipt = InstalledFile(spec, file).receipt is not None
        if registered := [hook for hook, _ in file.registered()]:
            missing = {hook.option for hook in file.hooks if hook.option and hook not in registered}
            yield kind(_without(machine, kind, project, missing), project), has_receipt or not project
        elif has_receipt and (not project or project.is_dir()):
            yield kind(machine, project), True


def _without(machine: Machine, kind: type[Spec], project: Path | None, hooks: set[str]) -> Machine:
    """The machine without these optional hooks, and without leave to save if an install would add rules for it."""
    allowing, asking = (replace(machine, without=frozenset(each)) for each in (hooks, {*hooks, SAVING}))
    plans = [install.install(each, kind, project, dry_run=True).changed for each in (allowing, asking)]
    return allowing if kind.saving or plans[0] == plans[1] else asking
