"""From the procedures of a workspace's sessions to SKILL.md drafts."""

from __future__ import annotations

import os
import re

from stilltrue import files, log
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.gate.screen import screen
from stilltrue.learn.readers import registry
from stilltrue.learn.skills import procedures, skill
from stilltrue.learn.skills.procedures import Procedure
from stilltrue.learn.skills.skill import Skill
from stilltrue.learn.transcript import Transcript
from stilltrue.learn.wording.commands import FAMILIES, WRAPPERS
from stilltrue.verify.derive import Deriver
from stilltrue.workspace import Workspace

_MOST_DRAFTS = 10
_MOST_SOURCES = 10
_NOT_IN_A_NAME = WRAPPERS.union(*FAMILIES, {"git"})


def draft_skills(settings: Settings, transcripts: list[Transcript], out: str, apply: bool) -> list[Skill]:
    """The new drafts. A procedure that `out` already has, even as rejected, is not drafted again."""
    if not settings.workspace:
        raise StilltrueError("bad-workspace", "Skills belong to a project. Run this in the project's folder.")
    if os.path.exists(out) and not os.path.isdir(out):
        raise StilltrueError("bad-folder", f"{out} is not a folder. Name a folder for the drafts.")
    runs: list[procedures.Run] = []
    for transcript in transcripts:
        try:
            runs += procedures.runs(transcript, registry.read(transcript))
        except (StilltrueError, OSError) as error:
            log.failure("skills", error)
    earlier = [
        skill.read(path).steps for path in skill.under(out) + skill.under(os.path.join(out, skill.REJECTED))
    ]
    new = [
        each
        for each in procedures.repeated(runs)
        if not any(procedures.overlaps(each.steps, old) for old in earlier)
    ]
    taken = {
        name
        for folder in (out, os.path.join(out, skill.REJECTED))
        if os.path.isdir(folder)
        for name in os.listdir(folder)
    }
    writing = apply or not skill.is_live(out)
    return [_draft(each, settings.workspace, out, taken, writing) for each in new[:_MOST_DRAFTS]]


def _draft(procedure: Procedure, workspace: Workspace, out: str, taken: set[str], writing: bool) -> Skill:
    steps, sources = procedure.steps, procedure.sources[-_MOST_SOURCES:]
    reasons = tuple(
        sorted({reason for text in (*steps, "\n".join(steps), *sources) for reason in screen(text)})
    )
    if reasons:
        # Even its name would be made of the flagged words.
        return Skill(
            _unused("withheld", taken), "withheld", None, reasons, tuple(s for s in sources if not screen(s))
        )
    name = _unused(_name(steps), taken)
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
        files.write(path, text.encode(errors="replace"))
    return Skill(name, "drafted" if writing else "unwritten", path, (), sources)


def _name(steps: tuple[str, ...]) -> str:
    """The most telling word of each step: `lint-build-deploy`."""
    telling = []
    for step in steps:
        words = [
            os.path.basename(word).partition(".")[0]
            for word in step.split()
            if word[0] != "-" and "=" not in word
        ]
        telling += [word for word in words if word and word not in _NOT_IN_A_NAME][:1]
    return re.sub(r"[^a-z0-9]+", "-", "-".join(dict.fromkeys(telling)).lower())[:48].strip("-") or "procedure"


def _unused(name: str, taken: set[str]) -> str:
    free = skill.unused(name, taken)
    taken.add(free)
    return free
