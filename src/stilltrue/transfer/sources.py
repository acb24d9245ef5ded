"""Recognising what a path holds, and reading it with the right reader."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from stilltrue.base import decoding
from stilltrue.checks.anchor import is_portable
from stilltrue.checks.spec import compile_check
from stilltrue.checks.worktree import Worktree
from stilltrue.config import agent_files
from stilltrue.errors import StilltrueError
from stilltrue.transfer.formats import devin_memory, jsonl, markdown, note_folders
from stilltrue.transfer.formats.entry import MAX_BYTES, read_text
from stilltrue.transfer.record import NOT_UTF8, UNDECODED, Problem, Reading, Record

_Reader = Callable[[str], Iterator[Record | Problem]]
_FORMATS = (
    "memories.jsonl, a devin-memory database, the memory folder of Claude Code, pi-mem, Serena or Cline,"
    " an Agent Memory Repo, CLAUDE.md, AGENTS.md or Cursor rules"
)
_MARKDOWN = (".md", ".mdc", ".markdown")
_STORES = ("memory.db", "memories.jsonl")
_ABOUT_THE_FOLDER = ("readme.md", "license.md", "contributing.md", "changelog.md")
_REPO_MARKS = re.compile(
    r"\[\[[^\]\n]+\]\]|\[(?:id|added|source): [^\]\n]+\][ \t]*$|^[ \t]+- verify: ", re.M | re.I
)


def read(path: str) -> Reading:
    """What a file or folder holds. In a folder, a file that cannot be read is one more problem."""
    is_folder = os.path.isdir(path)
    named, root = agent_files.named_by_person(path)
    chosen: list[tuple[Path, _Reader | None]] = (
        _choose(Path(named), root) if is_folder else [(Path(named), None)]
    )
    reading = Reading([], [], [], len(chosen))
    for file, reader in _with_imports(chosen, root):
        try:
            _read_file(str(file), reader, root, reading)
        except (StilltrueError, OSError) as error:
            if not is_folder and file == chosen[0][0]:
                raise
            cause = error.detail if isinstance(error, StilltrueError) else str(error.strerror)
            reading.problems.append(Problem(str(file), cause.replace(str(file), "it")))
    if is_folder and (project := note_folders.project_of(named)):
        reading.records[:] = [record._replace(scope=project) for record in reading.records]
    return reading


def _with_imports(chosen: list[tuple[Path, _Reader | None]], root: str) -> list[tuple[Path, _Reader | None]]:
    paths = [str(file) for file, _ in chosen]
    own = [path for path in paths if agent_files.is_agent_file(path) and agent_files.stays_inside(path, root)]
    named = set(map(os.path.realpath, paths))
    imported = [path for path in agent_files.with_imports(own, root) if os.path.realpath(path) not in named]
    return [*chosen, *((Path(path), markdown.read_bullets) for path in imported)]


def _read_file(path: str, reader: _Reader | None, root: str, reading: Reading) -> None:
    if not os.path.isfile(path):
        raise StilltrueError("not-found", f"{path} is not a file or a folder. Check the path.")
    if not agent_files.stays_inside(path, root):
        raise StilltrueError("bad-file", f"{path} is a link that leads out of the project. Name its target.")
    if os.path.getsize(path) > MAX_BYTES:
        raise StilltrueError("too-large", f"{path} is over {MAX_BYTES >> 20} MiB. Split it and try again.")
    reader = reader or _reader_for(path)
    found = list(reader(path))
    if reader not in (jsonl.read, devin_memory.read):
        found = [
            Problem(each.where, NOT_UTF8) if isinstance(each, Record) and UNDECODED in each.text else each
            for each in found
        ]
    records = [each for each in found if isinstance(each, Record)]
    if reader is markdown.read_bullets or agent_files.is_memory(path):
        tree = Worktree(root)
        records = [_of_project(record, tree, reading.problems) for record in records]
    reading.records.extend(records)
    reading.problems.extend(each for each in found if isinstance(each, Problem))
    if reader in (markdown.read_bullets, markdown.read_note) and len(records) == len(found):
        reading.files.append(path)


def _of_project(record: Record, tree: Worktree, problems: list[Problem]) -> Record:
    """A subfolder's own file is about that folder, and no file's checks may look beyond the project."""
    root, compiled = tree.root, {written: compile_check(written) for written in record.checks}
    checks = [
        written
        for written, check in compiled.items()
        if is_portable(check, root) and tree.is_listed(os.path.join(check.repo, check.path))
    ]
    if len(checks) < len(compiled):
        problems.append(
            Problem(record.where, "one of its checks is left out. It looks outside the project's files.")
        )
    folder = agent_files.relative(os.path.dirname(record.file), root)
    is_named = agent_files.is_agent_file(record.file) and not agent_files.is_memory(record.file)
    is_scoped = is_named and not re.search(r"(?:^|/)\.", folder)
    return record._replace(checks=checks, paths=record.paths or [f"{folder}/**"] * is_scoped)


def _reader_for(path: str) -> _Reader:
    with open(path, "rb") as stream:
        head = stream.read(4096)
    name = os.path.basename(path).lower()
    if head.startswith(devin_memory.SIGNATURE):
        return devin_memory.read
    if agent_files.is_memory(os.path.abspath(path)):
        return markdown.read_note
    if agent_files.is_agent_file(os.path.abspath(path)):
        return markdown.read_bullets
    if name.endswith(_MARKDOWN):
        if note_folders.is_note(path):
            return markdown.read_note
        return _read_lone_page if _REPO_MARKS.search(read_text(path)) else markdown.read_bullets
    start = decoding.decode(head, "ignore").lstrip()
    if name.endswith((".jsonl", ".ndjson", ".json")) or start.startswith(("{", "[")):
        return jsonl.read
    raise unknown(path)


def _read_lone_page(path: str) -> Iterator[Record]:
    """Away from its repo, a page's place says nothing of its scope."""
    for record in markdown.read_page(path, os.path.basename(path)):
        yield record._replace(scope=record.scope or None)


def _choose(folder: Path, root: str) -> list[tuple[Path, _Reader | None]]:
    """The files of a folder that hold notes. Of a project, that is not all its markdown."""
    inside = (path for path in sorted(folder.iterdir()) if agent_files.stays_inside(str(path), root))
    top = {path.name.lower(): path for path in inside}
    index = top.get(note_folders.INDEX)
    has_notes = any(note_folders.is_note(str(path)) for name, path in top.items() if name.endswith(".md"))
    if not index and not has_notes:
        stores = [top[name] for name in _STORES if name in top][:1]
        if found := stores or _agent_files(folder):
            return [(path, None) for path in found]
    pages = [Path(path) for path in note_folders.note_files(str(folder))]
    pages = [page for page in pages if page.name.lower() not in _ABOUT_THE_FOLDER]
    pages = [page for page in pages if agent_files.stays_inside(str(page), root)]
    notes = [page for page in pages if note_folders.is_note(str(page))]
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
    if folder.resolve().name in ("rules", ".serena"):
        near += folder.rglob("*")
    known = (*agent_files.RULE_FOLDERS, *agent_files.MEMORY_FOLDERS)
    near += [path for name in known for path in (folder / name).rglob("*")]
    near += folder.glob(".*/global_rules.md")
    files = sorted(filter(Path.is_file, set(near)))
    return [
        path for path in files if path.suffix == ".mdc" or agent_files.is_agent_file(os.path.abspath(path))
    ]


def unknown(path: str) -> StilltrueError:
    return StilltrueError("unknown-format", f"{path} is nothing that can be imported. Name {_FORMATS}.")
