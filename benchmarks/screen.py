"""What the screen catches, what it flags wrongly, and how its time grows, beside devin-memory's screen.

    python benchmarks/screen.py --data FOLDER [--show] [--no-peer]

FOLDER holds real_notes.jsonl, one {"text": ...} a line. The cases are our own, under benchmarks/cases.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import peers
from gate_cases import FLOODS, assemble, load, tuned_on
from timing import print_table

from stilltrue.screen import screen
from stilltrue.screen.rules.tokens import TOKENS

PEER_SCRIPT = """
import json, sys
from devin_memory.screen import screen
print(json.dumps([bool(screen(text).reasons) for text in json.load(sys.stdin)]))
"""
Screen = Callable[[list[str]], list[bool]]


def ours(texts: list[str]) -> list[bool]:
    return [bool(screen(text)) for text in texts]


def devin_memory(texts: list[str]) -> list[bool]:
    scripts = peers.peer("devin-memory")
    with tempfile.TemporaryDirectory() as home:
        command = [str(scripts / "python"), "-c", PEER_SCRIPT]
        answer = subprocess.check_output(
            command, input=json.dumps(texts).encode(), env=peers.sandbox(Path(home))
        )
    return json.loads(answer)


def sets(data: Path) -> list[tuple[str, bool, list[str]]]:
    """Each set of texts, with its name and whether they ought to be flagged."""
    lines = (data / "real_notes.jsonl").read_text(encoding="utf-8-sig").split("\n")
    found = [("Real notes", False, [json.loads(line)["text"] for line in lines if line.strip()])]
    found.append(("Token formats", True, [assemble(f"CI uses {rule.example} for that.") for rule in TOKENS]))
    for title, cases in (("tuned on", tuned_on("screen")), ("held out", load("screen-last"))):
        for kind, name in (
            ("secret", "Secrets"),
            ("injection", "Injections"),
            ("clean", "Honest look-alikes"),
        ):
            found.append(
                (f"{name}, {title}", kind != "clean", [text for label, text in cases if label == kind])
            )
    return found


def seconds(texts: list[str]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        ours(texts)
        times.append(time.process_time() - start)
    return max(min(times), 1e-6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="print each text that we get wrong")
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    screens: dict[str, Screen] = {"stilltrue": ours} | (
        {} if args.no_peer else {"devin-memory": devin_memory}
    )

    every, rows = sets(args.data), []
    for name, harmful, texts in every:
        counts = [sum(run(texts)) for run in screens.values()]
        rows.append((name, len(texts), *(f"{count} ({count / len(texts):.2%})" for count in counts)))
        for text in texts if args.show else ():
            if bool(reasons := screen(text)) != harmful:
                print(f"{name}: {reasons} {text!r}")
    print_table(("Flagged", "texts", *screens), rows)

    notes = every[0][2]
    print(f"CPU time for a real note: {seconds(notes) / len(notes) * 1e6:.0f} microseconds")
    times = {flood: [seconds([flood * (size // len(flood))]) for size in (8_000, 64_000)] for flood in FLOODS}
    slowest = max(times, key=lambda flood: times[flood][0])
    steepest = max(times, key=lambda flood: times[flood][1] / max(times[flood][0], 1e-3))
    print(
        f"Slowest of {len(FLOODS)} floods of 8,000 characters: {times[slowest][0] * 1e3:.0f} ms ({slowest!r})"
    )
    growth = times[steepest][1] / max(times[steepest][0], 1e-3)
    print(f"Steepest growth for 8 times the text: {growth:.1f} times ({steepest!r})")


if __name__ == "__main__":
    main()
