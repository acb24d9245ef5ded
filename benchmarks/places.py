"""Notes by place: real commits replayed as edits, against the notes of the project's own agent files.

python benchmarks/places.py CLONE... [--commits 20] [--pairs FILE] [--labels FILE]

The notes are imported at one commit, and each of the next is a task: a new session that edits its files in turn.
`--pairs` writes every note that was given, with its file. `--labels` reads such a file with "about" filled in.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import peers
import timing
from scratch_checkout import ScratchCheckout, git

from stilltrue import Memory
from stilltrue.handlers import session_start, tool
from stilltrue.handlers.event import Event, ToolCall

ENTRY = re.compile(r"(?m)^- (WARNING )?\[(\w+)")
AGENT_FILE = re.compile(
    r"(?:^|/)(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$|\.(?:cursor|claude)/rules/"
)
MOST_FILES = 20


def replay(clone: Path, folder: Path, commits: int) -> Iterator[list[dict[str, object]]]:
    """For each task, the notes that it was given."""
    checkout = ScratchCheckout(clone, folder, Path())
    root = checkout.root
    first, *later = git(root, "rev-list", "--first-parent", f"-{commits + 1}", "HEAD").split()[::-1]
    checkout.go_to(first)
    os.environ.update(peers.sandbox(folder / "home"))
    memory = Memory(root, agent=False)
    memory.set_setting("dream", False)
    names = [name for name in git(root, "ls-files").splitlines() if AGENT_FILE.search(name)]
    for path in dict.fromkeys((root / name).resolve() for name in names):
        if path.is_file() and path.stat().st_size > 200:
            memory.import_notes(path)
    notes = {note.id: note.text for note in memory.list()}
    for commit in later:
        # Gemini loads none of the usual agent files by itself, and so is spared none of their notes.
        # The start is another session's, so that the notes are left for their files to bring.
        session_start.handle(Event("gemini", f"before {commit}", str(root)))
        edited = git(root, "diff", "--name-only", "--no-renames", "HEAD", commit).splitlines()
        edited = [name for name in edited if not AGENT_FILE.search(name)]
        checkout.go_to(commit)
        if 0 < len(edited) <= MOST_FILES:
            given = []
            for name in edited:
                call = ToolCall("", [name], "", "", edits=True)
                context = tool.handle(Event("gemini", commit, str(root), call=call)).context
                given += [
                    {"file": name, "note": notes[found[2]], "stale": bool(found[1])}
                    for found in ENTRY.finditer(context)
                ]
            yield given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    labelled = map(json.loads, options.labels.read_text("utf-8").splitlines()) if options.labels else ()
    labels = {(row["file"], row["note"]): row["about"] for row in labelled}
    tasks: dict[str, list[list[dict[str, object]]]] = {}
    for clone in options.clones:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            tasks[clone.name] = list(replay(clone, Path(folder).resolve(), options.commits))
    rows = []
    for name, found in {**tasks, "all": [task for each in tasks.values() for task in each]}.items():
        sizes = [len(task) for task in found] or [0]
        read = [
            labels[key] for task in found for each in task if (key := (each["file"], each["note"])) in labels
        ]
        about = f"{sum(read)} of {len(read)}" if read else ""
        rows.append((name, len(found), sizes.count(0), float(statistics.mean(sizes)), max(sizes), about))
    timing.print_table(("project", "tasks", "with no note", "notes a task", "most", "about the file"), rows)
    if options.pairs:
        pairs = (
            json.dumps({"project": name, **each}) for name in tasks for task in tasks[name] for each in task
        )
        options.pairs.write_text("".join(f"{pair}\n" for pair in dict.fromkeys(pairs)), encoding="utf-8")


if __name__ == "__main__":
    main()
