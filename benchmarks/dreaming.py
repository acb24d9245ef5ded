"""What 90 days of dreams remove and keep, and how a dream's time grows with the store.

python benchmarks/dreaming.py --data FOLDER [--seed N] [--sizes 2500 5000 10000 20000]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import peers
import speed
import timing

DAYS, DAYS_TO_AGE = 90, 35
LASTING_A_DAY, IMPORTED_RULES = 8, 60
IMPORTED = "imported, and never used"
CASES = json.loads((Path(__file__).parent / "cases" / "dreams.json").read_text(encoding="utf-8"))
RESTATED, PARAPHRASED = "duplicates: restated", "duplicates: freely paraphrased"
TEMPORARY, ROTTEN = "temporary details", "notes whose file was deleted"
REAL, LOOKALIKE, STATED = "lasting: real notes", "lasting: look-alikes", "lasting: stated by the person"


class Simulation:
    """One project and its memory, in this process, on a calendar that `day` moves."""

    def __init__(self, folder: Path, real: list[str], seed: int) -> None:
        self.day = 0
        self.kinds: dict[str, str] = {}
        self._random = random.Random(seed)
        self._real = self._random.sample(real, len(real))
        self._said: list[str] = []
        self._folder, self._project = folder, folder / "project"
        (self._project / "jobs").mkdir(parents=True)
        for day in range(DAYS):
            (self._project / "jobs" / f"job{day}.sh").write_text(f"echo {day}\n")
        environment = peers.sandbox(folder / "home")
        os.environ.clear()
        os.environ.update(environment)
        self._git("init", "-q")
        self._git("add", "-A")
        self._git("commit", "-qm", "Start")
        now, spell = time.time, time.strftime
        time.time = lambda: now() + self.day * 86400
        time.strftime = lambda form, when=None: spell(form, when or time.localtime(time.time()))

        from stilltrue import Memory

        # The simulation calls each dream itself: a detached one would live on the real calendar.
        Memory(self._project).set_setting("dream", False)
        Memory(self._project).set_setting("review", "inferred")
        self.memory, self._agent = Memory(self._project), Memory(self._project, agent=True)
        rules = [self._real.pop() for _ in range(IMPORTED_RULES)]
        rules += [text.format(n=7000 + number) for number, text in enumerate(CASES["temporary"])]
        (folder / "rules.jsonl").write_text("\n".join(json.dumps({"content": text}) for text in rules))
        self.memory.import_notes(folder / "rules.jsonl")
        self.kinds = {note.id: IMPORTED for note in self.memory.list()}

    def work(self) -> None:
        """A session, a day's new notes, and a deleted file."""
        from stilltrue.handlers import session_start
        from stilltrue.handlers.event import Event

        day, pick = self.day, self._random.choice
        session_start.handle(Event("claude-code", f"day-{day}", str(self._project)))
        fresh = [self._real.pop() for _ in range(LASTING_A_DAY)]
        self._said += fresh
        planted = [(text, REAL) for text in fresh]
        planted += [(self._restated(pick(self._said)), RESTATED) for _ in range(2)]
        planted += [(text.format(n=3000 + day), TEMPORARY) for text in self._due("temporary", repeating=True)]
        planted += [(text, LOOKALIKE) for pair in self._due("lookalikes") for text in pair]
        planted += [(text, PARAPHRASED) for pair in self._due("paraphrases") for text in pair]
        planted.append((f"Report {day} is refreshed by `jobs/job{day}.sh`.", ROTTEN if day % 2 else REAL))
        self._plant(planted)
        if day % 6 == 0:
            text = pick(CASES["temporary"]).format(n=9000 + day) + f" (ticket {day})"
            self.kinds[self.memory.retain(text).id] = STATED
        if day % 2:
            self._git("rm", "-q", f"jobs/job{day}.sh")
            self._git("commit", "-qm", "Drop a job")

    def removed(self) -> Counter[str]:
        """By kind. Whichever of a note and its duplicate was folded, it counts as the duplicate."""
        active = {note.id for note in self.memory.list()}
        changes = [change for dream in self.memory.dream_history(limit=1000) for change in dream.changes]
        kept_as = {
            change.id: self.kinds.get(change.into or "") for change in changes if change.action == "merge"
        }
        return Counter(
            RESTATED if kind == REAL and kept_as.get(note_id) == RESTATED else kind
            for note_id, kind in self.kinds.items()
            if note_id not in active
        )

    def _due(self, name: str, *, repeating: bool = False) -> list:
        return (
            [CASES[name][self.day % len(CASES[name])]] if repeating else CASES[name][self.day : self.day + 1]
        )

    def _restated(self, text: str) -> str:
        body = text.rstrip(".")
        lowered = body[0].lower() + body[1:] if body[1:2].islower() else body
        forms = {"text": body, "lowered": lowered, "unmarked": body.replace("`", "").replace("**", "")}
        return self._random.choice(CASES["restatements"]).format(**forms)

    def _plant(self, planted: list[tuple[str, str]]) -> None:
        for text, kind in planted:
            note = self._agent.retain(text, source_session=f"day-{self.day}")
            if note.status == "active":
                self.kinds.setdefault(note.id, kind)

    def _git(self, *args: str) -> None:
        identity = ["-c", "user.name=B", "-c", "user.email=b@example.com"]
        subprocess.run(["git", *identity, *args], cwd=self._project, check=True)


