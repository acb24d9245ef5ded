"""Precision and recall of extraction per message, beside devin-memory: `python benchmarks/extraction.py --data FOLDER`.

Each message of extract.jsonl becomes a Claude Code session of its own, and `stilltrue extract --all` reads them.
A message counts as found if a note cites it. The cues were written with the published half of the data in view,
and only the threshold can be refitted with a source left out: on that half both rows are upper bounds.
With `--answers FOLDER` a model reads too, as `replay.py` describes.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import peers
import replay
import timing

from stilltrue.learn import lessons
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.transcript import Turn

THRESHOLDS = (1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0)
CHATS_A_CALL = 60
PEER = """
import json, sys, types
from devin_memory.extract import signals_from_nodes
def found(text):
    message = json.dumps({"role": "user", "content": text})
    node = types.SimpleNamespace(chat_message=message, session_id="", row_id=0, created_at=0)
    return bool(signals_from_nodes([node]))
print(json.dumps([found(text) for text in json.load(sys.stdin)]))
"""


def by_stilltrue(texts: Sequence[str], model_command: str = "") -> list[bool]:
    with tempfile.TemporaryDirectory() as name:
        home = Path(name).resolve()
        sessions = home / ".claude" / "projects" / "benchmark"
        sessions.mkdir(parents=True)
        for number, text in enumerate(texts):
            # A call is shown its project's notes. With a project for each call, no prompt depends on another's answer.
            project = home / f"project{number // CHATS_A_CALL:02}"
            project.mkdir(exist_ok=True)
            row = {"type": "user", "message": {"role": "user", "content": text}, "uuid": str(number)}
            row |= {"sessionId": f"s{number}", "cwd": str(project)}
            (sessions / f"s{number}.jsonl").write_text(json.dumps(row) + "\n", encoding="utf-8")
            # Sessions are read oldest first, and a replay needs the same order each time.
            os.utime(sessions / f"s{number}.jsonl", (number + 1, number + 1))

        def stilltrue(*args: str) -> str:
            command = [sys.executable, "-m", "stilltrue", *args, "--json"]
            return timing.Command(command, env=peers.sandbox(home), cwd=home).run()[1]

        if model_command:
            stilltrue("config", "set", "model_command", model_command)
        notes = json.loads(stilltrue("extract", "--all"))
    cited = {source.partition("#")[2] for note in notes for source in note["sources"]}
    return [str(number) in cited for number in range(len(texts))]


def by_devin_memory(texts: Sequence[str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as home:
        python = peers.peer("devin-memory") / "python"
        return json.loads(
            timing.Command([python, "-c", PEER], json.dumps(texts), peers.sandbox(Path(home))).run()[1]
        )


def measure(found: Sequence[bool], labels: Sequence[bool]) -> tuple[int, int, float, float]:
    """Messages found, those rightly found, precision and recall."""
    right = sum(map(min, found, labels))
    return sum(found), right, right / max(1, sum(found)), right / max(1, sum(labels))


def with_each_source_left_out(rows: list[dict]) -> tuple[list[bool], dict[str, float]]:
    """Each source judged at the threshold that is best on the others. The cues themselves are not refitted."""
    at = {t: [bool(lessons.in_turn(Turn("", typed(row["text"])), t)) for row in rows] for t in THRESHOLDS}

    def f1(threshold: float, without: str) -> float:
        others = [
            (found, row["lesson"])
            for found, row in zip(at[threshold], rows, strict=True)
            if row["source"] != without
        ]
        return 2 * sum(map(min, others)) / max(1, sum(map(sum, others)))

    chosen = {
        source: max(THRESHOLDS, key=lambda t: f1(t, source)) for source in {row["source"] for row in rows}
    }
    return [at[chosen[row["source"]]][number] for number, row in enumerate(rows)], chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--answers", type=Path, metavar="FOLDER", help="a model's recorded answers")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    lines = (options.data / "extract.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    texts, labels = [row["text"] for row in rows], [row["lesson"] for row in rows]
    more = {}
    if options.answers:
        found = by_stilltrue(texts, replay.command(options.answers))
        more[f"stilltrue with a model, replayed: {replay.calls(options.answers)} calls"] = found
    if not options.no_peers:
        more["devin-memory 0.3.1"] = by_devin_memory(texts)
    left_out, chosen = with_each_source_left_out(rows)
    ours = by_stilltrue(texts)
    print(f"{len(rows)} messages, {sum(labels)} with a lesson.\n")
    timing.print_table(
        ["extractor", "found", "right", "precision", "recall"],
        [
            ["stilltrue", *measure(ours, labels)],
            ["stilltrue, threshold chosen without the source", *measure(left_out, labels)],
            *([name, *measure(found, labels)] for name, found in more.items()),
        ],
    )
    table = []
    for source in sorted(chosen):
        own = [number for number, row in enumerate(rows) if row["source"] == source]
        truth = [labels[number] for number in own]
        counts = [measure([found[number] for number in own], truth)[:2] for found in (ours, left_out)]
        table.append(
            [source, len(own), sum(truth), *(f"{right} of {n}" for n, right in counts), chosen[source]]
        )
    timing.print_table(["source", "messages", "lessons", "right", "right, left out", "threshold"], table)


if __name__ == "__main__":
    main()
