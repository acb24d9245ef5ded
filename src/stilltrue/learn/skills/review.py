"""Judges SKILL.md drafts: unsafe, too thin, stale or duplicate. Nothing in a draft is run."""

import os
import re
from collections.abc import Iterator

from stilltrue.base import files
from stilltrue.checks.spec import compile_check
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn.skills import skill
from stilltrue.learn.skills.skill import Skill, SkillFile
from stilltrue.learn.wording.words import DESTRUCTIVE
from stilltrue.recall.checkers import Checkers
from stilltrue.screen import screen

_HARMLESS_KINDS = ("file", "grep", "task")
# Advice in prose can be a skill too, if there is enough of it.
_LEAST_WORDS = 40


def judge_skills(settings: Settings, out: str, apply: bool) -> list[Skill]:
    if not os.path.isdir(out):
        detail = f"There is no folder {out}. Run `stilltrue skills extract --out DIR` first."
        raise StilltrueError("not-found", detail)
    paths = skill.under(out)
    own = set(map(os.path.realpath, paths))
    roots = [os.path.expanduser("~"), *([settings.workspace.root] if settings.workspace else [])]
    folders = [os.path.join(root, each, "skills") for root in roots for each in skill.LIVE]
    installed = [path for folder in folders for path in skill.under(folder)]
    accepted = {path: skill.read(path) for path in installed if os.path.realpath(path) not in own}
    judged = []
    for path in paths:
        document = skill.read(path)
        reasons = list(_unsafe(document)) or list(_faults(document, settings, accepted))
        name = os.path.basename(os.path.dirname(path))
        if not reasons:
            accepted[path] = document
        elif apply:
            path = _reject(out, name)
        judged.append(Skill(name, "rejected" if reasons else "kept", path, tuple(reasons)))
    return judged


def _unsafe(document: SkillFile) -> Iterator[str]:
    yield from (f"unsafe: {reason}" for reason in screen(document.text))
    if any(re.search(DESTRUCTIVE, step) for step in document.steps):
        yield "unsafe: a step forces, destroys or needs root"


def _faults(document: SkillFile, settings: Settings, accepted: dict[str, SkillFile]) -> Iterator[str]:
    if not (document.fields.get("name") and document.fields.get("description")):
        yield "too thin: its front matter lacks a name or a description"
    elif len(document.steps) < 2 and len(document.body.split()) < _LEAST_WORDS:
        yield "too thin: it has fewer than two steps"
    if settings.workspace:
        scope = next(iter(document.recorded("workspace")), settings.workspace.id)
        checks = [spec for spec in document.recorded("checks") if compile_check(spec).kind in _HARMLESS_KINDS]
        [results] = Checkers(settings, commands=False).run([(checks, scope, "")])
        yield from (f"stale: {result.detail}" for result in results if result.result == "failed")
    for path, other in accepted.items():
        has_its_steps = bool(document.steps) and set(document.steps) <= set(other.steps)
        if has_its_steps or document.body.split() == other.body.split():
            yield f"duplicate: of {path}"
            break


def _reject(out: str, name: str) -> str:
    folder = os.path.join(out, skill.REJECTED)
    files.make_folder(folder)
    target = os.path.join(folder, skill.unused(name, os.listdir(folder)))
    os.rename(os.path.join(out, name), target)
    return os.path.join(target, skill.FILE)
