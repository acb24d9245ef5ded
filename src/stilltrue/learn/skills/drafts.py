"""SKILL.md drafts, from runs of commands that succeeded one after the other in several sessions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from stilltrue.base import files, log
from stilltrue.base.decoding import well_formed
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.learn.discoveries import words_of
from stilltrue.learn.readers import registry
from stilltrue.learn.skills import skill
from stilltrue.learn.skills.skill import Skill
from stilltrue.learn.transcript import Call, Transcript
from stilltrue.learn.wording.words import LAUNCHERS, LOOKING
from stilltrue.screen import screen

# What differs from one time to the next.
_VARIABLES = (
    (re.compile(r"""(?<= -m )(?:"[^"]*"|'[^']*')|(?<= -am )(?:"[^"]*"|'[^']*')"""), '"MESSAGE"'),
    (re.compile(r"(?<=[ =:])v?\d+\.\d+(?:\.\d+)?(?= |$)"), "VERSION"),
)
_MOST_DRAFTS = 10
_MOST_SOURCES = 10
_NOT_IN_A_NAME = LAUNCHERS | {"git", "cd", "&&", "python3"}
_ROUTINE = ("git add", "git commit", "git push", "git pull", "git fetch", "git checkout")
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


def _runs_in(transcript: Transcript) -> Iterator[Run]:
    run = Run(transcript.cite(""), [], [])
    for call in registry.read(transcript):
        if isinstance(call, Call) and (steps := _steps(call, transcript.folder)):
            if call.status != 0:
                yield run
                run = Run(run.session, [], [])
            elif run.steps[-len(steps) :] != steps:
                run.steps.extend(steps)
                run.sources.extend(transcript.cite(call.id) for _ in steps)
    yield run


def repeated(runs: list[Run]) -> list[Procedure]:
    """The best attested first. One that mostly repeats a better one is left out."""
    by_session: dict[Steps, dict[str, str]] = {}
    for run in runs:
        for start, length in product(range(len(run.steps)), range(2, _MOST_STEPS + 1)):
            if len(set(steps := tuple(run.steps[start : start + length]))) == length:
                by_session.setdefault(steps, {})[run.session] = run.sources[start]
    found = [
        Procedure(steps, tuple(sources.values()))
        for steps, sources in by_session.items()
        if len(sources) > 1 and len(steps) + len(sources) >= _LEAST_EVIDENCE
    ]
    kept: list[Procedure] = []
    for each in sorted(found, key=lambda each: (-(len(each.steps) - 1) * len(each.sources), each.steps)):
        is_routine = all(step.startswith(_ROUTINE) for step in each.steps)
        if not (is_routine or any(overlaps(each.steps, other.steps) for other in kept)):
            kept.append(each)
    return kept


def overlaps(one: Steps, other: Steps) -> bool:
    return len(set(one) & set(other)) * 3 >= min(len(one), len(other)) * 2 > 0


def _steps(call: Call, folder: str) -> list[str]:
    command = call.target if call.kind == "shell" else ""
    for pattern, name in _VARIABLES:
        command = pattern.sub(name, command)
    command = " ".join(words_of(command, folder))
    parts = [command] if command.startswith("cd ") else command.split(" && ")
    return [part for part in parts if part and not re.match(LOOKING, part)]


def draft_skills(settings: Settings, transcripts: list[Transcript], out: str, apply: bool) -> list[Skill]:
    """The new drafts. A procedure that `out` already has, even as rejected, is not drafted again."""
    if not settings.workspace:
        raise StilltrueError("bad-workspace", "Skills belong to a project. Run this in the project's folder.")
    if os.path.exists(out) and not os.path.isdir(out):
        raise StilltrueError("bad-folder", f"{out} is not a folder. Name a folder for the drafts.")
    runs: list[Run] = []
    for transcript in transcripts:
        try:
            runs += _runs_in(transcript)
        except (StilltrueError, OSError) as error:
            log.failure("skills", error)
    folders = list(filter(os.path.isdir, (out, os.path.join(out, skill.REJECTED))))
    earlier = [skill.read(path).steps for folder in folders for path in skill.under(folder)]
    new = [each for each in repeated(runs) if not any(overlaps(each.steps, old) for old in earlier)]
    taken = {name for folder in folders for name in os.listdir(folder)}
    writing = apply or not skill.is_live(out)
    drafts = []
    for procedure in new[:_MOST_DRAFTS]:
        drafts.append(_draft(procedure, settings.workspace, out, taken, writing))
        taken.add(drafts[-1].name)
    return drafts


def _draft(procedure: Procedure, workspace: Workspace, out: str, taken: set[str], writing: bool) -> Skill:
    steps, sources = procedure.steps, procedure.sources[-_MOST_SOURCES:]
    texts = (*steps, "\n".join(steps), *sources)
    if reasons := tuple(sorted({reason for text in texts for reason in screen(text)})):
        # Even its name would be made of the flagged words.
        clean = tuple(source for source in sources if not screen(source))
        return Skill(skill.unused("withheld", taken), "withheld", None, reasons, clean)
    name = skill.unused(_name(steps), taken)
    deriver = Deriver(workspace.root)
    text = skill.render(
        name,
        f"Use in {workspace.name} to run {', then '.join(steps)}."[:1000],
        steps,
        sources,
        workspace=[workspace.id],
        checks=list(dict.fromkeys(check for step in steps for check in deriver.derive(f"Use `{step}`."))),
    )
    path = os.path.join(out, name, skill.FILE)
    if writing:
        files.write(path, well_formed(text).encode())
    return Skill(name, "drafted" if writing else "unwritten", path, (), sources)


def _name(steps: tuple[str, ...]) -> str:
    """The most telling word of each step: `lint-build-deploy`."""
    telling = []
    for step in steps:
        words = [Path(word).stem for word in step.split() if word[0] != "-" and "=" not in word]
        telling += [word for word in words if word and word not in _NOT_IN_A_NAME][:1]
    return re.sub(r"[^a-z0-9]+", "-", "-".join(dict.fromkeys(telling)).lower())[:48].strip("-") or "procedure"
