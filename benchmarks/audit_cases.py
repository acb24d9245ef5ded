"""`stilltrue audit` on labelled lines of real agent files, each in its project at the labelled commit.

python benchmarks/audit_cases.py --data FOLDER --clones FOLDER [--cases audit_today]
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import scratch_checkout
import timing

FLAGGED = ("stale", "not found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the labelled lines")
    parser.add_argument("--cases", choices=("audit_cases", "audit_today"), default="audit_cases")
    scratch_checkout.add_arguments(parser)
    arguments = parser.parse_args()
    projects = defaultdict(list)
    for row in (arguments.data / f"{arguments.cases}.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(row)
        projects[case["repo"], case["commit"]].append(case)
    judged = []
    for (repo, commit), cases in projects.items():
        clone = arguments.clones / repo.split("/")[1]
        if not clone.is_dir():
            parser.error(f"{clone} is missing: clone {repo} there, with its whole history")
        with tempfile.TemporaryDirectory() as folder:
            checkout = scratch_checkout.ScratchCheckout(clone, Path(folder), arguments.stilltrue)
            checkout.go_to(commit)
            blocks = checkout.audit(sorted({case["file"] for case in cases}))
        judged += [(case, blocks[case["file"]][case["line"]]) for case in cases]
    report(judged)


def report(judged: list[tuple[dict, scratch_checkout.Block]]) -> None:
    for case, block in judged:
        if (case["label"] == "stale") != (outcome(block) in FLAGGED):
            fault = "Missed" if case["label"] == "stale" else "False alarm"
            print(f"{fault}: {case['repo']} {case['file']}:{case['line']} {case['cited']} ({case['why']})")
            print(f"    {outcome(block)}: {block.reasons}")
    print()
    rows = []
    for kind in (*sorted({case["kind"] for case, _ in judged}), "all"):
        chosen = [(case["label"], outcome(block)) for case, block in judged if kind in (case["kind"], "all")]
        stale = [verdict for label, verdict in chosen if label == "stale"]
        true = [verdict for label, verdict in chosen if label == "true"]
        flagged = [verdicts.count(each) for verdicts in (stale, true) for each in FLAGGED]
        rows.append([kind, len(stale), *flagged[:2], stale.count("verified"), len(true), sum(flagged[2:])])
    headings = ("kind", "wrong lines", "stale", "not found", "false greens", "true lines", "false alarms")
    timing.print_table(headings, rows)


def outcome(block: scratch_checkout.Block) -> str:
    return "not found" if block.not_found and block.verdict != "stale" else block.verdict


if __name__ == "__main__":
    main()