def simulate(folder: Path, real: list[str], seed: int) -> None:
    simulation = Simulation(folder, real, seed)
    removed = []
    for simulation.day in range(DAYS + DAYS_TO_AGE):
        if simulation.day < DAYS:
            simulation.work()
        simulation.memory.dream()
        if simulation.day + 1 in (DAYS, DAYS + DAYS_TO_AGE):
            removed.append(simulation.removed())
    planted = Counter(simulation.kinds.values())
    planted[PARAPHRASED] //= 2  # One of each pair is to stay.
    junk = (RESTATED, PARAPHRASED, TEMPORARY, ROTTEN)
    for counts in (planted, *removed):
        counts["all of the above"] = sum(counts[kind] for kind in junk)
    timing.print_table(
        ("kind", "planted", f"removed by day {DAYS}", f"and {DAYS_TO_AGE} days later"),
        [
            (
                kind,
                planted[kind],
                *(f"{counts[kind]} ({counts[kind] / planted[kind]:.0%})" for counts in removed),
            )
            for kind in (*junk, "all of the above", REAL, LOOKALIKE, STATED, IMPORTED)
        ],
    )


def time_dreams(folder: Path, real: list[str], sizes: list[int]) -> None:
    """The first dream has a tenth of the store to fold or retire."""
    scripts, rows = peers.wheel(), []
    for size in sizes:
        notes = speed.distinct_notes(real, size - size // 10)
        notes += [f"Note: {text}" for text in notes[: size // 20]]
        store = speed.Store(folder / str(size), scripts, notes)
        repo = Path(json.loads(store.cli(lambda _: ["config", "path", "--json"]).run()[1])["repo"])
        passing = "- Preview {0} is on port {0} today. [added: 2020-01-01; origin: agent]\n"
        (repo / "previews.md").write_text("".join(map(passing.format, range(size // 20))))
        store.cli(lambda _: ["recall", "preview"]).run()
        dream = store.cli(lambda _: ["dream", "--json"])
        first, second = (timing.once(dream, store.floor).median for _ in range(2))
        changes = json.loads(store.cli(lambda _: ["dream", "--history", "--json"]).run()[1])[-1]["changes"]
        undo = timing.once(store.cli(lambda _: ["dream", "--undo", "--json"]), store.floor).median
        rows.append((f"{size:,}", len(changes), first, second, undo))
    timing.print_table(("notes", "changes", "first dream, x floor", "next dream", "undo"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with real_notes.jsonl")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2500, 5000, 10_000, 20_000])
    parser.add_argument("--no-simulation", action="store_true")
    options = parser.parse_args()
    with (options.data / "real_notes.jsonl").open(encoding="utf-8-sig") as lines:
        real = list(
            dict.fromkeys(" ".join(json.loads(line)["text"].split()) for line in lines if line.strip())
        )
    if len(real) < DAYS * LASTING_A_DAY + IMPORTED_RULES:
        sys.exit(
            f"The simulation needs {DAYS * LASTING_A_DAY + IMPORTED_RULES} notes, and the file has {len(real)}."
        )
    with tempfile.TemporaryDirectory() as folder:
        if options.sizes:
            time_dreams(Path(folder), real, options.sizes)
        # Last, as it takes over this process's clock and environment.
        if not options.no_simulation:
            simulate(Path(folder).resolve() / "simulation", real, options.seed)


if __name__ == "__main__":
    main()
