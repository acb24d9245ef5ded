"""Bringing a fetched commit into the repo and its folder. The caller holds the lock."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import take_commit
from stilltrue.store import records, scan
from stilltrue.store.records import Tombstone
from stilltrue.store.repo_reader import TreeEntry, is_blob
from stilltrue.store.store import Store
from stilltrue.sync import mass_removal, paths
from stilltrue.sync.merge import Files, merge, merged_tombstones
from stilltrue.sync.screening import FileScreen

_Tree = Mapping[str, TreeEntry]
_RECORD_FOLDERS = tuple(f"{path}/" for path in (scan.FORMAT, scan.TOMBSTONES, scan.SIDECAR, scan.PURGED))


class Pull:
    """The constructor raises if the commit must be refused. `run` then merges it.

    Afterwards `clashes` is as in `Merged`, and `flagged` has the files that arrived with flagged text.
    """

    def __init__(self, store: Store, screen: FileScreen, commit: str, source: str) -> None:
        self.clashes: list[str] = []
        self.flagged: set[str] = set()
        self._store, self._repo, self._screen = store, store.repo, screen
        self._commit, self._source = commit, source
        self._head = self._repo.head()
        self._base = self._repo.merge_base(self._head, commit)
        self._trees = [self._repo.entries(name) if name else {} for name in (self._base, self._head, commit)]
        self.is_news = self._base != commit
        self._check_arriving(*self._trees[1:])

    def run(self, removals: str | None) -> None:
        """`removals` is the person's choice, should the commit remove many notes."""
        repo = self._repo
        wanted = {path for tree in self._trees for path in tree if self._differs(path)} | {scan.TOMBSTONES}
        tombstones = merged_tombstones(*self._versions([scan.TOMBSTONES]))
        wanted |= self._files_under(tombstones)
        base, ours, theirs = self._versions(wanted)
        merged, self.clashes = merge(base, ours, theirs, tombstones)
        lost = mass_removal.incoming(self._store, ours, merged, tombstones)
        if lost and not removals:
            raise mass_removal.refusal(lost, f"Nothing was merged: the changes at {self._source} would")
        touched = {path for path in {*ours, *merged} if merged.get(path) != ours.get(path)}
        if link := next((path for path in touched if paths.through_link(repo.folder, path)), None):
            detail = f"{repo.path(link)} is, or is under, a symbolic link. Move that away, then sync again."
            raise StilltrueError("repo-busy", detail)
        signatures = {path: files.signature(repo.path(path)) for path in touched}
        written = self._over_uncommitted(touched, ours, merged, tombstones)
        for path in touched & theirs.keys():
            if merged.get(path) == theirs[path] and scan.holds_notes(path):
                continue  # It is screened as it is indexed.
            # A flagged line stays in the one blob that the remote has already. We make no new copy of it.
            if (
                self._screen.flags(path, merged.get(path)).keys()
                & self._screen.flags(path, theirs[path]).keys()
            ):
                merged[path] = theirs[path]
                self.flagged.add(path)
        new = self._write_commit(merged, theirs)
        if signatures != {path: files.signature(repo.path(path)) for path in touched}:
            raise StilltrueError("busy", f"A file in {repo.folder} was edited during the sync. Try again.")
        take_commit(self._store, self._head, new, written, _executable(self._trees[2]))
        if lost and removals:
            mass_removal.apply_choice(self._store, lost, removals)

    def _differs(self, path: str) -> bool:
        return len({tree.get(path) for tree in self._trees}) > 1

    def _files_under(self, tombstones: Collection[Tombstone]) -> set[str]:
        """A tombstone can arrive without its bullet's deletion, which a withheld file keeps back."""
        index = self._store.index
        return {note.file for tombstone in tombstones for note in index.notes_with_hash(tombstone.hash)}

    def _versions(self, wanted: Collection[str]) -> list[dict[str, bytes]]:
        chosen = [
            {path: tree[path].blob for path in wanted if path in tree and tree[path].is_file}
            for tree in self._trees
        ]
        blobs = self._repo.blobs(blob for tree in chosen for blob in tree.values())
        return [{path: blobs[blob] for path, blob in tree.items()} for tree in chosen]

    def _over_uncommitted(
        self, touched: Collection[str], ours: Files, merged: Files, tombstones: list[Tombstone]
    ) -> dict[str, bytes | None]:
        """What to write to the folder: the merge, with the edits that are withheld there laid over it."""
        tree = {path: entry.blob for path, entry in self._trees[1].items()}
        present = {path: self._repo.read(path) for path in touched}
        edited = {path for path, data in present.items() if not is_blob(tree.get(path), data)}
        before, mine, after = (
            {path: data for path in edited if (data := version.get(path)) is not None}
            for version in (ours, present, merged)
        )
        kept, clashes = merge(before, mine, after, tombstones)
        self.clashes += clashes
        wanted = {path: None if path in edited else merged.get(path) for path in touched} | kept
        return {path: data for path, data in wanted.items() if data != present.get(path)}

    def _write_commit(self, merged: Files, theirs: Files) -> str:
        contents = {
            path: merged.get(path) for path in {*theirs, *merged} if merged.get(path) != theirs.get(path)
        }
        behind = self._base == self._head
        if behind and not contents:
            return self._commit
        parents = [self._commit] if behind or not self._head else [self._commit, self._head]
        message = "Apply retractions" if behind else "Merge the remote's notes"
        executable = _executable(self._trees[1]) | _executable(self._trees[2])
        return self._repo.write_commit(message, contents, parents, executable)

    def _check_arriving(self, ours: _Tree, theirs: _Tree) -> None:
        arriving = {path: entry for path, entry in theirs.items() if ours.get(path) != entry}
        regular = [entry.blob for entry in arriving.values() if entry.is_file]
        sizes = self._repo.sizes(regular)
        folds_case = os.path.exists(self._repo.path(".GIT"))
        spellings = {path.casefold(): path for path in theirs} if folds_case else {}
        for path, entry in arriving.items():
            fault = paths.fault(path)
            if not entry.is_file:
                fault = "is a symbolic link or a submodule"
            elif sizes[entry.blob] > paths.MAX_FILE_BYTES:
                fault = f"is over {paths.MAX_FILE_BYTES >> 20} MiB"
            elif spellings.get(path.casefold(), path) != path:
                fault = "differs from another name only in letter case"
            elif path == scan.RECORDS.rstrip("/") or path.startswith(_RECORD_FOLDERS):
                fault = "is in the way of stilltrue's own records"
            if fault:
                detail = f"Nothing was merged: {path[:200]!r} at {self._source} {fault}. Remove it there, with git."
                raise StilltrueError("bad-remote", detail)
        if scan.FORMAT in arriving:
            blob = arriving[scan.FORMAT].blob
            records.check_format(self._repo.blobs([blob])[blob], self._source)


def _executable(tree: _Tree) -> set[str]:
    return {path for path, entry in tree.items() if entry.mode == "100755"}
