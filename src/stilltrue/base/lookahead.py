"""Working out pure functions of many texts in a second process, while this one does other work."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # Every command loads this module, so `start` imports what it needs.
    from concurrent.futures import Future

_Value = TypeVar("_Value")
# With fewer texts, starting Python costs more than it saves.
FEWEST_TEXTS = 1000
_PIECE = 250  # texts: their results fit in a pipe, and can be used while the next are worked out
# multiprocessing would fork a process that holds the writers' lock, or else run the caller's script again.
_PROGRAM = """
import gc, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
for function, texts in pickle.load(sys.stdin.buffer):
    pickle.dump({(function.__name__, text): function(text) for text in texts}, sys.stdout.buffer)
    sys.stdout.flush()
"""


class Lookahead:
    def __init__(self) -> None:
        self._pieces: dict[object, dict[str, Future[dict[tuple[str, str], Any]]]] = {}

    def start(self, jobs: Mapping[Callable[[str], object], Sequence[str]]) -> None:
        """Give each function with its texts, in the order in which their results are needed."""
        import pickle
        from concurrent.futures import ThreadPoolExecutor
        from subprocess import DEVNULL, PIPE, Popen

        try:
            process = Popen([sys.executable, "-I", "-c", _PROGRAM], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        except OSError:
            return
        assert process.stdin and process.stdout
        pieces = [
            (function, texts[start : start + _PIECE])
            for function, texts in jobs.items()
            for start in range(0, len(texts), _PIECE)
        ]
        pipe = ThreadPoolExecutor(1)  # It does these steps in order.
        pipe.submit(process.stdin.write, pickle.dumps(sys.path) + pickle.dumps(pieces))
        pipe.submit(process.stdin.flush)
        for function, texts in pieces:
            results = pipe.submit(pickle.load, process.stdout)
            self._pieces.setdefault(function, {}).update(dict.fromkeys(texts, results))
        pipe.submit(process.communicate)
        pipe.shutdown(wait=False)

    def call(self, function: Callable[[str], _Value], text: str) -> _Value:
        """`function(text)`, which is run here unless the other process was given it, and succeeded."""
        piece = self._pieces.get(function, {}).get(text)
        found: dict[tuple[str, str], _Value] = piece.result() if piece and not piece.exception() else {}
        key = (function.__name__, text)
        return found[key] if key in found else function(text)
