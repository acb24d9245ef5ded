"""Checks other tools' notes where they lie. It needs no store or config, and runs no command."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from stilltrue.checks import generated
from stilltrue.checks.checker import Checker
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import STALE, UNRUNNABLE, UNVERIFIABLE, Result, Unrunnable
from stilltrue.config import agent_files, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.workspace import git_root
from stilltrue.errors import StilltrueError, explain
from stilltrue.text import globs
from stilltrue.transfer import mends
from stilltrue.transfer.findings import LONGEST_LINE, TOOL_FOLDER, Finding, is_too_long
from stilltrue.transfer.formats import note_folders
from stilltrue.transfer.formats.entry import MarkdownEntry
from stilltrue.transfer.mends import Mend

_ENDINGS = (".md", ".mdc", "rules", "hints")  # of every agent file and skill


def audit(
    paths: Sequence[str], folder: str, since: str | None = None, exclude: Sequence[str] = ()
) -> list[Finding]:
    """Audit files and folders, named from `folder`; with none, the project that holds `folder`."""
    entries, findings = _read(paths, folder, exclude)
    for root, own in entries.items():
        cuts = {file: loaded_files.cut_in(file, root) for file in {entry.file for entry in own}}
        for each in mends.judged(own, Checker(root, []), since):
            remark = ""
            if (cut := cuts[each.file]) and each.line >= cut[0]:
                remark, cuts[each.file] = cut[1], None
            findings.append(replace(each, file=_shown(each.file, folder), remark=remark))
    return findings


def fix(
    paths: Sequence[str],
    folder: str,
    since: str | None = None,
    exclude: Sequence[str] = (),
    confirm: Callable[[Mend, str], bool] | None = None,
) -> list[Mend]:
    """Write what git and the parser prove, and then each suggestion that `confirm(mend, reason)` agrees to."""
    stale = [
        (each, checker)
        for root, entries in _read(paths, folder, exclude)[0].items()
        for checker in [Checker(root, [])]
        for each in mends.judged(entries, checker, since)
        if each.verdict == STALE
    ]
    planned = (mend for each, checker in stale for mend in mends.planned(each.file, each, checker))
    written = list({(mend.file, mend.line): mend for mend in planned}.values())
    mends.write(written)
    for each, checker in stale:
        reason = "; ".join(result.detail for result in each.checks if result.now and not result.is_proven)
        for mend in mends.suggested(each.file, each, checker) if confirm else ():
            if confirm and confirm(mend._replace(file=_shown(mend.file, folder)), reason):
                mends.write([mend])
                written.append(mend)
    return [mend._replace(file=_shown(mend.file, folder)) for mend in written]


def project_files(folder: str) -> list[str]:
    """Every agent's instruction files and skills in and under a folder, with what they import. Each comes once."""
    root = _root(folder)
    try:
        listing = Listing(folder)
        names = {*listing.index, *listing.untracked}
    except Unrunnable as error:
        raise StilltrueError(
            "audit",
            f"{folder} cannot be audited: {error}. See that `git log` works there, or name the files.",
        ) from None
    # A person's own CLAUDE.local.md, and often all of `.claude/`, is ignored by git.
    names.update(os.listdir(folder))
    for memories in agent_files.MEMORY_FOLDERS:
        notes = note_folders.note_files(os.path.join(folder, memories))
        names.update(agent_files.relative(note, folder) for note in notes)
    pages = (name for name in names if name.lower().endswith(_ENDINGS))
    chosen = (name for name in pages if _is_instructions(f"{folder}/{name}") and not _is_manual(name))
    own = (
        n for n in chosen if generated.GENERATED.isdisjoint(n.split("/")) and not agent_files.is_vendored(n)
    )
    paths = [os.path.join(folder, name) for name in own]
    # Where letter case does not count, a harness's CLAUDE.md is the listing's claude.md.
    listed = {os.path.normpath(path).casefold() for path in paths if os.path.isfile(path)}
    for harness in HARNESSES.values() if folder == root else ():
        loaded = loaded_files.loaded_from_project(harness, root, root)
        paths += [path for path in loaded if os.path.normpath(path).casefold() not in listed]
    inside = [
        os.path.normpath(path)
        for path in paths
        if os.path.isfile(path) and agent_files.stays_inside(path, root)
    ]
    return _distinct(agent_files.with_imports(_distinct(inside), root))


