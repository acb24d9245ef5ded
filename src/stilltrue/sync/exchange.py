"""One sync: commit, fetch, merge, push, and again from the fetch if another machine pushed first."""

import os
import random
import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import NamedTuple

from stilltrue.base import notices
from stilltrue.base.shell import to_paste
from stilltrue.config import routing
from stilltrue.config.remotes import normalise_remote, without_credentials
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.announcements import warn
from stilltrue.gate.outside_edits import refresh
from stilltrue.gate.removals import keep_copies
from stilltrue.store import locks, scan
from stilltrue.store.store import Store
from stilltrue.sync import mass_removal, push
from stilltrue.sync.pull import pull
from stilltrue.sync.purge import erase, traces
from stilltrue.sync.purge.rewrite import Eraser
from stilltrue.sync.remote import Remote, Tip
from stilltrue.sync.screening import FileScreen

_STATE = "sync"
_FAILURE, _DETAIL = "failure", "detail"
# Set while git's folder may hold fetched objects with a purged note in them.
_NEEDS_PRUNING = "unswept"
# The remote's commit, once it is known to descend from a history that was purged here.
_UNPURGED = "unpurged"
_ATTEMPTS = 10


class Synced(NamedTuple):
    """`clashes` has the notes and files that now stand in two versions, and `withheld` the files held back."""

    remote: str
    pulled: bool
    pushed: bool
    clashes: list[str]
    withheld: list[str]


def locked(private: str, name: str = "sync", seconds: float = 900) -> AbstractContextManager[object]:
    """One sync or purge at a time. Writers do not take this lock, so none of them waits for the network."""
    return locks.acquire(private, name, seconds)


def last_failure(store: Store) -> StilltrueError | None:
    """Unless a sync has worked since."""
    state = store.private.all(_STATE)
    is_current = store.settings["remote"] or state.get(_FAILURE) == mass_removal.CODE
    return StilltrueError(state[_FAILURE], state[_DETAIL]) if is_current and _DETAIL in state else None


