"""Whether a harness is wired as an install would wire it, and whether its hook commands answer."""

import json
import shutil
import subprocess
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from stilltrue_installers import command, install
from stilltrue_installers.editor.text import UneditableError
from stilltrue_installers.entries import Hook
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import KeptFiles
from stilltrue_installers.spec import OPTIONS, SAVING, SECONDS, Spec

_PROBE_VARIABLE = "STILLTRUE_PROBE"
_PROBE_ANSWER = "stilltrue-probe-answered"


@dataclass(frozen=True)
class Probe:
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
    spec: type[Spec]
    present: bool
    wired: bool = False
    approval_pending: bool = False
    settings: list[Path] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    additions: list[str] = field(default_factory=list)  # what a new install would bring
    outdated: list[Spec] = field(default_factory=list)  # the scopes that a new install would repair


def inspect(machine: Machine, kind: type[Spec], here: Path | None, *, probe_in: str | None = None) -> Wiring:
    """Changes nothing. With `probe_in`, each registered command is also run in that folder."""
    wiring = Wiring(kind, install.present(machine, kind))
    for spec in install.scopes(machine, kind, here):
        try:
            if spec.project is None or spec.project.is_dir():
                _inspect_scope(wiring, kind(_as_installed(spec), spec.project), machine.without, probe_in)
        except (UneditableError, OSError) as error:
            wiring.problems.append(install.error_message(spec.files()[0].path, error))
    wiring.problems = list(dict.fromkeys(wiring.problems))
    return wiring


def repair(machine: Machine, kind: type[Spec], here: Path | None) -> list[install.InstallResult]:
    return [
        install.install(spec.machine, kind, spec.project) for spec in inspect(machine, kind, here).outdated
    ]


def _as_installed(spec: Spec) -> Machine:
    """The machine with the options that are in fact installed, so that no choice of them counts as outdated."""
    kind, project = type(spec), spec.project
    file = kind(replace(spec.machine, without=frozenset()), project).files()[0]
    if not (registered := [hook for hook, _ in file.registered()]):
        return spec.machine
    missing = (hook.option for hook in file.hooks if hook.option and hook not in registered)
    installed = replace(spec.machine, without=frozenset(missing))
    asking = replace(installed, without=installed.without | {SAVING})
    plans = [install.install(each, kind, project, dry_run=True).changed for each in (installed, asking)]
    return installed if spec.saving or plans[0] == plans[1] else asking


def _inspect_scope(wiring: Wiring, spec: Spec, turned_off: frozenset[str], probe_in: str | None) -> None:
    machine, project, file = spec.machine, spec.project, spec.files()[0]
    registered = file.registered()
    on_record = KeptFiles(machine, spec.name, project, file.path).receipt() is not None
    if not registered and not on_record:
        return
    wiring.settings.append(file.path)
    wiring.additions += [OPTIONS[name] for name in sorted(machine.without - turned_off, reverse=True)]
    wiring.wired |= {hook.event for hook, _ in registered} == {hook.event for hook in file.hooks}

    plan = install.install(machine, type(spec), project, dry_run=True)
    changed = [change.path for change in plan.changed]
    # A project's file that we never wrote may be a teammate's: it is changed only when the person asks.
    repairable = project is None or on_record
    fix_command = "doctor --fix" if repairable else "install-hooks --scope project"
    wiring.outdated += [spec] if changed and repairable else []
    wiring.problems += [
        f"stilltrue's entries in {path} are missing or out of date. Run `stilltrue {fix_command}`."
        for path in changed
    ]
    wiring.problems += [*plan.errors, *spec.obstacles(file)]
    wiring.approval_pending |= spec.is_unapproved()

    for hook, line in registered:
        # A cloned project can put any command in its settings, so run only the exact one that we would write.
        safe = project is None or line == hook.value["command"]
        if probe_in and safe and all(done.command != line for done in wiring.probes):
            result = run_probe(spec, hook, line, probe_in)
            wiring.probes.append(result)
            wiring.problems += [f"The {hook.event} hook fails: {result.error}"] if result.error else []
