"""Syncing with a remote, session copies, and erasing a note from them all."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Self

from stilltrue.base import log, notices
from stilltrue.config import routing
from stilltrue.errors import StilltrueError, explain
from stilltrue.memory.context import Base
from stilltrue.note import Note
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.config.workspace import Workspace
    from stilltrue.sync.reports import Place, Purged, Saved, Synced
    from stilltrue.sync.session_copy import Checkout

_FAILURE = "failure"


class Syncing(Base):
    def sync(self, remote: str | None = None) -> Synced:
        """Exchange notes with the profile's remote. Naming a `remote` also makes it the profile's."""
        from stilltrue.config import file
        from stilltrue.sync import exchange

        url, known = self._remote_url(remote), self._settings["remote"]
        is_new = remote is not None and url != known
        if is_new or not known:
            self._person_only("Choosing a remote")
        self._check_is_own(url)
        with exchange.turn(self._settings.private), closing(Store(self._settings)) as store:
            attended = not self._agent and bool(sys.stdin and sys.stdin.isatty())
            run = exchange.Exchange(store, url, attended=attended)
            try:
                result = run.run()
            except StilltrueError as error:
                # A first remote is kept though it is out of reach. One that works is never lost to a typing error.
                run.accepted |= not known and error.code.startswith("remote-")
                raise
            finally:
                if is_new and run.accepted:
                    file.store(self._settings.profile, "remote", url)
                    self._settings = routing.resolve(self._folder, self._settings.profile)
            store.private.delete(exchange.STATE, [_FAILURE])
        self._embed_new()
        return result

    def open_checkout(self) -> Place:
        """A new git checkout of the memory, for one session to read and edit with ordinary file tools."""
        from stilltrue.note import new_id
        from stilltrue.sync import session_copy
        from stilltrue.sync.reports import Place

        checkout = session_copy.Checkout(self._settings, new_id())
        self._fill(checkout, self._folder, ())
        return Place(checkout.id, checkout.path)

    def save_checkout(self, checkout: str | None = None) -> Saved:
        """Put a checkout's edits to the gate as an agent's, and bring it up to date.

        `checkout` is its id or path. It may be left out inside the checkout, or if only one is open.
        """
        memory, found = self._checkout(checkout)
        if not os.path.isdir(found.path):
            raise StilltrueError(
                "not-found", f"{found.path} is gone. Run `stilltrue checkout drop {found.id}`."
            )
        folder = found.opened_in if os.path.isdir(found.opened_in) else self._folder
        return type(self)(folder, memory._settings.profile, agent=self._agent)._save(found)

    def drop_checkout(self, checkout: str | None = None) -> Place:
        """Delete a checkout, with any edits that were not saved."""
        from stilltrue.sync.reports import Place

        _, found = self._checkout(checkout)
        found.drop()
        return Place(found.id, found.path)

    def _sync_unattended(self) -> None:
        """The worker's job. One more sync waits behind a running one, and serves all who asked meanwhile."""
        from stilltrue.sync import exchange

        private = self._settings.private
        with ExitStack() as stack:
            try:
                queue = stack.enter_context(exchange.turn(private, "sync-queue", 0))
            except StilltrueError:
                return
            stack.enter_context(exchange.turn(private))
            queue.release()
            self._settings = routing.resolve(self._folder, self._settings.profile)
            store = stack.enter_context(closing(Store(self._settings)))
            try:
                if self._settings["remote"]:
                    self._check_is_own(self._settings["remote"])
                    exchange.Exchange(store, self._settings["remote"], attended=False).run()
                store.private.delete(exchange.STATE, [_FAILURE])
            except (OSError, StilltrueError) as failure:
                error = explain(failure)
                log.failure("sync", error)
                if store.private.get(exchange.STATE, _FAILURE) != error.code:
                    notices.post(private, f"stilltrue: sync failed. {error.detail}", at_start=True)
                    store.private.put(exchange.STATE, {_FAILURE: error.code})
        self._embed_new()

    def _remote_url(self, named: str | None) -> str:
        """A repo that was cloned by hand has remotes of its own. They go by name, and `origin` is the default."""
        from stilltrue.config.remotes import address

        if named is None and self._settings["remote"]:
            return str(self._settings["remote"])
        name = "origin" if named is None else named.strip()
        if url := Store(self._settings).repo.remote_url(name):
            return address(url, self._settings.repo)
        if named is None or not name:
            raise StilltrueError(
                "no-remote", "No remote is set. Run `stilltrue sync --remote URL` to name one."
            )
        return address(name, self._folder)

    def _check_is_own(self, url: str) -> None:
        from stilltrue.config.workspace import normalise_remote

        if os.path.realpath(url).removesuffix(f"{os.sep}.git") == os.path.realpath(self._settings.repo):
            raise StilltrueError("bad-remote", "That is the memory repo itself. Name another repository.")
        for profile in set(self._settings.profiles) - {self._settings.profile}:
            if normalise_remote(routing.resolve(None, profile)["remote"]) == normalise_remote(url):
                detail = (
                    f"That is the remote of the profile {profile}, whose notes must stay apart. Name another."
                )
                raise StilltrueError("bad-remote", detail)

    def _checkout(self, wanted: str | None) -> tuple[Self, Checkout]:
        """From inside a checkout, the profile is that checkout's."""
        from stilltrue.sync import session_copy

        profile = session_copy.owner(self._settings, os.path.join(self._folder, wanted or ""))
        memory = type(self)(self._folder, profile) if profile else self
        return memory, session_copy.find(memory._settings, wanted, self._folder)

    def _save(self, checkout: Checkout) -> Saved:
        from stilltrue.store.fields import redacted
        from stilltrue.sync.reports import Saved
        from stilltrue.sync.session_copy import UNSAVED
        from stilltrue.sync.session_save import Saving

        with self._writing(f"Save checkout {checkout.id}") as gate:
            edited = checkout.contents()
            saving = Saving(gate, self._workspace_of)
            saving.run(checkout.base(), edited)
        for path in saving.unsaved.keys() & edited.keys():
            checkout.write(f"{UNSAVED}/{path}", edited[path])
        self._fill(checkout, checkout.opened_in, edited)
        notes = [redacted(note) for note in saving.notes]
        return Saved(checkout.id, checkout.path, notes, saving.clashes, saving.unsaved)

    def _fill(self, checkout: Checkout, opened_in: str, replacing: Collection[str]) -> None:
        from stilltrue.gate.outside_edits import refresh
        from stilltrue.sync.session_copy import served

        with closing(Store(self._settings)) as store, store.locked():
            refresh(store)
            checkout.fill(served(store), opened_in, replacing)

    def _workspace_of(self, scope: str | None) -> Workspace | None:
        """The workspace that a file's notes belong to, under that file's own name for it."""
        from stilltrue.config.known_checkouts import KnownCheckouts
        from stilltrue.config.workspace import Workspace

        here = self._settings.workspace
        if not scope:
            return None
        if here and scope in here.keys:
            workspace = Workspace(here.root, here.main, scope, here.git_dir)
            workspace.adopt(list(here.keys))
            return workspace
        root = next(iter(KnownCheckouts(self._settings.private).folders(scope)), "")
        return Workspace(root, root, scope, None)


