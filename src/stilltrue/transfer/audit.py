"""Checks other tools' notes where they lie. It needs no store or config, runs no command and writes nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from stilltrue.checks import generated
from stilltrue.checks.checker import Checker
from stilltrue.checks.derive import words
from stilltrue.checks.derive.from_history import HistoryDeriver
from stilltrue.checks.derive.reliance import disowns
from stilltrue.checks.git_files import Checkout
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import UNRUNNABLE, UNTRUSTED, UNVERIFIABLE, Result, Unrunnable, verdict
from stilltrue.checks.spec import compile_check
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError, explain
from stilltrue.transfer import agent_files
from stilltrue.transfer.formats import note_folders
from stilltrue.transfer.formats.entry import Entry

_SCOPE = "audited"
_TOOL_FOLDERS = re.compile(r"(?:^|/)\.(?:cursor|claude|github|gemini|codex)(?:/.*)?$")


@dataclass(frozen=True)
class Finding:
    """One bullet, paragraph or note of an audited file."""

    file: str
    line: int
    text: str
    verdict: str
    checks: tuple[Result, ...]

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
    checker = Checker(root, [_SCOPE], processes=True)
    deriver = HistoryDeriver(checker.worktree(root).listing)
    outcomes = checker.run_all([(_checks(entry, deriver, root), _SCOPE, "") for entry in entries])
    findings = []
    for entry, results in zip(entries, outcomes, strict=True):
        for result in results:
            if result.detail == UNTRUSTED:
                result.detail = f"audit runs no {result.kind} check: import the note, and trust it"
        if results or entry.form != "code":
            shown = _shown(entry.file, folder)
            findings.append(Finding(shown, entry.line, entry.text, verdict(results), tuple(results)))
    return findings


def _checks(entry: Entry, deriver: HistoryDeriver, root: str) -> list[dict[str, str]]:
    if entry.checks:
        return [compile_check(spec) for spec in entry.checks]
    lead = re.sub(r"[*_`]", "", entry.lead.lower()).strip()
    introduced = lead.endswith(":") and (disowns(lead) or re.search(words.DISOWNING_HEADING, lead))
    headed = re.search(words.DISOWNING_HEADING, entry.heading.lower())
    if introduced or headed or re.search(words.PASTED_CODE, entry.text):
        return []
    own = generated.inside(os.path.dirname(entry.file), root) or ""
    own = "" if own == "." else own
    bases = list(dict.fromkeys((_TOOL_FOLDERS.sub("", own), own, "")))
    if entry.form == "code":
        # A command's arguments are as often examples or outputs as not; what it starts is neither.
        line = re.sub(r"\s#.*", "", entry.text)
        started = re.match(words.STARTED, line)
        program = deriver.checks(f"`{started[1]}`", bases) if started else []
        return program + deriver.checks(f"`{line}`", bases, commands_only=True)
    return deriver.checks(entry.text, bases, context=f"{entry.heading}\n{entry.lead}")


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
