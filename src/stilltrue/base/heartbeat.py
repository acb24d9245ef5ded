"""When each harness last ran each hook, and how that went. Hooks write it and `doctor` reads it. Light."""

from __future__ import annotations

import os
import time

from stilltrue.base import fast_json, files, folders
from stilltrue.base.session import read_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# For a payload so broken that it does not show who sent it.
UNKNOWN = "unknown"
_MOST_BYTES = 1 << 15
# A failure that no later run has followed stops being news.
_SECONDS_NEWS = 86400


def record(harness: str, hook: str, seconds: float, error: str = "") -> None:
    """Appended, since replacing a file takes ten times as long."""
    run = {"kind": hook, "at": time.time(), "ms": round(seconds * 1000, 1), "error": error}
    try:
        files.append(_path(harness), _lines([run]))
        if hook != "prompt" and os.path.getsize(_path(harness)) > _MOST_BYTES:
            Pulse(harness).shorten()
    except OSError:
        pass  # On a full disk the prompt still goes through.


class Pulse:
    """One harness's latest run, and its latest failure. A run has `kind` (the hook), `at`, `ms` and `error`."""

    def __init__(self, harness: str) -> None:
        self._path = _path(harness)
        try:
            runs = read_records(self._path)
        except OSError:
            runs = []
        self._by_hook = sorted({run["kind"]: run for run in runs}.values(), key=lambda run: run["at"])
        self.latest = self._by_hook[-1] if runs else None
        self.last_error = next((run for run in reversed(runs) if run["error"]), None)

    def problems(self) -> list[str]:
        """The hooks whose last run failed."""
        news = [run for run in self._by_hook if run["error"] and time.time() - run["at"] < _SECONDS_NEWS]
        return [f"The {run['kind']} hook's last run failed: {run['error']}" for run in news]

    def acknowledge(self) -> None:
        """Stop counting past failures as problems. The last stays on show."""
        if self.problems():
            files.append(self._path, _lines([{**run, "error": ""} for run in self._by_hook]))

    def shorten(self) -> None:
        kept = [*filter(None, [self.last_error]), *self._by_hook]
        files.write(self._path, _lines(kept), durable=False)


def _path(harness: str) -> str:
    return os.path.join(folders.hook_folder(), "fired", f"{harness}.jsonl")


def _lines(runs: list[dict[str, Any]]) -> bytes:
    return "".join(f"\n{fast_json.dumps(run)}" for run in runs).encode()
