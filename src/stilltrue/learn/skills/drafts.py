"""SKILL.md drafts, from runs of commands that succeeded one after the other in several sessions."""

import os
import re
from itertools import product
from pathlib import Path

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


def draft_skills(settings: Settings, transcripts: list[Transcript], out: str, apply: bool) -> list[Skill]:
    """The new drafts, the best attested first. A procedure that `out` has, even as rejected, is not drafted again."""
    if not settings.workspace:
        raise StilltrueError("bad-workspace", "Skills belong to a project. Run this in the project's folder.")
    if os.path.exists(out) and not os.path.isdir(out):
        raise StilltrueError("bad-folder", f"{out} is not a folder. Name a folder for the drafts.")
    folders = list(filter(os.path.isdir, (out, os.path.join(out, skill.REJECTED))))
    known = [skill.read(path).steps for folder in folders for path in skill.under(folder)]
    taken = {name for folder in folders for name in os.listdir(folder)}
    writing = apply or not skill.is_live(out)
    drafts: list[Skill] = []
    for steps, sources in _repeated(transcripts):
        is_routine = all(step.startswith(_ROUTINE) for step in steps)
        if len(drafts) < _MOST_DRAFTS and not is_routine and not any(_overlap(steps, old) for old in known):
            drafts.append(_draft(steps, sources[-_MOST_SOURCES:], settings.workspace, out, taken, writing))
            known.append(steps)
            taken.add(drafts[-1].name)
    return drafts


def _repeated(transcripts: list[Transcript]) -> list[tuple[Steps, tuple[str, ...]]]:
    """The steps that several sessions took, with a source in each. The best attested come first."""
    sources: dict[Steps, dict[str, str]] = {}
    for transcript in transcripts:
        for run, calls in _runs(transcript):
            for start, length in product(range(len(run)), range(2, _MOST_STEPS + 1)):
                if len(set(steps := tuple(run[start : start + length]))) == length:
                    sources.setdefault(steps, {})[transcript.cite("")] = transcript.cite(calls[start])
    attested = [
        (steps, tuple(cited.values()))
        for steps, cited in sources.items()
        if len(cited) > 1 and len(steps) + len(cited) >= _LEAST_EVIDENCE
    ]
    return sorted(attested, key=lambda each: (-(len(each[0]) - 1) * len(each[1]), each[0]))


def _runs(transcript: Transcript) -> list[tuple[list[str], list[str]]]:
    """The commands that had no failure between them, with the id of each one's call."""
    runs: list[tuple[list[str], list[str]]] = [([], [])]
    try:
        for call in (call for turn in registry.read(transcript) for call in turn.calls):
            if steps := _steps(call, transcript.folder):
                run, calls = runs[-1]
                if call.status != 0:
                    runs.append(([], []))
                elif run[-len(steps) :] != steps:
                    run += steps
                    calls += [call.id] * len(steps)
    except (StilltrueError, OSError) as error:
        log.failure("skills", error)
    return runs


def _overlap(one: Steps, other: Steps) -> bool:
    """Whether they share two thirds of the shorter one."""
    return len(set(one) & set(other)) * 3 >= min(len(one), len(other)) * 2 > 0


def _steps(call: Call, folder: str) -> list[str]:
    command = call.target if call.kind == "shell" else ""
    for pattern, name in _VARIABLES:
        command = pattern.sub(name, command)
    command = " ".join(words_of(command, folder))
    parts = [command] if command.startswith("cd ") else command.split(" && ")
    return [part for part in parts if part and not re.match(LOOKING, part)]


def _draft(
    steps: Steps, sources: tuple[str, ...], workspace: Workspace, out: str, taken: set[str], writing: bool
) -> Skill:
    texts = (*steps, "\n".join(steps), *sources)
    if reasons := tuple(sorted({reason for text in texts for reason in screen(text)})):
        # Even its name would be made of the flagged words.
        clean = tuple(source for source in sources if not screen(source))
        return Skill(skill.unused("withheld", taken), "withheld", None, reasons, clean)
    name = skill.unused(_name(steps), taken)
    deriver = Deriver(workspace.root)
    checks = dict.fromkeys(check for step in steps for check in deriver.derive(f"Use `{step}`."))
    text = skill.render(name, steps, sources, workspace, list(checks))
    path = os.path.join(out, name, skill.FILE)
    if writing:
        files.write(path, well_formed(text).encode())
    return Skill(name, "drafted" if writing else "unwritten", path, (), sources)


def _name(steps: Steps) -> str:
    """The most telling word of each step: `lint-build-deploy`."""
    telling = []
    for step in steps:
        words = [Path(word).stem for word in step.split() if word[0] != "-" and "=" not in word]
        telling += [word for word in words if word and word not in _NOT_IN_A_NAME][:1]
    return re.sub(r"[^a-z0-9]+", "-", "-".join(dict.fromkeys(telling)).lower())[:48].strip("-") or "procedure"
