"""Catching up with what happened outside the gate: hand edits, git commands, syncs and purges."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from stilltrue.base import files, log
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.errors import StilltrueError
from stilltrue.gate import removals, sidecar
from stilltrue.gate.intake import LACKS_CHECKS, Intake
from stilltrue.gate.project_names import follow_checkout
from stilltrue.note import Note
from stilltrue.store import fields, records, scan
from stilltrue.store.repo import Repo
from stilltrue.store.repo_reader import Contents, is_blob
from stilltrue.store.store import Store

_CHECKPOINT = "checkpoint.json"


class _Checkpoint(NamedTuple):
    """The commit up to which every change to the repo has been checked for lost notes. It outlives the index.

    Unless `is_settled`, the index may have gone ahead of it: through a crash, a failed commit or a side branch.
    """

    repo: str
    commit: str | None
    is_settled: bool

    def save(self, store: Store) -> None:
        path = os.path.join(store.settings.private, _CHECKPOINT)
        with suppress(OSError):  # A full disk must not stop a read.
            files.write(path, json.dumps(self).encode(), durable=False)

    def tree(self, repo: Repo) -> dict[str, str]:
        """The files of that commit, or of HEAD if the history has lost it."""
        is_here = self.commit and repo.exists() and repo.sizes([self.commit])
        return repo.tree(self.commit) if self.commit and is_here else repo.tree()


def refresh(store: Store) -> None:
    """Bring the index up to date, announce what has gone, and commit the outside edits that pass.

    The caller holds the lock. Away from the memory's branch the files are only indexed, and the rest waits.
    """
    repo, settings = store.repo, store.settings
    if scan.needs_migration(settings.private):
        from stilltrue.gate import migration  # It runs once, and every write comes this way.

        migration.run(store)
    known, found = store.index.signatures(), scan.signatures(settings.repo)
    changed = {path for path, _ in known.items() ^ found.items()}
    if not known:
        # With the index lost, only private state still knows of the withheld lines of files that are gone.
        changed |= {note.file for note in store.private.withheld()}
    last, unread = _checkpoint(store), store.index.problems()
    is_behind = changed or not known or last != (repo.folder, repo.head(), True)
    intake = Intake(store)
    if changed:
        last._replace(is_settled=False).save(store)
        intake.read(changed)
    try:
        if repo.obstacle():
            return
        if is_behind and last.repo == repo.folder:
            unindexed = unread.keys() & changed if known and last.is_settled else None
            _keep_lost_notes(store, intake, _notes_only_in_git(store, last, unindexed, changed))
        underived = store.index.awaits_checks()
        derived = sidecar.updated(store, underived, intake.new_lines) if underived else {}
        _commit(store, _edited_files(store) if is_behind and (known or found) else {}, derived)
        store.index.mark_derived(underived)
        store.private.delete(LACKS_CHECKS, [row.id for row in underived])
        if is_behind:
            _Checkpoint(repo.folder, repo.head(), True).save(store)
        follow_write(store, follow_checkout(store))
    except (OSError, StilltrueError) as error:
        # The notes are indexed and can be read, though the repo cannot be written just now.
        log.failure("refresh", error)


def follow_write(store: Store, paths: Collection[str]) -> None:
    """Index the files that a write changed, and commit those whose last withheld line it settled."""
    if paths:
        withheld = store.index.withheld_files()
        Intake(store).read(paths)
        if withheld - store.index.withheld_files():
            _commit(store, _edited_files(store), {})
        if (last := _checkpoint(store)).is_settled:
            last._replace(commit=store.repo.head()).save(store)
    KnownCheckouts(store.settings.private).mark_projects(store.index.scopes_in_use())


def commit_files(store: Store, message: str, committed: Contents, written: Contents) -> None:
    """Commit files that the screen has passed, or our own records. `written` goes in the folder too."""
    written = {**records.missing_marks(store.repo), **written}
    store.repo.commit(message, {**committed, **written}, written)
    Intake(store).read(written)


def take_commit(
    store: Store,
    old: str | None,
    new: str,
    written: Contents,
    read: Mapping[str, str],
    executable: Collection[str],
) -> None:
    """Move to a commit that a sync brought. Its notes are screened before any is served."""
    store.repo.advance(old, new, written, read, executable)
    refresh(store)


def take_purge(store: Store, ids: Collection[str], moved: Mapping[str, str], written: Contents) -> None:
    """Drop these notes from private state, and move every ref to the clean copy of its commit that `moved` names."""
    repo = store.repo
    store.private.delete_notes(ids)
    if repo.exists():
        head = repo.head()
        read = {path: signature for path, signature in store.index.signatures().items() if path in written}
        repo.advance(head, moved.get(head or "", head), written, read)
        repo.move_refs({name: moved[commit] for name, commit in repo.refs().items() if commit in moved})
    _Checkpoint(repo.folder, repo.head(), True).save(store)


def _checkpoint(store: Store) -> _Checkpoint:
    try:
        return _Checkpoint(*json.loads(files.read(os.path.join(store.settings.private, _CHECKPOINT)) or b""))
    except (ValueError, TypeError):
        return _Checkpoint(store.settings.repo, None, False)


def _notes_only_in_git(
    store: Store, last: _Checkpoint, unindexed: Collection[str] | None, changed: Collection[str]
) -> list[Note]:
    """The committed notes that the index did not have: of the `unindexed` files, or with None of any."""
    repo, notes = store.repo, []
    if unindexed is None or unindexed:
        notes += removals.served_in(store, _replaced_versions(store, last.tree(repo), unindexed))
    # A commit never reaches the folder if an editor saves its own version of the file first.
    if (head := repo.head()) and last.commit not in (None, head):
        later = _replaced_versions(store, repo.tree(), changed)
        if later and repo.merge_base(last.commit, head) == last.commit:
            notes += [note for note in removals.notes_in(later).values() if not fields.reasons_against(note)]
    return notes


def _replaced_versions(
    store: Store, tree: Mapping[str, str], among: Collection[str] | None
) -> dict[str, bytes]:
    """A tree's version of each file of notes that differs in the folder."""
    paths = [
        path
        for path in filter(scan.holds_notes, tree.keys() - store.index.problems().keys())
        if (among is None or path in among) and not is_blob(tree[path], store.repo.read(path))
    ]
    return store.repo.read_files(tree, sorted(paths))


