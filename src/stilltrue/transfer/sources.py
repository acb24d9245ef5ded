"""Recognising what a path holds, and reading it with the right reader."""

import os
import re
from collections.abc import Callable, Collection, Iterator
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
from stilltrue.transfer.record import NOT_UTF8, UNDECODED, Reading, Record

_Reader = Callable[[str], Iterator[Record | str]]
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
    chosen = _choose(Path(named), root) if is_folder else {named: None}
    reading = Reading([], [], [], len(chosen))
    for file, reader in (chosen | dict.fromkeys(_imported_by(chosen, root), markdown.read_bullets)).items():
        try:
            _read_file(file, reader, root, reading)
        except (StilltrueError, OSError) as error:
            if file == named:
                raise
            cause = error.detail if isinstance(error, StilltrueError) else str(error.strerror)
            reading.problems.append(f"{file}: {cause.replace(file, 'it')}")
    if is_folder and (project := note_folders.project_of(named)):
        reading.records[:] = [record._replace(scope=project) for record in reading.records]
    return reading


def _imported_by(paths: Collection[str], root: str) -> list[str]:
    own = [path for path in paths if agent_files.is_agent_file(path) and agent_files.stays_inside(path, root)]
    named = set(map(os.path.realpath, paths))
    return [path for path in agent_files.with_imports(own, root) if os.path.realpath(path) not in named]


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
            f"{each.where}: {NOT_UTF8}" if isinstance(each, Record) and UNDECODED in each.text else each
            for each in found
        ]
    records = [each for each in found if isinstance(each, Record)]
    if reader is markdown.read_bullets or agent_files.is_memory(path):
        tree = Worktree(root)
        records = [_of_project(record, tree, reading.problems) for record in records]
    reading.records.extend(records)
    reading.problems.extend(each for each in found if isinstance(each, str))
    if reader in (markdown.read_bullets, markdown.read_note) and len(records) == len(found):
        reading.files.append(path)


def _of_project(record: Record, tree: Worktree, problems: list[str]) -> Record:
    """A subfolder's own file is about that folder, and no file's checks may look beyond the project."""
    root, compiled = tree.root, {written: compile_check(written) for written in record.checks}
    checks = [
        written
        for written, check in compiled.items()
        if is_portable(check, root) and tree.is_listed(os.path.join(check.repo, check.path))
    ]
    if len(checks) < len(compiled):
        problems.append(f"{record.where}: one of its checks is left out. It looks outside the project.")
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
    if agent_files.is_memory(path):
        return markdown.read_note
    if agent_files.is_agent_file(path):
        return markdown.read_bullets
    if name.endswith(_MARKDOWN):
        if note_folders.is_note(path):
            return markdown.read_note
        return markdown.read_page if _REPO_MARKS.search(read_text(path)) else markdown.read_bullets
    start = decoding.decode(head, "ignore").lstrip()
    if name.endswith((".jsonl", ".ndjson", ".json")) or start.startswith(("{", "[")):
        return jsonl.read
    raise unknown(path)


def _choose(folder: Path, root: str) -> dict[str, _Reader | None]:
    """The files of a folder that hold notes, each with its reader if the folder tells. Not all markdown does."""
    inside = (str(path) for path in sorted(folder.iterdir()) if agent_files.stays_inside(str(path), root))
    top = {os.path.basename(path).lower(): path for path in inside}
    index = top.get(note_folders.INDEX)
    has_notes = any(note_folders.is_note(path) for name, path in top.items() if name.endswith(".md"))
    if not index and not has_notes:
        stores = [top[name] for name in _STORES if name in top]
        if found := stores[:1] or [*map(str, _agent_files(folder))]:
            return dict.fromkeys(found)
    pages = [page for page in note_folders.note_files(str(folder)) if agent_files.stays_inside(page, root)]
    pages = [page for page in pages if os.path.basename(page).lower() not in _ABOUT_THE_FOLDER]
    is_claudes = has_notes or (folder.match("projects/*/memory") and ".git" not in top)
    if index and (not is_claudes or ".stilltrue" in top):
        return dict.fromkeys(pages, partial(markdown.read_page, repo=str(folder)))
    notes = list(filter(note_folders.is_note, pages))
    # A folder of which most is not notes is a project with some documents that look like them.
    chosen = pages if index or 2 * len(notes) >= len(pages) else notes if has_notes else []
    return dict.fromkeys(chosen, markdown.read_note)


def _agent_files(folder: Path) -> list[Path]:
    trees = ["rules", *agent_files.RULE_FOLDERS, *agent_files.MEMORY_FOLDERS]
    trees += ["."] if folder.resolve().name in ("rules", ".serena") else []
    patterns = ("*", ".claude/*", ".github/*", ".*/global_rules.md", *(f"{name}/**/*" for name in trees))
    files = sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})
    return [path for path in files if path.suffix == ".mdc" or agent_files.is_agent_file(str(path))]


def unknown(path: str) -> StilltrueError:
    return StilltrueError("unknown-format", f"{path} is nothing that can be imported. Name {_FORMATS}.")