def _read(
    paths: Sequence[str], folder: str, exclude: Sequence[str]
) -> tuple[dict[str, list[MarkdownEntry]], list[Finding]]:
    """The entries by the checkout that they are about, and a finding for each file or line that cannot be read."""
    here = _root(folder)
    found = [file for path in paths for file in _files(os.path.join(folder, os.path.expanduser(path)))]
    if not paths:
        found = project_files(here) or (_note_files(here) if _is_memory_folder(here) else [])
    by_root: dict[str, list[MarkdownEntry]] = {}
    unread = []
    for file in _distinct(found):
        if _is_excluded(file, exclude, (here, folder)):
            continue
        try:
            entries = note_folders.read(file)
        except (OSError, StilltrueError) as error:
            if len(found) == 1:
                raise
            # One bad file must not hide what is stale in the others.
            unread.append(_unread(_shown(file, folder), 1, explain(error).detail))
            continue
        by_root.setdefault(_checkout_of(file, here), []).extend(entries)
        too_long = f"it is over {LONGEST_LINE:,} characters long, so it is not checked"
        unread += [
            _unread(_shown(file, folder), each.line, too_long) for each in filter(is_too_long, entries)
        ]
    return by_root, unread


def _unread(file: str, line: int, reason: str) -> Finding:
    return Finding(file, line, "", UNVERIFIABLE, (Result("file", UNRUNNABLE, reason),), remark=reason)


def _is_excluded(file: str, exclude: Sequence[str], folders: Sequence[str]) -> bool:
    """As in a .gitignore, a glob with no slash stands for a file or a folder at any depth."""
    rooted = (glob if "/" in glob.rstrip("/") else f"**/{glob}" for glob in exclude)
    patterns = [
        each for glob in rooted for pattern in globs.alternatives(glob) for each in (pattern, f"{pattern}/**")
    ]
    paths = [_shown(file, folder).lower() for folder in folders]
    return any(globs.matches(pattern, path) for pattern in patterns for path in paths)


def _files(path: str) -> list[str]:
    if not os.path.exists(path):
        raise StilltrueError("not-found", f"There is nothing at {path}. Name a file or a folder to audit.")
    if not os.path.isdir(path):
        file, root = agent_files.named_by_person(path)
        return agent_files.with_imports([file], root)
    path = os.path.realpath(path)
    found = project_files(path)
    is_project = os.path.exists(os.path.join(path, ".git"))
    return found + _note_files(path) if _is_memory_folder(path) or not (found or is_project) else found


def _is_instructions(path: str) -> bool:
    return agent_files.is_agent_file(path) or agent_files.is_skill(path)


def _is_manual(name: str) -> bool:
    """`docs/agents.md` is a page about agents, where `docs/AGENTS.md` is for them."""
    return "/docs/" in f"/{name}" and name.endswith(("/agents.md", "/claude.md", "/gemini.md"))


def _note_files(folder: str) -> list[str]:
    return [path for path in note_folders.note_files(folder) if agent_files.stays_inside(path, folder)]


def _is_memory_folder(folder: str) -> bool:
    """Whether a folder is a memory folder, rather than a project that has some markdown."""
    paths = [os.path.join(folder, name) for name in os.listdir(folder) if name.lower().endswith(".md")]
    paths = [path for path in paths if os.path.isfile(path) and agent_files.stays_inside(path, folder)]
    return bool(paths) and 2 * sum(map(note_folders.is_note, paths)) >= len(paths)


def _distinct(paths: Sequence[str]) -> list[str]:
    """CLAUDE.md is often a link to AGENTS.md. The file itself is preferred."""
    return sorted(
        {os.path.realpath(path): path for path in sorted(paths, key=os.path.islink, reverse=True)}.values()
    )


def _checkout_of(file: str, here: str) -> str:
    """The checkout that a file's relative paths are about."""
    folder = os.path.dirname(file)
    if project := note_folders.project_of(folder):
        return _root(project)
    in_git = git_root(folder) is not None
    if _is_instructions(file):
        plain = TOOL_FOLDER.sub("", folder.replace(os.sep, "/"))
        return _root(folder) if in_git else here if generated.inside(file, here) else _root(plain)
    # A memory folder may be under git itself, yet be about the project that audit is run in.
    is_elsewhere = not Listing(here).is_git or (_root(folder) != here and not note_folders.is_note(file))
    return _root(folder) if in_git and is_elsewhere else here


def _shown(file: str, folder: str) -> str:
    return generated.inside(file, folder) or file


def _root(folder: str) -> str:
    return git_root(folder) or os.path.realpath(folder)