def _keep_lost_notes(store: Store, intake: Intake, earlier: Sequence[Note]) -> None:
    """Find the notes that have gone: of those that the index had, and of the `earlier` ones that only git has."""
    problems = store.index.problems()
    before, after = intake.left, intake.entered
    if earlier:
        seen = {note.id for note in before}
        before = [*before, *{note.id: note for note in earlier if note.id not in seen}.values()]
        after = [*store.index.notes(), *store.private.withheld()]
    # The notes of a file that cannot be read are still in it, and the file is announced.
    if before := [note for note in before if note.file not in problems]:
        losses = removals.compare(before, after, store.tombstones())
        removals.keep_and_announce(store, losses, intake.new_lines)
    removals.settle_returns(store)


def _edited_files(store: Store) -> dict[str, bytes | None]:
    """The files of notes and records that differ from HEAD, and may be committed."""
    repo, indexed = store.repo, store.index.signatures()
    if indexed:
        repo.initialise()  # Without it, git cannot say which files are ignored.
    paths = {*indexed, *filter(scan.holds_notes, repo.tree()), *repo.record_files()}
    contents = {path: repo.read(path) for path in paths - store.index.withheld_files()}
    # A file that changed after it was screened is left for the next time.
    for path in filter(scan.holds_notes, paths):
        if repo.signature(path) != indexed.get(path, ""):
            contents.pop(path, None)
    return repo.uncommitted(contents)


def _commit(store: Store, edited: Contents, derived: Contents) -> None:
    if edited or derived:
        message = "Take in edits made by hand" if edited else "Derive checks for notes that lacked them"
        commit_files(store, message, edited, derived)
