"""Checks other tools' notes where they lie. It needs no store or config, runs no command and writes nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from stilltrue.checks import generated
from stilltrue.checks.git_files import Checkout
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import UNRUNNABLE, UNVERIFIABLE, Result, Unrunnable
from stilltrue.checks.statements import Statement, judge
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError, explain
from stilltrue.transfer import agent_files
from stilltrue.transfer.formats import note_folders
from stilltrue.transfer.formats.entry import Entry

_TOOL_FOLDERS = re.compile(r"(?:^|/)\.(?:cursor|claude|github|gemini|codex)(?:/.*)?$")


@dataclass(frozen=True)
class Finding:
    """One bullet, paragraph or note of an audited file."""

    file: str
    line: int
    text: str
    verdict: str
    checks: tuple[Result, ...]
    unchecked: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "checks": [check.to_json() for check in self.checks]}


def audit(paths: Sequence[str], folder: str) -> list[Finding]:
    """Audit files and folders, named from `folder`; with none, the project that holds `folder`."""
    here = _root(folder)
    found = [file for path in paths for file in _files(os.path.join(folder, os.path.expanduser(path)))]
    if not paths:
        found = _agent_files(here) or (note_folders.note_files(here) if _holds_notes(here) else [])
    by_root: dict[str, list[Entry]] = {}
    unread = []
    # CLAUDE.md is often a link to AGENTS.md.
    for file in sorted({os.path.realpath(file): file for file in sorted(found, key=_is_real)}.values()):
        try:
            by_root.setdefault(_subject(file, here), []).extend(note_folders.read(file))
        except (OSError, StilltrueError) as error:
            if len(found) == 1:
                raise
            # One bad file must not hide what is stale in the others.
            reason = Result("file", UNRUNNABLE, explain(error).detail)
            unread.append(Finding(_shown(file, folder), 1, "", UNVERIFIABLE, (reason,)))
    return unread + [each for root, entries in by_root.items() for each in _findings(entries, root, folder)]


def _findings(entries: list[Entry], root: str, folder: str) -> list[Finding]:
    statements = [
        Statement(
            e.file, e.line, e.text, "block" if e.form == "code" else e.form, e.heading, e.lead, "", e.checks
        )
        for e in entries
    ]
    return [
        Finding(_shown(each.file, folder), each.line, each.text, each.verdict, each.results, each.unchecked)
        for each in judge(statements, root)
    ]


def _files(path: str) -> list[str]:
    if not os.path.exists(path):
        raise StilltrueError("not-found", f"There is nothing at {path}. Name a file or a folder to audit.")
    if not os.path.isdir(path):
        return [os.path.normpath(path)]
    path = os.path.realpath(path)
    found = _agent_files(path)
    is_project = os.path.exists(os.path.join(path, ".git"))
    return found + note_folders.note_files(path) if _holds_notes(path) or not (found or is_project) else found


def _agent_files(folder: str) -> list[str]:
    try:
        listing = Listing(Checkout(folder))
        names = {*listing.index, *listing.untracked}
    except Unrunnable as error:
        raise StilltrueError(
            "audit", f"{folder} cannot be audited: {error}. Name the files instead."
        ) from None
    # A person's own CLAUDE.local.md is usually ignored by git.
    names.update(os.listdir(folder))
    paths = (os.path.join(folder, name) for name in names if generated.GENERATED.isdisjoint(name.split("/")))
    return [
        os.path.normpath(path) for path in paths if agent_files.is_agent_file(path) and os.path.isfile(path)
    ]


def _holds_notes(folder: str) -> bool:
    """Whether a folder is a memory folder, rather than a project that has some markdown."""
    names = [name for name in os.listdir(folder) if name.lower().endswith(".md")]
    paths = [path for name in names if os.path.isfile(path := os.path.join(folder, name))]
    return bool(paths) and 2 * sum(map(note_folders.is_note, paths)) >= len(paths)


def _subject(file: str, here: str) -> str:
    """The checkout that a file's relative paths are about."""
    folder = os.path.dirname(file)
    if project := note_folders.project_of(folder):
        return _root(project)
    workspace = locate(folder)
    in_git = workspace is not None and workspace.git_dir is not None
    if agent_files.is_agent_file(file):
        plain = _TOOL_FOLDERS.sub("", folder.replace(os.sep, "/"))
        return _root(folder) if in_git else here if generated.inside(file, here) else _root(plain)
    # A memory folder may be under git itself, yet be about the project that audit is run in.
    return _root(folder) if in_git and not Checkout(here).git_dir else here


def _shown(file: str, folder: str) -> str:
    return generated.inside(file, folder) or file


def _root(folder: str) -> str:
    workspace = locate(folder)
    return workspace.root if workspace else os.path.realpath(folder)


def _is_real(path: str) -> bool:
    return not os.path.islink(path)
