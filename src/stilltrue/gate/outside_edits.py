"""Catching up with what happened outside the gate: hand edits, git commands, syncs and purges."""

import os
import re
from collections.abc import Collection, Mapping, Sequence

from stilltrue.base import decoding, files, log
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.errors import StilltrueError
from stilltrue.gate import announcements, removals, sidecar
from stilltrue.gate.intake import LACKS_CHECKS, Intake
from stilltrue.gate.project_names import follow_checkout
from stilltrue.note import Note
from stilltrue.store import fields, records, scan
from stilltrue.store.checkpoint import Checkpoint
from stilltrue.store.repo_reader import Contents, is_blob
from stilltrue.store.store import Store
from stilltrue.text.off_record import file_without_private

# Before a bullet that we wrote, and before its metadata.
_STORED_NOTE = r"(?m)(?=^[-*+] .* \[id: )|(?= \[id: )"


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
    last, unread = Checkpoint.load(settings), store.index.problems()
    is_in_step = bool(known) and last == (repo.folder, repo.head(), True)
    intake = Intake(store)
    if changed:
        last._replace(is_settled=False).save(settings)
        for path in filter(scan.holds_notes, changed):
            _remove_private_text(store, path)
        intake.read(changed)
    try:
        if repo.obstacle():
            return
        if (changed or not is_in_step) and last.repo == repo.folder:
            unindexed = unread.keys() & changed if known and last.is_settled else None
            earlier = [
                *_notes_known_only_to_git(store, last.commit, unindexed),
                *_overwritten_notes(store, last.commit, changed),
            ]
            _keep_lost_notes(store, intake, earlier)
        underived = store.index.awaits_checks()
        derived = sidecar.updated(store, underived, intake.new_lines) if underived else {}
        _commit(store, intake.clean if is_in_step else _clean_files(store), derived)
        store.index.mark_derived(underived)
        store.private.delete(LACKS_CHECKS, [row.id for row in underived])
        if changed or not is_in_step:
            Checkpoint(repo.folder, repo.head(), True).save(settings)
        follow_write(store, follow_checkout(store))
    except (OSError, StilltrueError) as error:
        # The notes are indexed and can be read, though the repo cannot be written just now.
        log.failure("refresh", error)


def follow_write(store: Store, paths: Collection[str]) -> None:
    """Index the files that a write changed, and commit those whose last withheld line it settled."""
    if paths:
        withheld, intake = store.index.withheld_files(), Intake(store)
        intake.read(paths)
        _commit(store, {path: data for path, data in intake.clean.items() if path in withheld}, {})
        if (last := Checkpoint.load(store.settings)).is_settled:
            last._replace(commit=store.repo.head()).save(store.settings)
    KnownCheckouts(store.settings.private).mark_projects(store.index.scopes_in_use())


def commit_files(store: Store, message: str, committed: Contents, written: Contents) -> None:
    """Commit files that the screen has passed, or our own records. `written` goes in the folder too."""
    written = {**records.missing_marks(store.repo), **written}
    store.repo.commit(message, {**committed, **written}, written)


def take_commit(
    store: Store, old: str | None, new: str, written: Contents, executable: Collection[str]
) -> None:
    """Move to a commit that a sync brought. Its notes are screened before any is served."""
    store.repo.advance(old, new, written, executable)
    refresh(store)


def take_purge(store: Store, ids: Collection[str], moved: Mapping[str, str], written: Contents) -> None:
    """Drop these notes from private state, and move every ref to the clean copy of its commit that `moved` names."""
    repo = store.repo
    store.private.delete_notes(ids)
    if repo.exists():
        head = repo.head()
        repo.advance(head, moved.get(head or "", head), written)
        repo.move_refs({name: moved[commit] for name, commit in repo.refs().items() if commit in moved})
    Checkpoint(repo.folder, repo.head(), True).save(store.settings)


def _remove_private_text(store: Store, path: str) -> None:
    """From a file that was edited by hand, before it is indexed or committed."""
    file = store.repo.path(path)
    try:
        data = (os.path.isfile(file) and not os.path.islink(file) and files.read(file)) or b""
        text = decoding.decode_for_edit(data)
    except (OSError, ValueError):
        return  # The intake names a file that cannot be read.
    # A tag that is never closed would take all the notes after it.
    is_closed = file_without_private(f"{text}\0").endswith("\0")
    kept = "".join(map(file_without_private, [text] if is_closed else re.split(_STORED_NOTE, text)))
    if kept != text and store.repo.uncommitted({path: data}):
        files.write(file, decoding.encode_like(kept, data))
        announcements.warn(store, f"took the <private> text out of {file}, as it is never stored.")


def _notes_known_only_to_git(store: Store, since: str | None, paths: Collection[str] | None) -> list[Note]:
    """The committed notes of files that the index could not read. With None for `paths`, of every file."""
    repo = store.repo
    if paths is not None and not paths:
        return []
    commit = since if since and repo.exists() and repo.sizes([since]) else "HEAD"
    return removals.served_in(store, _committed_versions(store, commit, paths))


def _overwritten_notes(store: Store, since: str | None, changed: Collection[str]) -> list[Note]:
    """The notes of a commit that never reached the folder, as an editor saved its own version of the file first."""
    head = store.repo.head() if since and changed else None
    contents = _committed_versions(store, head, changed) if head and head != since else {}
    if not head or not contents or store.repo.merge_base(since, head) != since:
        return []
    return [note for note in removals.notes_in(contents) if not fields.reasons_against(note)]


def _committed_versions(store: Store, commit: str, among: Collection[str] | None) -> dict[str, bytes]:
    """A commit's version of each file of notes that differs in the folder."""
    repo, tree = store.repo, store.repo.tree(commit)
    paths = [
        path
        for path in filter(scan.holds_notes, tree.keys() - store.index.problems().keys())
        if (among is None or path in among) and not is_blob(tree[path], repo.read(path))
    ]
    return repo.read_files(tree, sorted(paths))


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
    # The copy of a retracted note is out of date once the note is back.
    returned = list(filter(store.index.file_of, store.private.withdrawn_ids()))
    announcements.announce(store, "returned", store.index.notes_by_id(returned))
    store.private.delete_notes(returned)


def _clean_files(store: Store) -> dict[str, bytes | None]:
    """All that the index is built from and that may be committed, as after a reset or in a new `.git`."""
    repo, indexed = store.repo, store.index.signatures()
    if not indexed:
        return {}
    paths = {*indexed, *filter(scan.holds_notes, repo.tree()), *repo.record_files()}
    contents = {path: repo.read(path) for path in paths - store.index.withheld_files()}
    # A file that changed after it was screened is left for the next time.
    return {
        path: data
        for path, data in contents.items()
        if not scan.holds_notes(path) or repo.signature(path) == indexed.get(path, "")
    }


def _commit(store: Store, edited: Mapping[str, bytes | None], written: dict[str, bytes]) -> None:
    changed = store.repo.uncommitted(edited) if edited else {}
    if changed or written:
        written = {**records.missing_marks(store.repo), **written}  # indexed below
        message = "Take in edits made by hand" if changed else "Derive checks for notes that lacked them"
        commit_files(store, message, changed, written)
        Intake(store).read(written)
