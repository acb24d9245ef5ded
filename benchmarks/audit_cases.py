"""`stilltrue audit` on labelled lines of real agent files, each in its project at the labelled commit.

python benchmarks/audit_cases.py --data FOLDER --clones FOLDER
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import scratch_checkout
import timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds audit_cases.jsonl")
    scratch_checkout.add_arguments(parser)
    arguments = parser.parse_args()
    projects = defaultdict(list)
    for row in (arguments.data / "audit_cases.jsonl").read_text(encoding="utf-8").splitlines():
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
        if (case["label"] == "stale") != (block.verdict == "stale"):
            fault = "Missed" if case["label"] == "stale" else "False alarm"
            print(f"{fault}: {case['repo']} {case['file']}:{case['line']} {case['cited']} ({case['why']})")
            print(f"    {block.verdict}: {block.reasons}")
    print()
    rows = []
    for kind in (*sorted({case["kind"] for case, _ in judged}), "all"):
        chosen = [(case["label"], block.verdict) for case, block in judged if kind in (case["kind"], "all")]
        stale = [verdict for label, verdict in chosen if label == "stale"]
        true = [verdict for label, verdict in chosen if label == "true"]
        rows.append(
            [kind, len(stale), stale.count("stale"), stale.count("verified"), len(true), true.count("stale")]
        )
    timing.print_table(("kind", "stale lines", "caught", "false greens", "true lines", "false alarms"), rows)


if __name__ == "__main__":
    main()
