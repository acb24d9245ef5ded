"""How long each part of `stilltrue ui` takes to answer over a large memory, as multiples of the floor.

python benchmarks/page.py [--notes 10000] [--edits 30]
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import timing
from speed import Store

ROUNDS = 7
PROPOSE = """
from stilltrue import Memory
for number in range(40):
    Memory(agent=True).retain(f"Crate c{number} is packed by src/part0.py.")
"""
PAGES = {
    "overview": "/?",
    "notes, first page": "/notes?",
    "notes, page 200": "/notes?page=200&",
    "notes, search": "/notes?q=shelf+k77&",
    "notes, by verdict": "/notes?verdict=verified&",
    "one note": "/notes/{id}?",
    "review, 40 waiting": "/review?",
}


def measure(store: Store, url: str, note: str) -> list[tuple[str, float, float]]:
    origin, _, token = url.partition("/?")
    opener = build_opener(ProxyHandler({}))
    rows = []
    for name, path in PAGES.items():
        seconds, floors = [], []
        for _ in range(ROUNDS):
            floors.append(store.floor.run()[0])
            start = time.perf_counter()
            opener.open(origin + path.format(id=note) + token).read()
            seconds.append(time.perf_counter() - start)
        median = statistics.median(seconds)
        rows.append((name, median / statistics.median(floors), median * 1000))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--edits", type=int, default=30, help="commits, to give the repo a history")
    options = parser.parse_args()
    scripts = Path(sysconfig.get_path("scripts"))
    with tempfile.TemporaryDirectory() as folder:
        texts = [f"Shelf s{number} holds parts of kind k{number}." for number in range(options.notes)]
        store = Store(Path(folder), scripts, texts)
        ids = [note["id"] for note in json.loads(store.cli(lambda _: ["list", "--json"]).run()[1])]
        for turn in range(options.edits):
            store.cli(lambda turn: ["supersede", ids[turn], f"Lunch is in room r{turn}."]).run(turn)
        timing.Command([scripts / "python", "-c", PROPOSE], "", store.env, store.project).run()
        command = [str(scripts / "stilltrue"), "ui", "--no-browser"]
        with subprocess.Popen(
            command, cwd=store.project, env=store.env, stdout=subprocess.PIPE, text=True
        ) as ui:
            try:
                rows = measure(store, ui.stdout.readline().strip() if ui.stdout else "", ids[0])
            finally:
                ui.terminate()
    timing.print_table(("Page", "x floor", "ms"), rows)


if __name__ == "__main__":
    main()