_ABOUT_THE_REMOTE = (
    "The remote {} may still have the note in its history, and so may other machines. Run `stilltrue sync`: it"
    " merges what is new there, and prints the `git push --force-with-lease` that replaces that history."
    " Other machines then erase the note at their next sync. "
)
_ALWAYS = "Agents' own transcripts and your backups are not touched. If the note held a secret, replace that."


class Purging(Base):
    def purge(self, id: str, *, confirm: Callable[[Note], bool] | None = None) -> Purged:
        """Erase a note, in all its versions, from every file of this profile and from git history.

        It cannot be undone. `confirm` is shown the note first, with secrets masked, and may call it off.
        """
        from stilltrue.config.remotes import without_credentials
        from stilltrue.gate.outside_edits import refresh
        from stilltrue.store.fields import masked
        from stilltrue.sync import exchange
        from stilltrue.sync.purge import erase
        from stilltrue.sync.reports import Purged

        self._person_only("Purging a note")
        with self._reading() as store:
            note = _target(store, id)
        if confirm and not confirm(masked(note)):
            raise StilltrueError(
                "not-confirmed", "Nothing was purged. To purge without a question, add --yes."
            )
        with exchange.turn(self._settings.private), closing(Store(self._settings)) as store, store.locked():
            refresh(store)
            erase.check_possible(store)
            kin = erase.kin(store, note.id)
            erase.publish(store, [name for name, is_committed in kin.items() if is_committed])
            eraser = erase.erase(store, {note.id, *kin, *erase.unfinished(store)})
            remains = erase.still_quoting(store, [note, *eraser.erased])
            remote = self._settings["remote"] or store.repo.remote_url("origin")
        self._embed_new()
        advice = _ABOUT_THE_REMOTE.format(without_credentials(remote)) if remote and eraser.rewritten else ""
        return Purged(note.id, eraser.rewritten, remains, advice + _ALWAYS)


def _target(store: Store, prefix: str) -> Note:
    """A note that only the history has, or whose purge was cut short, goes by its whole id."""
    from stilltrue.sync.purge import erase

    try:
        return store.find(prefix)
    except StilltrueError as error:
        name = prefix.strip().lower()
        if error.code == "not-found" and (name in erase.unfinished(store) or erase.kin(store, name)):
            return Note(id=name, text="", status="retracted")
        raise
