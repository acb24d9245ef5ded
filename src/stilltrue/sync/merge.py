"""Merging two versions of the repo's files. It always succeeds, writes no markers, and loses neither side."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from stilltrue.store import records, scan
from stilltrue.store.document import Block, Document
from stilltrue.store.records import Tombstone
from stilltrue.sync.merge3 import merge_sequences, merge_sets, pick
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


def merge(base: Files, ours: Files, theirs: Files, tombstones: Sequence[Tombstone]) -> Merged:
    """`tombstones` are the tombstones of the result."""
    base, ours, theirs = _spelled_alike(base, ours, theirs)
    paths = {*ours, *theirs}
    as_notes = {path for path in paths | set(base) if scan.holds_notes(path)}
    while True:
        merged, failed = _merge_notes(as_notes, base, ours, theirs, tombstones)
        if not failed:
            break
        as_notes -= failed
    for path in sorted(paths - as_notes):
        versions = base.get(path), ours.get(path), theirs.get(path)
        data, clashed = merge_file(path, *versions)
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
    if b"\0" not in ours + theirs:
        merged_lines = merge_sequences(
            *((data or b"").splitlines(keepends=True) for data in (base, ours, theirs))
        )
        if not merged_lines.clashed:
            return b"".join(merged_lines.items), False
    return theirs, True


def merged_tombstones(base: Files, ours: Files, theirs: Files) -> list[Tombstone]:
    data, _ = merge_file(scan.TOMBSTONES, *(side.get(scan.TOMBSTONES) for side in (base, ours, theirs)))
    return [records.tombstone(record) for record in records.parse(data)]


def _spelled_alike(*versions: Files) -> list[Files]:
    """Names that differ only in letter case become one: Windows and macOS could not hold both files."""
    base, ours, theirs = names = [{path.casefold(): path for path in version} for version in versions]
    if any(len(each) < len(version) for each, version in zip(names, versions, strict=True)):
        return list(versions)  # One side has both already.
    chosen = {key: pick(base.get(key), ours[key], theirs[key]) for key in ours.keys() & theirs.keys()}
    return [{chosen.get(path.casefold()) or path: data for path, data in each.items()} for each in versions]


def _merge_notes(
    paths: Collection[str], base: Files, ours: Files, theirs: Files, tombstones: Sequence[Tombstone]
) -> tuple[Merged, set[str]]:
    """The merge of these memory files, or else the paths of those that cannot be merged note by note."""
    merged = Merged({}, [])
    earlier, _ = _parse(base, paths)
    (our_files, our_failed), (their_files, their_failed) = _parse(ours, paths), _parse(theirs, paths)
    failed = our_failed | their_failed
    for path in our_files.keys() & their_files.keys():
        scopes = {our_files[path].workspace, their_files[path].workspace}
        if len(scopes) > 1 and not (path in earlier and earlier[path].workspace in scopes):
            failed.add(path)
    if failed:
        return merged, failed
    was = RepoVersion(earlier)
    sides = was, RepoVersion(our_files, was), RepoVersion(their_files, was)
    notes = NoteMerge(*sides, tombstones)
    placed: dict[str, list[Block]] = defaultdict(list)
    for bullet in notes.notes.values():
        placed[bullet.note.file].append(bullet.block)
    for path in {*our_files, *their_files}:
        leads_ours = path not in theirs or (path in ours and theirs[path] == base.get(path))
        try:
            data = _merge_document(path, sides, placed[path], leads_ours)
        except ValueError:
            failed.add(path)
            continue
        if data is not None:
            merged.files[path] = data
    merged.clashes.extend(notes.clashes)
    return merged, failed


def _merge_document(
    path: str, sides: tuple[RepoVersion, RepoVersion, RepoVersion], notes: Sequence[Block], leads_ours: bool
) -> bytes | None:
    """The leading side's file, with the other's changes. Raises ValueError if its notes would not read back."""
    base, ours, theirs = sides
    lead, other = (ours, theirs) if leads_ours else (theirs, ours)
    document, counterpart, earlier = lead.documents[path], other.documents.get(path), base.documents.get(path)
    if counterpart:
        lay_out(document, base.outline(path) or _OUR_TITLE, other.outline(path), notes)
    elif earlier and not notes and prose(lead.outline(path)) == prose(base.outline(path)):
        return None
    else:
        lay_out(document, [], [], notes)
    data = document.to_bytes()
    if not counterpart:
        return data
    result = Document(path, data)
    scope = (
        pick(earlier.workspace, counterpart.workspace, document.workspace) if earlier else document.workspace
    )
    if result.workspace != scope or len(result.bullets) != len(notes):
        raise ValueError("the two sides' lines change each other's meaning")
    aliases = (earlier.aliases if earlier else [], counterpart.aliases, document.aliases)
    if len(set(map(tuple, aliases))) == 3:
        result.aliases = []  # Each side's line was kept. They become one.
        for alias in merge_sets(*aliases):
            result.add_alias(alias)
    return result.to_bytes()


def _parse(version: Files, paths: Collection[str]) -> tuple[dict[str, Document], set[str]]:
    documents, failed = {}, set()
    for path in version.keys() & paths:
        try:
            documents[path] = Document(path, version[path])
        except ValueError:
            failed.add(path)
    return documents, failed


def _keep_beside(merged: Merged, path: str, data: bytes) -> None:
    stem, extension = posixpath.splitext(path)
    beside = f"{stem}.clash-{hashlib.sha256(data).hexdigest()[:6]}{extension}"
    merged.files[beside] = data
    merged.clashes.append(beside)
