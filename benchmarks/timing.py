"""Whole-process timing, interleaved with the floor so that a busy machine slows both alike."""

from __future__ import annotations

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FLOOR = "floor"


@dataclass
class Command:
    """A process to time. `argv` and `stdin` may be functions of the round's number, to vary the input."""

    argv: Sequence[str | Path] | Callable[[int], Sequence[str | Path]]
    stdin: str | Callable[[int], str] = ""
    env: Mapping[str, str] | None = None
    cwd: Path | None = None
    statuses: tuple[int, ...] = (0,)

    def run(self, turn: int = 0) -> tuple[float, str]:
        """Seconds taken, and what it printed. A failure ends the benchmark: it would look fast."""
        argv = self.argv(turn) if callable(self.argv) else self.argv
        stdin = (self.stdin(turn) if callable(self.stdin) else self.stdin).encode()
        start = time.perf_counter()
        done = subprocess.run(argv, input=stdin, capture_output=True, env=self.env, cwd=self.cwd)
        seconds = time.perf_counter() - start
        if done.returncode not in self.statuses:
            said = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
            raise SystemExit(f"{argv[0]} exited with {done.returncode}:\n{said}")
        return seconds, done.stdout.decode(errors="replace")


@dataclass
class Timing:
    """One command's times, and the median time of the floor in the same run."""

    seconds: list[float]
    floor: float

    @property
    def median(self) -> float:
        """As a multiple of the floor."""
        return statistics.median(self.seconds) / self.floor

    @property
    def p95(self) -> float:
        """As a multiple of the floor."""
        return sorted(self.seconds)[math.ceil(0.95 * len(self.seconds)) - 1] / self.floor


def floor(python: str | Path = sys.executable, env: Mapping[str, str] | None = None) -> Command:
    """The least that any Python program which reads JSON and SQLite can take."""
    return Command([python, "-c", "import json, sqlite3"], env=env)


def compare(
    commands: Mapping[str, Command], rounds: int = 21, baseline: Command | None = None, warm_up: bool = True
) -> dict[str, Timing]:
    """Run the floor and every command once a round, in turn. The floor's own times are under FLOOR."""
    everything = {FLOOR: baseline or floor(), **commands}
    times: dict[str, list[float]] = {name: [] for name in everything}
    if warm_up:
        for command in everything.values():
            command.run(rounds)
    for turn in range(rounds):
        for name, command in everything.items():
            times[name].append(command.run(turn)[0])
    unit = statistics.median(times[FLOOR])
    return {name: Timing(seconds, unit) for name, seconds in times.items()}


def once(command: Command, baseline: Command | None = None) -> Timing:
    """Time work that cannot be repeated, against the floor just before and just after it."""
    baseline = baseline or floor()
    before = [baseline.run()[0] for _ in range(7)]
    seconds = command.run()[0]
    return Timing([seconds], statistics.median(before + [baseline.run()[0] for _ in range(7)]))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A markdown table, with floats to two places."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row) + " |")
    print(flush=True)
