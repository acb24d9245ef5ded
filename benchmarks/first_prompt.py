"""What an agent's context holds at its first prompt, by the real hooks with default settings.

python benchmarks/first_prompt.py --data FOLDER
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import sysconfig
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import peers
import timing
from relevance import fill, relevant, texts

from stilltrue.note import text_hash

SCRIPTS = Path(sysconfig.get_path("scripts"))
OFF_TOPIC = (peers.PROJECT / "tests" / "recall" / "off_topic.txt").read_text("utf-8").splitlines()
ENTRY = re.compile(r"(?m)^- (?:WARNING )?\[(\w+)")
SIZES = {"15 notes": 15, "40 notes": 40, "a whole project": None}
LARGE = 10_000
NEEDED, SILENT = "needed notes in context", "prompt hook silent: a task that no note fits"

Measures = dict[str, list[float]]


class Project:
    """A folder with these notes, and sessions of Claude Code in it."""

    def __init__(self, folder: Path, notes: list[str]) -> None:
        memory = fill(folder, notes)
        memory.set_setting("dream", False)  # It would change the notes between two sessions.
        self.notes = {note.id: note.text for note in memory.list()}
        self._folder = folder
        self._env = {**peers.sandbox(folder / "home"), "STILLTRUE_HOME": str(folder)}

    def session(self, prompt: str) -> tuple[str, str]:
        """What a new session is given at its start, and with this prompt."""
        fields = {"session_id": os.urandom(8).hex(), "cwd": str(self._folder)}
        return self._hook("session-start", **fields), self._hook("prompt", prompt=prompt, **fields)

    def given(self, context: str) -> list[str]:
        return [self.notes[note_id] for note_id in ENTRY.findall(context)]

    def _hook(self, name: str, **fields: str) -> str:
        _, said = timing.Command(
            [SCRIPTS / f"stilltrue-{name}", "claude-code"], json.dumps(fields), self._env
        ).run()
        return json.loads(said or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def observe(project: Project, labelled: dict[str, Any]) -> Measures:
    seen: Measures = defaultdict(list)
    stored = set(map(text_hash, project.notes.values()))
    for prompt in labelled["prompts"]:
        start, primed = project.session(prompt["text"])
        given = project.given(f"{start}\n{primed}")
        if wanted := set(map(text_hash, relevant(labelled, prompt))) & stored:
            seen[NEEDED].append(len(wanted & set(map(text_hash, given))) / len(wanted))
        else:
            seen["prompt hook silent: chatter" if prompt["kind"] == "chatter" else SILENT].append(not primed)
        seen["share that is notes' own text"].append(sum(map(len, given)) / len(start + primed))
        seen["tokens at the start"].append(len(start) / 4)
        seen["tokens with the prompt"].append(len(primed) / 4)
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds prime.jsonl and real_notes.jsonl")
    parser.add_argument("--no-large", action="store_true", help=f"skip the store of {LARGE:,} notes")
    options = parser.parse_args()
    projects, filler = (
        [json.loads(line) for line in (options.data / name).read_text("utf-8").splitlines()]
        for name in ("prime.jsonl", "real_notes.jsonl")
    )
    os.environ.pop("STILLTRUE_PROFILE", None)
    results: dict[str, list[Measures]] = defaultdict(list)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for number, labelled in enumerate(projects):
            notes = texts(labelled["notes"])
            random.Random(0).shuffle(notes)
            for name, size in SIZES.items():
                results[name].append(observe(Project(Path(root, f"{number}-{size}"), notes[:size]), labelled))
        whole = results["a whole project"]
        rows = [
            (
                name,
                *(float(mean(value for each in parts for value in each[name])) for parts in results.values()),
            )
            for name in sorted(whole[0])
        ]
        timing.print_table(("", *SIZES), rows)
        rows = [(name, *(float(mean(each[name])) for each in whole)) for name in (NEEDED, SILENT)]
        timing.print_table(("a whole project", *(row["project"].split("/")[-1] for row in projects)), rows)
        if not options.no_large:
            real = texts(filler)
            large = Project(
                Path(root, "large"), [f"{real[n % len(real)]} (area{n // len(real)})" for n in range(LARGE)]
            )
            silent = mean(not large.session(prompt)[1] for prompt in OFF_TOPIC)
            print(
                f"With {LARGE:,} notes, the prompt hook is silent on {silent:.2f} of the off-topic prompts."
            )


if __name__ == "__main__":
    main()
