"""Stale notes caught, and false alarms: retain against a project's earlier tree, verify against its later one.

python benchmarks/drift.py --data FOLDER
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import peers
import timing

from stilltrue import Memory
from stilltrue.base import git


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds drift.jsonl.gz")
    with gzip.open(parser.parse_args().data / "drift.jsonl.gz", "rt", encoding="utf-8") as stream:
        projects = [json.loads(line) for line in stream]
    rows, errors = [], []
    for project in projects:
        with tempfile.TemporaryDirectory() as folder:
            judged = judge(project, Path(folder).resolve())
        stale = [note for note in judged if note["stale"]]
        missed = [note for note in stale if note["verdict"] != "stale"]
        alarms = [note for note in judged if note["verdict"] == "stale" and not note["stale"]]
        checked = sum(note["verdict"] != "unverifiable" for note in judged)
        rows.append(
            [project["project"], len(judged), checked, len(stale), len(stale) - len(missed), len(alarms)]
        )
        for kind, notes in (("Missed", missed), ("False alarm", alarms)):
            errors += [f"{kind} in {project['project']}: {note['text']} {note['details']}" for note in notes]
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    timing.print_table(("project", "notes", "checked", "stale", "caught", "false alarms"), rows)
    print("\n".join(errors) or "No miss, and no false alarm.")


def judge(project: dict[str, Any], home: Path) -> list[dict[str, Any]]:
    """The project's notes, each with the verdict that it gets after the months have passed."""
    env = peers.sandbox(home)
    os.environ.clear()
    os.environ.update(env)
    checkout = home / "project"
    checkout.mkdir()
    git.run(str(checkout), "init", "-q")
    commit_tree(checkout, project["files_before"])
    memory = Memory(checkout, agent=False)
    ids = [memory.retain(note["text"]).id for note in project["notes"]]
    commit_tree(checkout, project["files_after"])
    verified = {note.id: note for note in memory.verify()}
    return [
        {
            **note,
            "verdict": verified[id].verdict if id in verified else "unverifiable",
            "details": [check.detail for check in verified[id].checks] if id in verified else ["quarantined"],
        }
        for note, id in zip(project["notes"], ids, strict=True)
    ]


def commit_tree(checkout: Path, paths: list[str]) -> None:
    """The data has the names of the files and not their content, so they are all empty."""
    git.run(str(checkout), "rm", "-rqf", "--ignore-unmatch", ".")
    for name in paths:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).touch()
    git.run(str(checkout), "add", "-Af")
    git.run(str(checkout), "commit", "-qm", "The tree as it was")


if __name__ == "__main__":
    main()
