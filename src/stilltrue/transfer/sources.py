"""Recognising what a path holds, and reading it with the right reader."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from stilltrue.base import files
from stilltrue.config import harnesses
from stilltrue.errors import StilltrueError
from stilltrue.transfer import agent_files
from stilltrue.transfer.formats import devin_memory, jsonl, markdown, note_folders
from stilltrue.transfer.formats.entry import MAX_BYTES, read_text
from stilltrue.transfer.record import NOT_UTF8, UNDECODED, Problem, Record

_Reader = Callable[[str], Iterator[Record | Problem]]
_FORMATS = (
    "memories.jsonl, a devin-memory database, a pi-mem or Claude Code memory folder, an Agent Memory Repo,"
    " CLAUDE.md, AGENTS.md or Cursor rules"
)
_MARKDOWN = (".md", ".mdc", ".markdown")
_STORES = ("memory.db", "memories.jsonl")
_ABOUT_THE_FOLDER = ("readme.md", "license.md", "contributing.md", "changelog.md")
_REPO_MARKS = re.compile(
    r"\[\[[^\]\n]+\]\]|\[(?:id|added|source): [^\]\n]+\][ \t]*$|^[ \t]+- verify: ", re.M | re.I
)


def read(path: str) -> Iterator[Record | Problem]:
    """What a file or folder holds. In a folder, a file that cannot be read is one more problem."""
    if not os.path.isdir(path):
        yield from _read_file(path, None)
        return
    chosen = _choose(Path(path))
    if not chosen:
        raise _unknown(path)
    project = note_folders.project_of(path)
    for file, reader in chosen:
        try:
            for found in _read_file(str(file), reader):
                yield found._replace(scope=project) if project and isinstance(found, Record) else found
        except (StilltrueError, OSError) as error:
            cause = error.detail if isinstance(error, StilltrueError) else str(error.strerror)
            yield Problem(str(file), cause.replace(str(file), "it"))


def _read_file(path: str, reader: _Reader | None) -> Iterator[Record | Problem]:
    if not os.path.isfile(path):
        raise StilltrueError("not-found", f"{path} is not a file or a folder. Check the path.")
    if os.path.getsize(path) > MAX_BYTES:
        raise StilltrueError("too-large", f"{path} is over {MAX_BYTES >> 20} MiB. Split it and try again.")
    reader = reader or _reader_for(path)
    if reader in (jsonl.read, devin_memory.read):
        return reader(path)
    return (
        Problem(found.where, NOT_UTF8) if isinstance(found, Record) and UNDECODED in found.text else found
        for found in reader(path)
    )


def _reader_for(path: str) -> _Reader:
    with open(path, "rb") as stream:
        head = stream.read(4096)
    name = os.path.basename(path).lower()
    if head.startswith(devin_memory.SIGNATURE):
        return devin_memory.read
    if agent_files.is_agent_file(os.path.abspath(path)):
        return markdown.read_bullets
    if name.endswith(_MARKDOWN):
        if note_folders.is_note(path):
            return markdown.read_note
        return _read_lone_page if _REPO_MARKS.search(read_text(path)) else markdown.read_bullets
    start = files.decode(head, "ignore").lstrip()
    if name.endswith((".jsonl", ".ndjson", ".json")) or start.startswith(("{", "[")):
        return jsonl.read
    raise _unknown(path)


def _read_lone_page(path: str) -> Iterator[Record]:
    """Away from its repo, a page's place says nothing of its scope."""
    for record in markdown.read_page(path, os.path.basename(path)):
        yield record._replace(scope=record.scope or None)


def _choose(folder: Path) -> list[tuple[Path, _Reader | None]]:
    """The files of a folder that hold notes. Of a project, that is not all its markdown."""
    top = {path.name.lower(): path for path in sorted(folder.iterdir())}
    index = top.get(note_folders.INDEX)
    has_notes = any(_is_note(path) for name, path in top.items() if name.endswith(".md"))
    if not index and not has_notes:
        stores = [top[name] for name in _STORES if name in top][:1]
        if found := stores or _agent_files(folder):
            return [(path, None) for path in found]
    pages = [Path(path) for path in note_folders.note_files(str(folder))]
    pages = [page for page in pages if page.name.lower() not in _ABOUT_THE_FOLDER]
    notes = [page for page in pages if _is_note(page)]
    is_claudes = has_notes or (folder.resolve().match("projects/*/memory") and ".git" not in top)
    if index and (not is_claudes or ".stilltrue" in top):
        return [
            (page, partial(markdown.read_page, relative=page.relative_to(folder).as_posix()))
            for page in pages
        ]
    # A folder of which most is not notes is a project with some documents that look like them.
    chosen = pages if index or 2 * len(notes) >= len(pages) else notes if has_notes else []
    return [(page, markdown.read_note) for page in chosen]


def _agent_files(folder: Path) -> list[Path]:
    near = [*folder.glob("*"), *folder.glob("rules/**/*"), *folder.glob(".claude/*")]
    near += folder.glob(".github/*")
    if "rules" in folder.resolve().parts[-1:]:
        near += folder.rglob("*")
    near += [path for rules in harnesses.every("rule_folders") for path in (folder / rules).rglob("*")]
    return sorted(
        {
            path
            for path in near
            if path.is_file() and (path.suffix == ".mdc" or agent_files.is_agent_file(os.path.abspath(path)))
        }
    )


def _is_note(path: Path) -> bool:
    try:
        return note_folders.is_note(str(path))
    except (StilltrueError, OSError):
        return False


def _unknown(path: str) -> StilltrueError:
    return StilltrueError("unknown-format", f"{path} is nothing that can be imported. Name {_FORMATS}.")
