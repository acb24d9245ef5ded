"""Working out pure functions of many texts in a second process, while this one does other work."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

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
        self._results: dict[object, Callable[[], dict[str, Any]]] = {}

    def start(self, functions: Sequence[Callable[[str], object]], texts: Sequence[str]) -> None:
        """Give the functions in the order in which their results are needed."""
        if len(texts) >= FEWEST_TEXTS:
            from concurrent.futures import ThreadPoolExecutor  # Every command loads this module.

            pool = ThreadPoolExecutor(1)
            self._results = {
                each: cache(pool.submit(_in_a_process, each, texts).result) for each in functions
            }
            pool.shutdown(wait=False)

    def call(self, function: Callable[[str], _Value], text: str) -> _Value:
        """`function(text)`, which is run here unless the other process was given it, and succeeded."""
        found: dict[str, _Value] = self._results.get(function, dict)()
        return found[text] if text in found else function(text)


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
