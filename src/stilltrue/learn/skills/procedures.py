"""Runs of commands that succeeded, one after the other, in several sessions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stilltrue.learn import variants
from stilltrue.learn.transcript import Call, Entry, Transcript
from stilltrue.learn.wording.commands import GIT_LOOKING, LOOKING

# What differs from one time to the next.
_VARIABLES = (
    (re.compile(r"""(?<= -m )(?:"[^"]*"|'[^']*')|(?<= -am )(?:"[^"]*"|'[^']*')"""), '"MESSAGE"'),
    (re.compile(r"(?<=[ =:])v?\d+\.\d+(?:\.\d+)?(?= |$)"), "VERSION"),
)
_MOST_STEPS = 12
# Two steps in three sessions, or three steps in two.
_LEAST_EVIDENCE = 5

Steps = tuple[str, ...]


class Run(NamedTuple):
    """Commands with no failure between them, and a source for each."""

    session: str
    steps: list[str]
    sources: list[str]


class Procedure(NamedTuple):
    steps: Steps
    sources: tuple[str, ...]


def runs(transcript: Transcript, entries: Iterable[Entry]) -> Iterator[Run]:
    run, failed = Run(transcript.cite(""), [], []), None
    for call in entries:
        if (
            not isinstance(call, Call)
            or call.kind != "shell"
            or not (steps := _steps(call, transcript.folder))
        ):
            continue
        if call.status != 0:
            failed = steps
            continue
        # A step that passes when it is tried again does not end the procedure. One that was given up does.
        if failed and failed != steps:
            yield run
            run = Run(run.session, [], [])
        failed = None
        for step in steps:
            if run.steps[-1:] != [step]:
                run.steps.append(step)
                run.sources.append(transcript.cite(call.id))
    yield run


def repeated(all_runs: list[Run]) -> list[Procedure]:
    """The best attested first. One that mostly repeats a better one is left out."""
    found: list[Procedure] = []
    starts = [(run, start) for run in all_runs for start in range(len(run.steps))]
    for length in range(2, _MOST_STEPS + 1):
        places: dict[Steps, list[tuple[Run, int]]] = {}
        for run, start in starts:
            steps = tuple(run.steps[start : start + length])
            if len(set(steps)) == length:
                places.setdefault(steps, []).append((run, start))
        starts = []
        for steps, seen in places.items():
            sources = {run.session: run.sources[start] for run, start in seen}
            if len(sources) > 1:
                starts += seen
                if length + len(sources) >= _LEAST_EVIDENCE and not all(map(_is_routine, steps)):
                    found.append(Procedure(steps, tuple(sources.values())))
    kept: list[Procedure] = []
    for each in sorted(found, key=lambda each: (-(len(each.steps) - 1) * len(each.sources), each.steps)):
        if not any(overlaps(each.steps, other.steps) for other in kept):
            kept.append(each)
    return kept


def overlaps(one: Steps, other: Steps) -> bool:
    return len(set(one) & set(other)) * 3 >= min(len(one), len(other)) * 2 > 0


def _steps(call: Call, folder: str) -> list[str]:
    command = call.target
    for pattern, name in _VARIABLES:
        command = pattern.sub(name, command)
    command = " ".join(variants.words_of(command, folder))
    parts = [command] if command.startswith("cd ") else command.split(" && ")
    return [part for part in parts if part and not _only_looks(part.split())]


def _only_looks(words: list[str]) -> bool:
    return words[0] in LOOKING or (words[0] == "git" and not GIT_LOOKING.isdisjoint(words[1:2]))


def _is_routine(step: str) -> bool:
    return step.startswith(("git add", "git commit", "git push", "git pull", "git fetch", "git checkout"))