class Exchange:
    """The caller holds the sync lock. `accepted` says whether the remote has proved to be one that can be merged."""

    def __init__(self, store: Store, url: str, *, attended: bool, removals: str | None = None) -> None:
        self.accepted = False
        self._store, self._repo, self._url = store, store.repo, url
        self._attended, self._removals = attended, removals
        self._shown = without_credentials(url)
        self._screen = FileScreen(store.private)
        self._pulled = False
        self._clashes: list[str] = []
        self._withheld: set[str] = set()

    def run(self) -> Synced:
        """A failure is kept for `last_failure`, unless it is that of a remote which was only tried."""
        try:
            pushed = self._exchange()
        except (OSError, StilltrueError) as failure:
            error = explain(failure)
            self.accepted |= error.code == mass_removal.CODE
            if self.accepted or self._url == self._store.settings["remote"]:
                self._store.private.put(_STATE, {_FAILURE: error.code, _DETAIL: error.detail})
            raise error from None
        self._store.private.delete(_STATE, [_FAILURE, _DETAIL])
        return Synced(self._shown, self._pulled, pushed, self._clashes, sorted(self._withheld))

    def _exchange(self) -> bool:
        """Returns whether anything was pushed."""
        self._check_address()
        with self._store.locked():
            self._repo.initialise()
            self._commit()
            self._erase(erase.unfinished(self._store))
            self._prune_fetched()
        remote, refused_at = Remote(self._repo, self._url, attended=self._attended), None
        for attempt in range(1, _ATTEMPTS + 1):
            tip = remote.tip()
            if not self._merge_remote(remote, tip):
                continue
            self.accepted = True
            head = self._head_to_push(tip)
            if not head or head == tip.commit:
                return False
            try:
                remote.push(head, tip)
                return True
            except StilltrueError:
                # A rival's push may still hold the remote's lock, so a standstill gets a second try.
                if tip == refused_at:
                    raise
                refused_at = tip
                time.sleep(random.uniform(0, 0.1 * attempt))
        detail = f"{self._shown} kept changing during the sync. Your notes are safe here. Try again."
        raise StilltrueError("busy", detail)

    def _commit(self) -> None:
        refresh(self._store)
        self._repo.check_open()
        self._withheld = push.commit_pending(self._store, self._screen)
        push.lift_tombstones(self._store)

    def _merge_remote(self, remote: Remote, tip: Tip) -> bool:
        """Merge the remote's commit. False if it has to be fetched again."""
        store, repo, head = self._store, self._repo, self._repo.head()
        if not tip.commit:
            self._check_is_memory(())
            return True
        if tip.commit == head or tip.commit == repo.merge_base(head, tip.commit):
            return True
        if store.private.get(_STATE, _UNPURGED) == tip.commit:
            raise self._unpurged(tip)
        purged = erase.known_ids(store)
        store.private.put(_STATE, {_NEEDS_PRUNING: True} if purged else {})
        remote.fetch(tip)
        if not repo.sizes([tip.commit]):
            return False
        with store.locked():
            self._commit()  # What was written while the fetch ran.
            tree = repo.tree(tip.commit)
            self._check_is_memory(tree)
            lists = repo.read_files(tree, [scan.PURGED])
            if listed := erase.unfinished(store, *lists.values()):
                self._erase(listed)
                return False
            fresh = _between(repo.head(), tip.commit)
            clean = Eraser(purged).from_history(repo, fresh).get(tip.commit) if purged else None
            try:
                self._pull(clean or tip.commit)
            finally:
                if clean:
                    self._prune_fetched()
                store.private.delete(_STATE, [_NEEDS_PRUNING])
        if clean:
            store.private.put(_STATE, {_UNPURGED: tip.commit})
            raise self._unpurged(tip)
        return True

    def _pull(self, commit: str) -> None:
        head = self._repo.head()
        clashes, flagged = pull(self._store, self._screen, commit, self._shown, self._removals)
        self._commit()
        self._pulled |= self._repo.head() != head
        self._clashes += clashes
        self._withheld |= flagged
        if clashes:
            self._announce(f"both versions were kept of {_some(clashes)}. Run `stilltrue conflicts`")
        if others := sorted(path for path in flagged if not scan.holds_notes(path)):
            self._announce(f"flagged text arrived in {_some(others)}, in {self._repo.folder}")

    def _head_to_push(self, tip: Tip) -> str | None:
        store, repo = self._store, self._repo
        with store.locked():
            repo.check_open()
            if repo.head() not in (None, tip.commit):
                purged, unsent = erase.known_ids(store), _between(tip.commit, "HEAD")
                # Someone's own `git pull` can bring back the history that was purged.
                if purged and Eraser(purged).from_history(repo, unsent):
                    self._erase(purged)
                push.check_history(store, self._screen, unsent)
                if tip.commit:
                    mass_removal.check_outgoing(store, tip.commit, self._removals)
            return repo.head()

    def _erase(self, ids: set[str]) -> None:
        if not ids:
            return
        erase.check_possible(self._store)
        copies = keep_copies(self._store, ids - erase.known_ids(self._store))
        if erase.erase(self._store, ids).erased:
            self._announce(f"erased {_some(sorted(ids))}, which a purge had named")
        for note_id, copy in copies.items():
            advice = f"If that was you: stilltrue purge {copy}. If not: stilltrue restore {copy}"
            warn(self._store, f"sync: the remote purged {note_id}, and a private copy is left here. {advice}")

    def _prune_fetched(self) -> None:
        if self._store.private.get(_STATE, _NEEDS_PRUNING):
            traces.prune_git(self._repo)
            self._store.private.delete(_STATE, [_NEEDS_PRUNING])

    def _check_address(self) -> None:
        settings = self._store.settings
        if os.path.realpath(self._url).removesuffix(f"{os.sep}.git") == os.path.realpath(settings.repo):
            raise StilltrueError("bad-remote", "That is the memory repo itself. Name another repository.")
        for profile in set(settings.profiles) - {settings.profile}:
            if normalise_remote(routing.resolve(None, profile)["remote"]) == normalise_remote(self._url):
                detail = f"That is the remote of the profile {profile}, whose notes stay apart. Name another."
                raise StilltrueError("bad-remote", detail)

    def _check_is_memory(self, paths: Collection[str]) -> None:
        """Naming the project's own remote by mistake would publish the notes in its code."""
        workspace = self._store.settings.workspace
        if not workspace or workspace.root == os.path.realpath(self._repo.folder):
            return
        is_memory = scan.FORMAT in paths or any(map(scan.is_main, paths))
        if not is_memory and normalise_remote(self._url) in workspace.remotes:
            detail = f"{self._shown} is for this project's code. Name a repository just for the memory."
            raise StilltrueError("bad-remote", detail)

    def _unpurged(self, tip: Tip) -> StilltrueError:
        lease = f"--force-with-lease={tip.branch}:{tip.commit}"
        command = to_paste("git", "-C", self._repo.folder, "push", lease, self._shown, f"HEAD:{tip.branch}")
        detail = (
            f"{self._shown} still has a purged note in its history. Its other changes were merged, and"
            f" nothing was pushed. stilltrue never forces a push, so replace that history yourself: {command}"
        )
        return StilltrueError("remote-unpurged", detail, command=command)

    def _announce(self, news: str) -> None:
        notices.post(self._store.settings.private, f"stilltrue: sync: {news}.", notices.START)


def _between(old: str | None, new: str) -> list[str]:
    """Git's words for the commits that lead to `new` and not to `old`."""
    return [new, f"^{old}"] if old else [new]


def _some(names: list[str]) -> str:
    return ", ".join(map(notices.excerpt, names[:3])) + (" and more" if names[3:] else "")
