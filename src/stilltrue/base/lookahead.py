"""Working out pure functions of many texts in a second process, while this one does other work."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # Every command loads this module, so the functions import what they need.
    from concurrent.futures import Future

_Value = TypeVar("_Value")
# With fewer texts, starting Python costs more than it saves.
FEWEST_TEXTS = 1000
# multiprocessing would fork a process that holds the writers' lock, or else run the caller's script again.
_PROGRAM = """
import gc, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
function, texts = pickle.load(sys.stdin.buffer)
pickle.dump({text: function(text) for text in texts}, sys.stdout.buffer)
"""


class Lookahead:
    def __init__(self) -> None:
        self._jobs: dict[object, tuple[set[str], Future[dict[str, Any]]]] = {}

    def start(self, jobs: Mapping[Callable[[str], object], Sequence[str]]) -> None:
        """Give each function with its texts, in the order in which their results are needed."""
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        for function, texts in jobs.items():
            self._jobs[function] = set(texts), pool.submit(_in_a_process, function, texts)
        pool.shutdown(wait=False)

    def call(self, function: Callable[[str], _Value], text: str) -> _Value:
        """`function(text)`, which is run here unless the other process was given it, and succeeded."""
        texts, future = self._jobs.get(function, ((), None))
        found: dict[str, _Value] = future.result() if future and text in texts else {}
        return found[text] if found else function(text)


def _in_a_process(function: Callable[[str], object], texts: Sequence[str]) -> Any:
    import pickle
    import subprocess

    request = pickle.dumps(sys.path) + pickle.dumps((function, texts))
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-c", _PROGRAM], input=request, capture_output=True, check=True
        )
        return pickle.loads(done.stdout)
    except (OSError, subprocess.SubprocessError, pickle.UnpicklingError):
        return {}
