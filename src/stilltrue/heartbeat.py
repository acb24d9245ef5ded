"""When each harness last ran each hook, and how that went. Hooks write it and `doctor` reads it. Light."""

from __future__ import annotations

import json
import os
import time

from stilltrue import files
from stilltrue.config import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# For a payload so broken that it does not show who sent it.
UNKNOWN = "unknown"
_HOOKS = ("start", "prompt", "stop")
_ERROR = "error"
# A failure that no later run has followed stops being news.
_SECONDS_NEWS = 86400


def record(harness: str, hook: str, seconds: float, error: str = "") -> None:
    _write(harness, {"hook": hook, "at": time.time(), "ms": round(seconds * 1000, 1), "error": error})


class Pulse:
    """One harness's latest run, and its latest failure. A run is `{"hook", "at", "ms", "error"}`."""

    def __init__(self, harness: str) -> None:
        self._harness = harness
        self._runs = [run for hook in _HOOKS if (run := _read(harness, hook))]
        self.latest = max(self._runs, key=lambda run: run["at"], default=None)
        self.last_error = _read(harness, _ERROR)

    def problems(self) -> list[str]:
        """The hooks whose last run failed."""
        news = [run for run in self._runs if run["error"] and time.time() - run["at"] < _SECONDS_NEWS]
        return [f"The {run['hook']} hook's last run failed: {run['error']}" for run in news]

    def acknowledge(self) -> None:
        """Stop counting past failures as problems. The last stays on show."""
        for run in self._runs:
            if run["error"]:
                _write(self._harness, {**run, "error": ""})


def _path(harness: str, name: str) -> str:
    return os.path.join(places.hook_folder(), "fired", f"{harness}.{name}")


def _write(harness: str, run: dict[str, Any]) -> None:
    try:
        for name in (run["hook"], _ERROR) if run["error"] else (run["hook"],):
            files.write(_path(harness, name), json.dumps(run).encode(), durable=False)
    except OSError:
        pass  # On a full disk the prompt still goes through.


def _read(harness: str, name: str) -> dict[str, Any] | None:
    try:
        run = json.loads(files.read(_path(harness, name)) or b"")
        return {"hook": run["hook"], "at": float(run["at"]), "ms": run["ms"], "error": run["error"]}
    except (OSError, ValueError, KeyError, TypeError):
        return None
