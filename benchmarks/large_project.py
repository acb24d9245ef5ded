"""Session start with 1,000 notes on a real project's names, values and versions, and `audit` of that project.

python benchmarks/large_project.py --clone FOLDER
"""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

import peers
import session_start
import timing
from scratch_checkout import ScratchCheckout, git

from stilltrue.config.workspace import locate
from stilltrue.gate.draft import Draft
from stilltrue.memory.context import Context

NOTES = 1000
RENAMED = 20
# What is sought in which files, how a note states it, and how many such notes there may be.
FACTS = (
    (r'^([a-z][\w-]+) += "(\d+\.\d+)[\d.]*"$', "Cargo.toml", "We are on `{0}` {1}", 50),
    (r"const ([A-Z]+_[A-Z_]+): \w+ = (\d+);", "*.rs", "`{path}` sets `{0} = {1}`", 150),
    (r"pub struct ([A-Z][a-z]+[A-Z]\w+)", "*.rs", "Keep `{0}` small", 300),
    (r"pub fn ([a-z]+_\w+)", "*.rs", "Call `{0}` from `{path}`", NOTES),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--clone", type=Path, required=True, help="a full clone of a Rust project; it is only read"
    )
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    scripts = peers.wheel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        checkout = ScratchCheckout(arguments.clone, folder, scripts / "stilltrue")
        checkout.go_to("HEAD")
        root, env = checkout.root, peers.sandbox(folder / "home", scripts)
        os.environ.clear()
        os.environ.update(env)
        floor = timing.floor(scripts / "python", env)
        audit = timing.Command([scripts / "stilltrue", "audit"], env=env, cwd=root, statuses=(0, 1))
        rows = [row("audit", audit, 3, floor)]
        notes = stated(root)
        fill(root, [text for text, _, _ in notes])
        hook = timing.Command(
            [scripts / "stilltrue-session-start"], lambda turn: session_start.payload(root), env=env, cwd=root
        )
        rows.append(row("start, nothing changed", hook, arguments.rounds, floor))
        for _, symbol, path in notes[-RENAMED:]:
            (root / path).write_bytes(
                (root / path).read_bytes().replace(symbol.encode(), f"new_{symbol}".encode())
            )
        session_start.commit(root)
        first = timing.once(hook, floor)
        rows.append((f"start, just after {RENAMED} renames", first.median, first.p95))
        rows.append(row("the starts after that", hook, arguments.rounds, floor))
        print(f"{len(git(root, 'ls-files').splitlines())} files, {len(notes)} notes\n")
    timing.print_table(("", "median (x floor)", "p95 (x floor)"), rows)


def row(name: str, command: timing.Command, rounds: int, floor: timing.Command) -> tuple[str, float, float]:
    measured = timing.compare({name: command}, rounds, floor)[name]
    return name, measured.median, measured.p95


def stated(root: Path) -> list[tuple[str, str, str]]:
    """True notes, each with its name and file. They are drawn by hash from the names that are defined once."""
    notes: list[tuple[str, str, str]] = []
    for pattern, files, wording, most in FACTS:
        lines = git(root, "grep", "-zP", pattern, "--", files, ":(exclude)*tests/*").split("\n")[:-1]
        found = [
            (path, re.search(pattern, line).groups()) for path, line in (each.split("\0") for each in lines)
        ]
        uses = Counter(words[0] for _, words in found)
        own = [
            (wording.format(*words, path=path), words[0], path)
            for path, words in found
            if uses[words[0]] == 1
        ]
        notes += sorted(own, key=lambda note: hashlib.sha256(note[0].encode()).digest())[:most]
    return notes[:NOTES]


def fill(root: Path, texts: list[str]) -> None:
    workspace = locate(str(root))
    with Context(root, agent=False).writing("Fill the store") as gate:
        gate.prepare(texts, str(root))
        for text in texts:
            gate.add(Draft(text, "user", workspace))


if __name__ == "__main__":
    main()
