"""What real messages do to the store when typed as prompts: `python benchmarks/conversation.py --data FOLDER`.

Each message of extract.jsonl goes to the prompt hook's handler, in a session of its own and right after a
"remember", so that "forget that" has a note to hit. The store also holds real notes, as the person's own. Then
`extract --all` reads the same messages, as a stop would. No message may wrongly make a note active or retract one.

Few real messages say "remember". So a second table puts the word before each message's first sentence, and
counts how it is judged. Someone who types that may well mean it, so an active one is not always an error.
A third judges `cases/remember-*.txt`: lasting facts, remarks about the task in hand, and other uses of the word.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

import gate_cases
import peers
import timing

from stilltrue import Memory
from stilltrue.gate.draft import Draft
from stilltrue.handlers import prompt
from stilltrue.handlers.conversation import reading
from stilltrue.handlers.event import Event
from stilltrue.learn import prose, remember
from stilltrue.memory.context import Context

PRIMER = "Remember that we always sign release tags."
NOTES = 300
OUTCOMES = ("active", "left to the agent", "no request")


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def through_the_hook(rows: list[dict], notes: list[str], home: Path) -> Counter[str]:
    project, sessions = home / "project", home / ".claude" / "projects" / "benchmark"
    for folder in (project, sessions):
        folder.mkdir(parents=True)
    context, memory = Context(project), Memory(project)
    with context.writing("Fill the store") as gate:
        for text in notes:
            gate.add(Draft(text, "user", context.settings.workspace))
    counts: Counter[str] = Counter()
    read = reading.read

    def counted(event: Event) -> reading.Asked | None:
        counts["read closely"] += event.prompt != PRIMER
        return read(event)

    def active() -> set[tuple[str, str]]:
        return {(note.id, note.text) for note in memory.list()}

    reading.read = counted
    for number, row in enumerate(rows):
        prompt.handle(Event("claude-code", f"s{number}", str(project), prompt=PRIMER))
        before, waiting = active(), len(memory.list("proposed"))
        prompt.handle(Event("claude-code", f"s{number}", str(project), prompt=row["text"]))
        after = active()
        counts["made active, with a lesson" if row["lesson"] else "made active, wrongly"] += bool(
            after - before
        )
        counts["retracted or replaced"] += bool(before - after)
        counts["proposed at once"] += len(memory.list("proposed")) > waiting
        typed = {"type": "user", "message": {"role": "user", "content": row["text"]}, "uuid": str(number)}
        typed |= {"sessionId": f"s{number}", "cwd": str(project)}
        (sessions / f"s{number}.jsonl").write_text(json.dumps(typed) + "\n", encoding="utf-8")
    before = active()
    memory.extract(all_sessions=True)
    counts["active notes changed after the stop"] = len(before ^ active())
    return counts


def judged(messages: list[str]) -> list[int]:
    found = map(remember.read, messages)
    counts = Counter(OUTCOMES[0 if each.statements else 1 if each.unclear else 2] for each in found)
    return [counts[key] for key in OUTCOMES]


def prefixed(rows: list[dict], opening: str) -> list[str]:
    return [opening + sentences[0].text for row in rows if (sentences := prose.sentences(row["text"]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    data = parser.parse_args().data.resolve()
    rows = rows_of(data / "extract.jsonl")
    notes = [row["text"] for row in rows_of(data / "real_notes.jsonl")]
    with tempfile.TemporaryDirectory() as name:
        home = Path(name).resolve()
        variables = peers.sandbox(home)
        os.environ.clear()
        os.environ.update(variables)
        counts = through_the_hook(rows, notes[:: max(1, len(notes) // NOTES)], home)
    print(f"{len(rows)} messages, {sum(row['lesson'] for row in rows)} with a lesson.\n")
    timing.print_table(["messages that were", "count"], [[*each] for each in sorted(counts.items())])
    table = []
    for opening in ("Remember that ", "Remember, "):
        for lesson in (False, True):
            cells = judged(prefixed([row for row in rows if row["lesson"] == lesson], opening))
            table.append([opening.strip(), "yes" if lesson else "no", *cells])
    timing.print_table(["opening", "has a lesson", *OUTCOMES], table)
    table = [
        [name, kind, *judged([text for label, text in gate_cases.load(f"remember-{name}") if label == kind])]
        for name in ("last", "tuning")
        for kind in ("lasting", "task", "other")
    ]
    timing.print_table(["cases", "kind", *OUTCOMES], table)


if __name__ == "__main__":
    main()
