"""Run a registered hook command as its harness would, with a payload that asks only for a sign of life."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

from stilltrue_installers import command
from stilltrue_installers.machine import Machine
from stilltrue_installers.spec import SECONDS, Spec

_VARIABLE = "STILLTRUE_PROBE"
_WORD = "stilltrue-probe-answered"


@dataclass(frozen=True)
class Probe:
    event: str
    command: str
    ms: float
    error: str | None


def run(machine: Machine, spec: Spec, event: str, program: str, line: str, folder: str) -> Probe:
    payload = {"hook_event_name": event, "session_id": "probe", **spec.payload(folder)}
    began = time.perf_counter()
    try:
        status, out, err = _execute(_argv(machine, spec, line), payload, machine, folder, SECONDS[program])
        error = _fault(program, status, out, err)
    except subprocess.TimeoutExpired as expired:
        error = f"no answer within {expired.timeout:g} s"
    except OSError as failure:
        error = f"its shell did not start: {failure}"
    return Probe(event, line, round((time.perf_counter() - began) * 1000, 1), error)


def _argv(machine: Machine, spec: Spec, line: str) -> list[str]:
    wanted = spec.windows_shell if machine.windows else spec.shell
    shell = shutil.which(wanted) or ("powershell" if machine.windows else "/bin/sh")
    return [shell, "-NoProfile", "-Command", line] if "powershell" in shell.lower() else [shell, "-c", line]


def _execute(
    argv: list[str], payload: dict[str, object], machine: Machine, folder: str, seconds: int
) -> tuple[int, str, str]:
    with subprocess.Popen(
        argv,
        cwd=folder,
        env={**machine.env, _VARIABLE: _WORD},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as child:
        try:
            out, err = child.communicate(json.dumps(payload), timeout=seconds)
        except subprocess.TimeoutExpired:
            if sys.platform != "win32":
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            raise
    return child.returncode, out, err


def _fault(program: str, status: int, out: str, err: str) -> str | None:
    # Behind a guard the status is always 0, and stderr alone shows the failure.
    if status or err.strip():
        return (err.strip().splitlines() or [f"exit {status}"])[-1][:300]
    try:
        json.loads(out or "{}")
    except ValueError:
        return "it printed something other than one JSON object"
    return None if program == command.STOP or _WORD in out else "it gave no answer"
