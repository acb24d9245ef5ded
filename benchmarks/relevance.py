"""How many of a prompt's relevant notes `recall` finds, and how many are strong enough for `prime`.

python benchmarks/relevance.py --data FOLDER [--semantic [MODEL_FOLDER]] [--no-peers] [--answers FOLDER]

With `--answers`, the notes also get cues from a model, as `replay.py` describes.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import peer_stores
import peers
import replay
import timing

from stilltrue import Memory
from stilltrue.memory.context import Context
from stilltrue.memory.learn import catch_up
from stilltrue.note import text_hash

Project = dict[str, Any]


def fill(folder: Path, notes: Iterable[str], answers: Path | None = None) -> Memory:
    """A memory of its own with these notes, shuffled so that their order in the source tells nothing."""
    folder.mkdir()
    os.environ["STILLTRUE_HOME"] = str(folder)
    memory = Memory(folder, agent=False)
    shuffled = sorted(notes)
    random.Random(0).shuffle(shuffled)
    lines = [json.dumps({"text": text}) + "\n" for text in shuffled]
    (folder / "notes.jsonl").write_text("".join(lines), encoding="utf-8")
    memory.import_notes(folder / "notes.jsonl")
    if answers:
        memory.set_setting("model_command", replay.command(answers))
        catch_up(Context(folder, agent=False))
        replay.calls(answers)
        memory.set_setting("model", "off")
    return memory


def texts(rows: Sequence[Any]) -> list[str]:
    return [row["text"] if isinstance(row, dict) else row.text for row in rows]


def relevant(project: Project, prompt: dict[str, Any]) -> list[str]:
    return [note["text"] for note in project["notes"] if note["id"] in prompt["relevant"]]


def shares(project: Project, found: Sequence[Sequence[str]]) -> list[float]:
    """For each prompt that has relevant notes, the share of them among the first five found."""
    return [
        mean(text_hash(text) in map(text_hash, top[:5]) for text in relevant(project, prompt))
        for prompt, top in zip(project["prompts"], found, strict=True)
        if prompt["relevant"]
    ]


def plain_bm25(notes: list[str], prompts: list[str]) -> list[list[str]]:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO notes VALUES (?)", [(text,) for text in notes])
    queries = [" OR ".join(f'"{word}"' for word in re.findall(r"\w+", prompt)) or '""' for prompt in prompts]
    statement = "SELECT text FROM notes(?) ORDER BY rank LIMIT 5"
    return [[text for (text,) in db.execute(statement, (query,))] for query in queries]


def rankings(project: Project, folder: Path, options: argparse.Namespace) -> dict[str, list[list[str]]]:
    notes, prompts = texts(project["notes"]), texts(project["prompts"])
    found = {"FTS5 BM25, every word": plain_bm25(notes, prompts)}
    for name in () if options.no_peers else ("devin-memory", "bettermemory"):
        found[name] = peer_stores.fill(name, folder / name, notes, prompts)
    if options.answers:
        memory = fill(folder / "cued", notes, options.answers)
        found["recall --limit 5, cues"] = [texts(memory.recall(prompt, limit=5)) for prompt in prompts]
        found["prime, cues"] = [texts(memory.prime(prompt).notes) for prompt in prompts]
    memory = fill(folder / "ranked", notes)
    for mode in ("", ", semantic") if options.semantic is not None else ("",):
        if mode:
            memory.set_setting("semantic_model", options.semantic or str(peers.model()))
            if problem := memory.set_setting("semantic", True) or memory.set_setting("semantic_prompt", True):
                raise SystemExit(problem)
        found["recall --limit 5" + mode] = [texts(memory.recall(prompt, limit=5)) for prompt in prompts]
        found["prime" + mode] = [texts(memory.prime(prompt).notes) for prompt in prompts]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds prime.jsonl")
    parser.add_argument("--semantic", nargs="?", const="", metavar="MODEL_FOLDER", help="needs the extra")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--answers", type=Path, metavar="FOLDER", help="a model's recorded cues")
    options = parser.parse_args()
    projects = [json.loads(line) for line in (options.data / "prime.jsonl").read_text("utf-8").splitlines()]
    os.environ.pop("STILLTRUE_PROFILE", None)
    scores: dict[str, list[list[float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for number, project in enumerate(projects):
            (folder := Path(root, str(number))).mkdir()
            for name, found in rankings(project, folder, options).items():
                scores[name].append(shares(project, found))
        rows = [
            (name, float(mean(share for part in parts for share in part)), *(float(mean(p)) for p in parts))
            for name, parts in scores.items()
        ]
        timing.print_table(("recall@5", "all", *(row["project"].split("/")[-1] for row in projects)), rows)


if __name__ == "__main__":
    main()
