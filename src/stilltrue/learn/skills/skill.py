"""A skill as it is reported, and its SKILL.md."""

import os
import re
from collections.abc import Container, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import yaml

from stilltrue.base import decoding, fences, files, front_matter
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.workspace import Workspace

FILE, REJECTED = "SKILL.md", "_rejected"
# The folders that harnesses load skills from, under a project or the home folder.
LIVE = (*(row.folder for row in HARNESSES.values()), ".agents", ".config/devin")

_TEMPLATE = (
    "---\n{front}\n---\n\n# {name}\n\nRun these in order, and stop at the first that fails.\n\n"
    "{steps}\n\n## Sources\n\n{sources}\n"
)
_LISTED = re.compile(r"^[ \t]*(?:\d+[.)]|[-*])[ \t]+(?:[^`\n]*`([^`\n]+)`.*|(.+))$", re.M)
_SOURCES = re.compile(r"^#+ Sources\s*$", re.M | re.I)


class Skill(NamedTuple):
    """`status` is drafted, unwritten or withheld after an extraction, and kept or rejected after a review."""

    name: str
    status: str
    path: str | None
    reasons: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


class SkillFile(NamedTuple):
    text: str
    fields: dict[str, Any]
    body: str
    steps: tuple[str, ...]

    def recorded(self, key: str) -> list[str]:
        """The lines that `render` kept under `metadata`."""
        metadata = self.fields.get("metadata")
        value = metadata.get(key) if isinstance(metadata, dict) else None
        return value.splitlines() if isinstance(value, str) else []


def render(
    name: str, steps: Sequence[str], sources: Sequence[str], workspace: Workspace, checks: list[str]
) -> str:
    description = f"Use in {workspace.name} to run {', then '.join(steps)}."[:1000]
    metadata = {"workspace": workspace.id, "checks": "\n".join(checks)}
    fields = {"name": name, "description": description, "metadata": metadata}
    return _TEMPLATE.format(
        front=yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10_000).rstrip(),
        name=name,
        steps="\n".join(f"{number}. `{step}`" for number, step in enumerate(steps, 1)),
        sources="\n".join(f"- {source}" for source in sources),
    )


def read(path: str) -> SkillFile:
    text = decoding.decode(files.read(path) or b"", "replace")
    front, lines, _ = front_matter.split(text)
    body = "\n".join(lines)
    procedure = _SOURCES.split(body)[0]
    commands = [line.strip() for block in fences.blocks(procedure) for line in block["code"].splitlines()]
    listed = [(code or words).strip() for code, words in _LISTED.findall(fences.without_blocks(procedure))]
    steps = tuple(step.removeprefix("$ ") for step in listed + commands if step and not step.startswith("#"))
    return SkillFile(text, front_matter.loose_values(front), procedure, steps)


def under(folder: str) -> list[str]:
    """The SKILL.md of each skill in a folder."""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = (os.path.join(folder, name, FILE) for name in names if name != REJECTED)
    return [path for path in paths if os.path.isfile(path)]


def is_live(folder: str) -> bool:
    moved = [row.home() for row in HARNESSES.values()]
    parents = [*LIVE, "devin", *(os.path.basename(os.path.normpath(each)) for each in moved)]
    spellings = [path.replace("\\", "/").lower() + "/" for path in (folder, os.path.realpath(folder))]
    return any(f"/{parent.lower()}/skills/" in path for parent in parents for path in spellings)


def unused(name: str, taken: Container[str]) -> str:
    return next(each for each in chain([name], (f"{name}-{n}" for n in count(2))) if each not in taken)
