"""Precision and recall of conflict detection on our own pairs, and the pairs that it links among real notes.

    python benchmarks/conflicts.py --data FOLDER [--show]

FOLDER holds real_notes.jsonl, one {"text": ..., "source": "PROJECT:FILE"} a line. Nobody labelled those notes,
so their linked pairs are printed to be read.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from pathlib import Path

from gate_cases import load, tuned_on
from timing import print_table

from stilltrue.text.conflicts import conflict_keys, disagree

# Each file of this repository is a different project's rules.
COLLECTION = "PatrickJS/awesome-cursorrules"


def linked(one: str, other: str) -> bool:
    """As the store decides: only notes with a different stance under one key are compared."""
    keys, others = conflict_keys(one), conflict_keys(other)
    return any(others.get(key, stance) != stance for key, stance in keys.items()) and disagree(one, other)


def score(title: str, cases: list[tuple[str, str]], show: bool) -> tuple[object, ...]:
    outcomes = [(label == "conflict", linked(*text.split(" | "))) for label, text in cases]
    for (label, text), (conflict, found) in zip(cases, outcomes, strict=True):
        if show and conflict != found:
            print(f"{title}, {label}: {text}")
    right, conflicts = outcomes.count((True, True)), sum(conflict for conflict, _ in outcomes)
    precision = right / max(right + outcomes.count((False, True)), 1)
    return title, conflicts, len(cases) - conflicts, precision, right / conflicts


def real_pairs(data: Path) -> None:
    lines = (data / "real_notes.jsonl").read_text(encoding="utf-8-sig").split("\n")
    notes = [json.loads(line) for line in lines if line.strip()]
    earlier: dict[tuple[str, str], list[str]] = defaultdict(list)
    count = 0
    for note in notes:
        text, source = note["text"], note["source"]
        project = source if source.startswith(COLLECTION) else source.partition(":")[0]
        keys = conflict_keys(text)
        for other in dict.fromkeys(other for key in keys for other in earlier[project, key]):
            if linked(text, other):
                count += 1
                print(f"{project}\n  {other}\n  {text}")
        for key in keys:
            earlier[project, key].append(text)
    print(f"Pairs linked among {len(notes):,} real notes, within each project: {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="print each of our pairs that we get wrong")
    args = parser.parse_args()
    rows = [
        score("Tuned on", tuned_on("conflicts"), args.show),
        score("Held out", load("conflicts-last"), args.show),
    ]
    print_table(("Pairs", "conflicts", "compatible", "precision", "recall"), rows)
    real_pairs(args.data)


if __name__ == "__main__":
    main()
