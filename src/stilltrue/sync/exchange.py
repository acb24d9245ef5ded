"""One sync: commit, fetch, merge, push, and again from the fetch if another machine pushed first."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from stilltrue.base import files, notices, shell
from stilltrue.config.origin import normalise_remote
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import refresh
from stilltrue.gate.removals import keep_copies
from stilltrue.store import scan
from stilltrue.store.store import Store
from stilltrue.sync import mass_removal, push
from stilltrue.sync.pull import Pull
from stilltrue.sync.purge import erase, traces
from stilltrue.sync.purge.rewrite import Eraser
from stilltrue.sync.remote import Remote, Tip
from stilltrue.sync.reports import Synced
from stilltrue.sync.screening import FileScreen

STATE = "sync"
# Set while git's folder may hold fetched objects with a purged note in them.
_NEEDS_PRUNING = "unswept"
# The remote's commit, once it is known to descend from a history that was purged here.
_UNPURGED = "unpurged"
_ATTEMPTS = 10
_LOCK_SECONDS = 900


@contextmanager
def locked(private: str, name: str = "sync", seconds: float = _LOCK_SECONDS) -> Iterator[FileLock]:
    """One sync or purge at a time. Writers do not take this lock, so none of them waits for the network."""
    files.make_folder(private)
    lock = FileLock(os.path.join(private, f"{name}.lock"), mode=0o600)
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        raise StilltrueError("busy", "Another sync is still running. Try again later.") from None
    try:
        yield lock
    finally:
        lock.release()


class Exchange:
    """The caller holds the sync lock. `accepted` says whether the remote has proved to be one that can be merged."""

    def __init__(self, store: Store, url: str, *, attended: bool, removals: str | None = None) -> None:
        self.accepted = False
        self._store, self._repo, self._url = store, store.repo, url
        self._screen = FileScreen(store.private)
        self._removals = removals
        self._received = False
        self._clashes: list[str] = []
        self._withheld_files: set[str] = set()
        with store.locked():
            self._repo.initialise()
            self._commit()
            self._erase(erase.unfinished(store))
            self._prune_fetched()
        self._remote = Remote(self._repo, url, attended=attended)

    def run(self) -> Synced:
        tip, refusals = self._remote.tip(), 0
        for attempt in range(_ATTEMPTS):
            if not self._merge_remote(tip):
                tip = self._remote.tip()
                continue
            self.accepted = True
            head = self._head_to_push(tip)
            try:
                if head and head != tip.commit:
                    self._remote.push(head, tip)
            except StilltrueError:
                time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
                tip, tried = self._remote.tip(), tip
                # A rival's push may still hold the remote's lock, so a standstill gets a second try.
                refusals += tip == tried
                if refusals > 1:
                    raise
            else:
                sent = bool(head and head != tip.commit)
                return Synced(
                    self._remote.shown, self._received, sent, self._clashes, sorted(self._withheld_files)
                )
        detail = f"{self._remote.shown} kept changing during the sync. Your notes are safe here. Try again."
        raise StilltrueError("busy", detail)

    def _commit(self) -> None:
        refresh(self._store)
        self._repo.check_open()
        self._withheld_files = push.commit_pending(self._store, self._screen)
        push.lift_tombstones(self._store)

    def _merge_remote(self, tip: Tip) -> bool:
        """Merge the remote's commit. False if it has to be fetched again."""
        store, repo = self._store, self._repo
        if not tip.commit or repo.merge_base(repo.head(), tip.commit) == tip.commit:
            return True
        if store.private.get(STATE, _UNPURGED) == tip.commit:
            raise self._unpurged(tip)
        purged = erase.known_ids(store)
        store.private.put(STATE, {_NEEDS_PRUNING: True} if purged else {})
        self._remote.fetch(tip)
        if not repo.sizes([tip.commit]):
            return False
        with store.locked():
            self._commit()  # What was written while the fetch ran.
            self._check_is_memory(tip.commit)
            lists = repo.read_files(repo.tree(tip.commit), [scan.PURGED])
            if self._erase(erase.unfinished(store, *lists.values())):
                return False
            head = repo.head()
            fresh = [tip.commit, *([f"^{head}"] if head else [])]
            clean = Eraser(purged).from_history(repo, fresh).get(tip.commit) if purged else None
            try:
                self._pull(clean or tip.commit)
            finally:
                if clean:
                    self._prune_fetched()
                store.private.delete(STATE, [_NEEDS_PRUNING])
        if clean:
            store.private.put(STATE, {_UNPURGED: tip.commit})
            raise self._unpurged(tip)
        return True

    def _pull(self, commit: str) -> None:
        pull = Pull(self._store, self._screen, commit, self._remote.shown)
        if not pull.is_news:
            return
        pull.run(self._removals)
        self._commit()
        self._received = True
        self._clashes += pull.clashes
        self._withheld_files |= pull.flagged
        if pull.clashes:
            self._announce(f"both versions were kept of {_some(pull.clashes)}. Run `stilltrue conflicts`")
        if others := sorted(path for path in pull.flagged if not scan.holds_notes(path)):
            self._announce(f"flagged text arrived in {_some(others)}, in {self._repo.folder}")

    def _head_to_push(self, tip: Tip) -> str | None:
        store, repo = self._store, self._repo
        with store.locked():
            repo.check_open()
            head = repo.head()
            if head and head != tip.commit:
                purged = erase.known_ids(store)
                unsent = [head, *([f"^{tip.commit}"] if tip.commit else [])]
                # Someone's own `git pull` can bring back the history that was purged.
                if purged and Eraser(purged).from_history(repo, unsent):
                    self._erase(purged)
                    head = repo.head()
                push.check_history(store, self._screen, tip.commit)
                if tip.commit and (lost := mass_removal.outgoing(store, tip.commit)):
                    if not self._removals:
                        raise mass_removal.refusal(lost, "Nothing was pushed: this machine's changes would")
                    mass_removal.apply_choice(store, lost, self._removals)
                    head = repo.head()
            return head

    def _erase(self, ids: set[str]) -> bool:
        if ids:
            erase.check_possible(self._store)
            copies = keep_copies(self._store, ids - erase.known_ids(self._store))
            if erase.erase(self._store, ids).erased:
                self._announce(f"erased {_some(sorted(ids))}, which a purge had named")
            for note_id, copy in copies.items():
                news = (
                    f"stilltrue: sync: the remote purged {note_id}, and a private copy is left here. If that was"
                    f" you: stilltrue purge {copy}. If not: stilltrue restore {copy}"
                )
                notices.post(self._store.settings.private, news, important=True)
        return bool(ids)

    def _prune_fetched(self) -> None:
        if self._store.private.get(STATE, _NEEDS_PRUNING):
            traces.prune_git(self._repo)
            self._store.private.delete(STATE, [_NEEDS_PRUNING])

    def _check_is_memory(self, commit: str) -> None:
        """Naming the project's own remote by mistake would publish the notes in its code."""
        workspace = self._store.settings.workspace
        if workspace and normalise_remote(self._url) in workspace.remotes:
            tree = self._repo.tree(commit)
            if scan.FORMAT not in tree and not any(map(scan.is_main, tree)):
                detail = (
                    f"{self._remote.shown} holds this project's code. Name a repository just for the memory."
                )
                raise StilltrueError("bad-remote", detail)

    def _unpurged(self, tip: Tip) -> StilltrueError:
        lease = f"--force-with-lease={tip.branch}:{tip.commit}"
        command = shell.to_paste(
            "git", "-C", self._repo.folder, "push", lease, self._remote.shown, f"HEAD:{tip.branch}"
        )
        detail = (
            f"{self._remote.shown} still has a purged note in its history. Its other changes were merged, and"
            f" nothing was pushed. stilltrue never forces a push, so replace that history yourself: {command}"
        )
        return StilltrueError("remote-unpurged", detail, command=command)

    def _announce(self, news: str) -> None:
        notices.post(self._store.settings.private, f"stilltrue: sync: {news}.", at_start=True)


def _some(names: list[str]) -> str:
    return ", ".join(map(notices.excerpt, names[:3])) + (" and more" if names[3:] else "")
