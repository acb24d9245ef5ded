"""Merging two versions of the repo's files. It always succeeds, writes no markers, and loses neither side."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from stilltrue.store import records, scan
from stilltrue.store.document import Block, Document, parsed
from stilltrue.store.records import Tombstone
from stilltrue.sync.merge3 import merge_lines, merge_sets, pick
from stilltrue.sync.note_merge import NoteMerge
from stilltrue.sync.repo_version import RepoVersion, lay_out, prose

Files = Mapping[str, bytes]
"""One version's files by path. All three versions may leave out a file that is the same in each."""

# The title that we give a new MEMORY.md, which gives way to a person's own.
_OUR_TITLE = ["# Memory"]


class Merged(NamedTuple):
    """`clashes` has the id of each note, and the path of each file, that now exists in two versions."""

    files: dict[str, bytes]
    clashes: list[str]


class _NotByNoteError(Exception):
    """The files at these paths cannot be merged note by note."""


def merge(base: Files, ours: Files, theirs: Files, tombstones: Sequence[Tombstone]) -> Merged:
    """`tombstones` are the tombstones of the result."""
    base, ours, theirs = _spelled_alike(base, ours, theirs)
    by_note = {path for path in {*base, *ours, *theirs} if scan.holds_notes(path)}
    while True:
        try:
            merged = _merge_notes(by_note, base, ours, theirs, tombstones)
            break
        except _NotByNoteError as error:
            by_note.difference_update(error.args)
    for path in sorted({*ours, *theirs} - by_note):
        data, clashed = merge_file(path, base.get(path), ours.get(path), theirs.get(path))
        if data is not None:
            merged.files[path] = data
        if clashed:
            _keep_beside(merged, path, ours[path])
    folders = {path[: found.start()] for path in merged.files for found in re.finditer("/", path)}
    for path in sorted(folders & merged.files.keys()):
        _keep_beside(merged, path, merged.files.pop(path))
    return merged


def merge_file(
    path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, bool]:
    """A file merged without regard to notes. On a clash the result is theirs, and True."""
    if path == scan.PURGED:
        base = None  # A purge cannot be taken back.
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs), False
    if path.startswith(scan.RECORDS) and path.endswith(".jsonl"):
        lines = merge_sets(*((data or b"").splitlines() for data in (base, ours, theirs)))
        return b"".join(line + b"\n" for line in lines), False
    if ours is None or theirs is None or path.startswith(scan.RECORDS):
        return ours if theirs is None else theirs, False
    if b"\0" in ours + theirs:
        return theirs, True
    # Latin-1 maps every byte to one character and back.
    sides = ((data or b"").decode("latin-1").split("\n") for data in (base, ours, theirs))
    merged, clashed = merge_lines(*sides)
    return theirs if clashed else "\n".join(merged).encode("latin-1"), clashed


def merged_tombstones(base: Files, ours: Files, theirs: Files) -> list[Tombstone]:
    data, _ = merge_file(scan.TOMBSTONES, *(side.get(scan.TOMBSTONES) for side in (base, ours, theirs)))
    return list(records.tombstones(data))


def _spelled_alike(*versions: Files) -> list[Files]:
    """Names that differ only in letter case become one: Windows and macOS could not hold both files."""
    base, ours, theirs = names = [{path.casefold(): path for path in version} for version in versions]
    if any(len(each) < len(version) for each, version in zip(names, versions, strict=True)):
        return list(versions)  # One side has both already.
    chosen = {key: pick(base.get(key), ours[key], theirs[key]) for key in ours.keys() & theirs.keys()}
    return [{chosen.get(path.casefold()) or path: data for path, data in each.items()} for each in versions]


def _merge_notes(
    paths: Collection[str], base: Files, ours: Files, theirs: Files, tombstones: Sequence[Tombstone]
) -> Merged:
    was = RepoVersion(_documents(base, paths))
    mine, other = (RepoVersion(_documents(side, paths), was) for side in (ours, theirs))
    broken = (ours.keys() - mine.documents.keys()) | (theirs.keys() - other.documents.keys())
    if broken := broken.intersection(paths):
        raise _NotByNoteError(*broken)
    notes = NoteMerge(was, mine, other, tombstones)
    placed: dict[str, list[Block]] = defaultdict(list)
    for bullet in notes.notes.values():
        placed[bullet.note.file].append(bullet.block)
    files = {}
    for path in {*mine.documents, *other.documents}:
        leads_ours = path not in theirs or (path in ours and theirs[path] == base.get(path))
        lead, second = (mine, other) if leads_ours else (other, mine)
        is_edited = path not in was.documents or prose(lead.outline(path)) != prose(was.outline(path))
        if path in second.documents:
            files[path] = _merge_document(path, was, lead, second, placed[path])
        elif is_edited or placed[path]:  # Or the side that lacks the file has deleted it.
            lay_out(lead.documents[path], [], [], placed[path])
            files[path] = lead.documents[path].to_bytes()
    return Merged(files, notes.clashes)


def _merge_document(
    path: str, base: RepoVersion, lead: RepoVersion, other: RepoVersion, notes: list[Block]
) -> bytes:
    """The leading side's file, with the other's changes."""
    document, counterpart, earlier = lead.documents[path], other.documents[path], base.documents.get(path)
    scopes = {counterpart.workspace, document.workspace}
    if earlier and len(scopes) > 1:
        scopes.discard(earlier.workspace)
    lay_out(document, base.outline(path) or _OUR_TITLE, other.outline(path), notes)
    result = parsed(path, document.to_bytes())
    # The two sides' lines may change each other's meaning.
    if not result or {result.workspace} != scopes or len(result.bullets) != len(notes):
        raise _NotByNoteError(path)
    aliases = (earlier.aliases if earlier else [], counterpart.aliases, document.aliases)
    if len(set(map(tuple, aliases))) == 3:
        result.aliases = []  # Each side's line was kept. They become one.
        for alias in merge_sets(*aliases):
            result.add_alias(alias)
    return result.to_bytes()


def _documents(version: Files, paths: Collection[str]) -> dict[str, Document]:
    return {path: found for path in version.keys() & paths if (found := parsed(path, version[path]))}


def _keep_beside(merged: Merged, path: str, data: bytes) -> None:
    stem, extension = posixpath.splitext(path)
    beside = f"{stem}.clash-{hashlib.sha256(data).hexdigest()[:6]}{extension}"
    merged.files[beside] = data
    merged.clashes.append(beside)
