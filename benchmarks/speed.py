"""Whole-process times of the prompt hook, retain, recall and import, as multiples of the floor.

python benchmarks/speed.py --data FOLDER [--sizes 100 10000 100000] [--rounds 41] [--no-peers] [--semantic]
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import peer_stores
import peers
import timing
from timing import Command

FILES = 200
LARGEST_FOR_PEERS = 10_000
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1024))
"""
USE_MODEL = """
import sys
from stilltrue import Memory
memory = Memory()
for key, value in (("semantic_model", sys.argv[1]), ("semantic", True), ("semantic_prompt", True)):
    if problem := memory.set_setting(key, value):
        sys.exit(problem)
"""
HOLD_LOCKS = """
import sys
from stilltrue.config import routing
from stilltrue.store.store import Store
store = Store(routing.resolve("."))
with store.locked(), store.index.transaction():
    print(flush=True)
    sys.stdin.read()
"""


class Store:
    """A git project, and a memory of its own with `notes` imported into it."""

    def __init__(self, folder: Path, scripts: Path, notes: list[str]) -> None:
        self.scripts = scripts
        self.project = folder / "project"
        self.env = peers.sandbox(folder / "home", scripts)
        self.floor = timing.floor(scripts / "python", self.env)
        (self.project / "src").mkdir(parents=True)
        for number in range(FILES):
            (self.project / "src" / f"part{number}.py").write_text(f"PART = {number}\n")
        for args in ("init -q", "add -A", "-c user.name=B -c user.email=b@example.com commit -qm Start"):
            subprocess.run(["git", *args.split()], cwd=self.project, env=self.env, check=True)
        bullets = [
            f"- {text}\n" + (f"  - verify: file path=src/part{number // 5 % FILES}.py\n" * (number % 5 == 0))
            for number, text in enumerate(notes)
        ]
        (folder / "notes.md").write_text("".join(bullets), encoding="utf-8")
        self.imported = timing.once(self.cli(lambda _: ["import", str(folder / "notes.md")]), self.floor)

    def cli(self, arguments: Callable[[int], list[str]]) -> Command:
        return Command(
            lambda turn: [self.scripts / "stilltrue", *arguments(turn)], "", self.env, self.project
        )

    def turn_on_model(self) -> None:
        python = self.scripts / "python"
        Command([python, "-c", USE_MODEL, peers.model(python)], "", self.env, self.project).run()

    def hook(self, prompt: Callable[[int], str]) -> Command:
        return Command([self.scripts / "stilltrue-prompt"], self.payloads(prompt), self.env, self.project)

    def payloads(self, prompt: Callable[[int], str]) -> Callable[[int], str]:
        """Each is from a new session, so that no run is spared its checks and its output."""
        sessions = (f"{random.getrandbits(64):x}-{number}" for number in count())
        fixed = {"hook_event_name": "UserPromptSubmit", "cwd": str(self.project), "transcript_path": ""}
        return lambda turn: json.dumps({**fixed, "session_id": next(sessions), "prompt": prompt(turn)})

    def peak_megabytes(self, prompt: str) -> float:
        argv = [self.scripts / "python", "-c", PEAK_MEMORY, self.scripts / "stilltrue-prompt"]
        return float(Command(argv, self.payloads(lambda _: prompt), self.env, self.project).run()[1])

    @contextmanager
    def locked(self) -> Iterator[None]:
        argv, pipe = [self.scripts / "python", "-c", HOLD_LOCKS], subprocess.PIPE
        with subprocess.Popen(argv, stdin=pipe, stdout=pipe, env=self.env, cwd=self.project) as writer:
            if not (writer.stdout and writer.stdout.readline()):
                raise SystemExit("The writer did not get the lock.")
            yield


def distinct_notes(real: list[str], size: int) -> list[str]:
    """Real notes, repeated as often as needed, with a word that keeps the repeats apart."""
    return [
        real[number % len(real)] + (f" (area{number // len(real)})" if number >= len(real) else "")
        for number in range(size)
    ]


def measure(store: Store, notes: list[str], prompts: list[str], rounds: int, with_peers: bool) -> None:
    def prompt(turn: int) -> str:
        return prompts[turn % len(prompts)]

    pasted = "\n".join(random.Random(1).choices(notes, k=4000))[:100_000]
    commands = {
        "prompt hook": store.hook(prompt),
        "prompt hook, 100 KB prompt": store.hook(lambda turn: f"{pasted}\n{prompt(turn)}"),
        "recall": store.cli(lambda turn: ["recall", prompt(turn), "--json"]),
        "retain": store.cli(lambda turn: ["retain", f"Queue {turn} is drained by `src/part7.py`.", "--json"]),
    }
    for name in peers.PEERS if with_peers else ():
        folder = store.project.parent / name
        peer_stores.fill(name, folder, notes)
        commands[name] = peer_stores.query(name, folder, prompt, store.payloads(prompt))
    spoke = sum("stilltrue-notes" in commands["prompt hook"].run(turn)[1] for turn in range(rounds))
    if not spoke:
        raise SystemExit("The hook injected nothing, so its time would mean nothing.")
    results = timing.compare(commands, rounds, store.floor)
    with store.locked():
        name = "prompt hook, a writer holds the lock"
        results[name] = timing.compare({name: store.hook(prompt)}, rounds, store.floor)[name]
    floor = results.pop(timing.FLOOR).floor
    print(
        f"{len(notes):,} notes. Floor: {floor * 1000:.1f} ms. The hook spoke on {spoke} of {rounds} prompts."
    )
    if sys.platform != "win32":
        peaks = store.peak_megabytes(prompt(0)), store.peak_megabytes(pasted)
        print("Its peak memory: {:.1f} MB, and {:.1f} MB with the 100 KB prompt.".format(*peaks))
    print()
    rows: list[tuple[object, ...]] = [(name, found.median, found.p95) for name, found in results.items()]
    timing.print_table(("x floor", "median", "p95"), [*rows, ("import, once", store.imported.median, "")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds real_notes.jsonl and prime.jsonl")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--semantic", action="store_true", help="with the model on, in the prompt hook too")
    options = parser.parse_args()
    real, projects = (
        [json.loads(line) for line in (options.data / name).read_text("utf-8").splitlines()]
        for name in ("real_notes.jsonl", "prime.jsonl")
    )
    texts = list(dict.fromkeys(" ".join(row["text"].split()) for row in real))
    prompts = [row["text"] for project in projects for row in project["prompts"] if row["kind"] != "chatter"]
    for rows in (texts, prompts):
        random.Random(0).shuffle(rows)
    scripts = peers.wheel("semantic" if options.semantic else "")
    for size in options.sizes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            notes = distinct_notes(texts, size)
            with_peers = size <= LARGEST_FOR_PEERS and not options.no_peers
            store = Store(Path(folder).resolve(), scripts, notes)
            if options.semantic:
                store.turn_on_model()
            measure(store, notes, prompts, options.rounds, with_peers)


if __name__ == "__main__":
    main()
