"""What leaves this machine: committing the files that are still uncommitted, and screening commits made by hand."""

import os

from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.outside_edits import commit_files, follow_write
from stilltrue.note import text_hash
from stilltrue.store import records, scan
from stilltrue.store.document import Document
from stilltrue.store.history import commits, file_versions
from stilltrue.store.repo import COMMITTER
from stilltrue.store.store import Store
from stilltrue.sync import paths
from stilltrue.sync.purge.rewrite import note_of, wording_id
from stilltrue.sync.screening import FileScreen
from stilltrue.text.off_record import PRIVATE


def commit_pending(store: Store, screen: FileScreen) -> set[str]:
    """Commit the files that differ from HEAD and pass the screen. Returns those that are withheld."""
    repo, withheld_files = store.repo, store.index.withheld_files()
    tracked = repo.tree()
    present = paths.working_files(repo.folder, tracked)
    large = {path for path in present if os.path.getsize(repo.path(path)) > paths.MAX_FILE_BYTES}
    gone = {path for path in tracked.keys() - present if not paths.through_link(repo.folder, path)}
    wanted = (path for path in (present | gone) - withheld_files - large if not paths.fault(path))
    changed = repo.uncommitted({path: repo.read(path) for path in wanted})
    flagged = {path for path, data in changed.items() if screen.flags(path, data)}
    if clean := {path: data for path, data in changed.items() if path not in flagged}:
        commit_files(store, "Take in files changed by hand", clean, {})
    return withheld_files | flagged | large


def lift_tombstones(store: Store) -> None:
    """A retracted text that is active here was put back by hand, so its tombstone must not travel against it."""
    gate = Gate(store, "Lift the tombstones of notes that were put back by hand")
    for tombstone in filter(store.is_back, records.tombstones(store.repo.read(scan.TOMBSTONES))):
        successor = store.index.note(tombstone.successor or "")
        if not tombstone.successor or (successor and text_hash(successor.text) != tombstone.hash):
            gate.lift(tombstone)
    follow_write(store, gate.close())


def check_history(store: Store, screen: FileScreen, unsent: list[str]) -> None:
    """Refuse to push a flagged line in a commit that did not come through the gate."""
    repo = store.repo
    by_hand = [commit for commit in commits(repo, unsent) if commit.committer != COMMITTER]
    for commit, path, data in file_versions(repo, by_hand, lambda path: True):
        flags = screen.flags(path, data)
        for parent in commit.parents if flags else ():
            before = screen.flags(path, repo.read_files(repo.tree(parent), [path]).get(path))
            flags = {mark: flag for mark, flag in flags.items() if mark not in before}
        for reasons, block in flags.values():
            remedy = "Take it out of the history with git"
            if block and PRIVATE not in reasons:  # A private block may reach over several notes.
                note = note_of(Document(path, data), block)
                remedy = f"Run `stilltrue purge {note.id or wording_id(note)}` to erase it"
            raise StilltrueError(
                "flagged-history",
                f"Nothing was pushed: commit {commit.id[:10]} in {repo.folder} adds flagged text to {path}"
                f" ({', '.join(reasons)}). {remedy}, or push with git yourself if it is harmless.",
            )
