"""Bringing a fetched commit into the repo and its folder. The caller holds the lock."""

import os
import posixpath
import re
from collections.abc import Mapping

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.gate.announcements import warn
from stilltrue.gate.outside_edits import take_commit
from stilltrue.store import records, scan
from stilltrue.store.repo import Repo
from stilltrue.store.repo_reader import Contents, TreeEntry, is_blob
from stilltrue.store.store import Store
from stilltrue.sync import mass_removal, paths
from stilltrue.sync.merge import Files, merge, merged_tombstones
from stilltrue.sync.screening import FileScreen

_Tree = Mapping[str, TreeEntry]
_RECORD_FOLDERS = tuple(f"{path}/" for path in (scan.FORMAT, scan.TOMBSTONES, scan.SIDECAR, scan.PURGED))


def pull(
    store: Store, screen: FileScreen, commit: str, source: str, removals: str | None
) -> tuple[list[str], set[str]]:
    """Returns the clashes, as in `Merged`, and the files that arrived with flagged text.

    `removals` is the person's choice, should the commit remove many notes.
    """
    repo, head = store.repo, store.repo.head()
    fork = repo.merge_base(head, commit)
    if fork == commit:
        return [], set()
    our_tree, their_tree = repo.entries(), repo.entries(commit)
    _check_arriving(repo, our_tree, their_tree, source)
    base, ours, theirs = repo.differing((fork, head, commit), [scan.TOMBSTONES])
    tombstones = merged_tombstones(base, ours, theirs)
    # A tombstone can arrive without its bullet's deletion, which a withheld file keeps back.
    affected = {note.file for each in tombstones for note in store.index.notes_with_hash(each.hash)}
    if affected - ours.keys():
        base, ours, theirs = repo.differing((fork, head, commit), affected)
    merged, clashes = merge(base, ours, theirs, tombstones)
    lost = mass_removal.check_incoming(store, ours, merged, tombstones, removals)

    touched = _changes(ours, merged)
    if link := next((path for path in touched if paths.through_link(repo.folder, path)), None):
        detail = f"{repo.path(link)} is, or is under, a symbolic link. Move that away, then sync again."
        raise StilltrueError("repo-busy", detail)
    read = {path: repo.signature(path) for path in touched}
    present = {path: repo.read(path) for path in touched}
    if local := repo.kept_out([path for path in touched if present[path] is not None]):
        detail = (
            f"Nothing was merged: {source} has a file {min(local)}, and git ignores one of that name here."
        )
        raise StilltrueError("repo-busy", detail, "Rename yours, then sync again.")
    # The folder gets the merge, with the edits that are withheld there laid over it.
    tracked = repo.tree()
    edited = {path for path in touched if not is_blob(tracked.get(path), present[path])}
    before, mine, after = (
        {path: data for path in edited if (data := version.get(path)) is not None}
        for version in (ours, present, merged)
    )
    kept = merge(before, mine, after, tombstones)
    written = _changes(present, {**touched, **dict.fromkeys(edited), **kept.files})

    # A flagged line stays in the one blob that the remote has already. We make no new copy of it.
    flagged = {path for path in touched.keys() & theirs.keys() if _is_flagged(screen, path, merged, theirs)}
    contents = _changes(theirs, {**merged, **{path: theirs[path] for path in flagged}})
    executable = {path for path, entry in (our_tree | their_tree).items() if entry.mode == "100755"}
    new = commit
    if head and fork != head:
        new = repo.write_commit("Merge the remote's notes", contents, [commit, head], executable)
    elif contents:
        new = repo.write_commit("Apply retractions", contents, [commit], executable)
    if any(_loses_rules(path, present.get(path), data) for path, data in written.items()):
        _keep_ignored(store)
    take_commit(store, head, new, written, read, executable)
    mass_removal.apply_choice(store, lost, removals)
    return clashes + kept.clashes, flagged


def _loses_rules(path: str, old: bytes | None, new: bytes | None) -> bool:
    is_rules = posixpath.basename(path) == ".gitignore"
    return is_rules and not set((old or b"").splitlines()) <= set((new or b"").splitlines())


def _keep_ignored(store: Store) -> None:
    """Another machine's edit of a .gitignore must not publish the files that only this one has."""
    repo = store.repo
    if local := sorted(repo.kept_out(paths.working_files(repo.folder, ()))):
        file = os.path.join(repo.git_dir(), "info", "exclude")
        rules = "".join("\n/" + re.sub(r"[\[*? ]", r"\\\g<0>", path) for path in local)
        files.write(file, (files.read(file) or b"") + os.fsencode(f"{rules}\n"))
        warn(store, f"sync: a .gitignore changed. What git ignored here stays local: see {file}.")


def _changes(old: Contents, new: Contents) -> dict[str, bytes | None]:
    return {path: new.get(path) for path in {*old, *new} if new.get(path) != old.get(path)}


def _is_flagged(screen: FileScreen, path: str, merged: Files, theirs: Files) -> bool:
    """Whether the merge has flagged text of the remote's. Unmerged notes are screened as they are indexed."""
    if merged.get(path) == theirs[path] and scan.holds_notes(path):
        return False
    return bool(screen.flags(path, merged.get(path)).keys() & screen.flags(path, theirs[path]).keys())


def _check_arriving(repo: Repo, ours: _Tree, theirs: _Tree, source: str) -> None:
    arriving = {path: entry for path, entry in theirs.items() if ours.get(path) != entry}
    sizes = repo.sizes(entry.blob for entry in arriving.values() if entry.is_file)
    folds_case = os.path.exists(repo.path(".GIT"))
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
            detail = f"Nothing was merged: {path[:200]!r} at {source} {fault}. Remove it there, with git."
            raise StilltrueError("bad-remote", detail)
    if version := arriving.get(scan.FORMAT):
        records.check_format(repo.blobs([version.blob])[version.blob], source)
