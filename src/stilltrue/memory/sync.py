"""Syncing with a remote, session copies, and erasing a note from them all."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from stilltrue.base import log, notices
from stilltrue.config import routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.origin import normalise_remote
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError, explain
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note, new_id
from stilltrue.store.fields import masked, redacted
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.sync.reports import CheckoutFolder, Purged, Saved, Synced
    from stilltrue.sync.session_copy import SessionCopy

_FAILURE, _DETAIL = "failure", "detail"
_ABOUT_THE_REMOTE = (
    "The remote {} may still have the note in its history, and so may other machines. Run `stilltrue sync`: it"
    " merges what is new there, and prints the `git push --force-with-lease` that replaces that history."
    " Other machines then erase the note at their next sync. "
)
_ALWAYS = "Agents' own transcripts and your backups are not touched. If the note held a secret, replace that."


class SyncCases(UseCases):
    @use_case
    def sync(self, remote: str | None = None, *, removals: str | None = None) -> Synced:
        """Exchange notes with the profile's remote. Naming a `remote` also makes it the profile's.

        A mass removal, going either way, fails with `mass-removal` unless `removals` is "accept" or "undo".
        """
        from stilltrue.config import file
        from stilltrue.sync import exchange, mass_removal

        if removals not in (None, mass_removal.ACCEPT, mass_removal.UNDO):
            raise StilltrueError("usage", f"{removals!r} is no choice for removals. Use accept or undo.")
        if removals:
            self._context.person_only("Deciding on a mass removal")
        url, known = _remote_url(self._context, remote), self._context.settings["remote"]
        is_new = remote is not None and url != known
        if is_new or not known:
            self._context.person_only("Choosing a remote")
        _check_is_own(self._context, url)
        with exchange.turn(self._context.settings.private), closing(Store(self._context.settings)) as store:
            attended = not self._context.agent and bool(sys.stdin and sys.stdin.isatty())
            run = exchange.Exchange(store, url, attended=attended, removals=removals)
            try:
                result = run.run()
            except StilltrueError as error:
                # A first remote is kept though it is out of reach. One that works is never lost to a typing error.
                run.accepted |= not known and error.code.startswith("remote-")
                run.accepted |= error.code == mass_removal.CODE
                if error.code == mass_removal.CODE or (error.code == "bad-remote" and not is_new):
                    store.private.put(exchange.STATE, {_FAILURE: error.code, _DETAIL: error.detail})
                raise
            finally:
                if is_new and run.accepted:
                    file.store(self._context.settings.profile, "remote", url)
                    self._context.settings = routing.resolve(
                        self._context.folder, self._context.settings.profile
                    )
            store.private.delete(exchange.STATE, [_FAILURE, _DETAIL])
        self._context.embed_new()
        return result

    @use_case
    def open_checkout(self) -> CheckoutFolder:
        """A new git checkout of the memory, for one session to read and edit with ordinary file tools."""
        from stilltrue.sync import session_copy
        from stilltrue.sync.reports import CheckoutFolder

        copy = session_copy.SessionCopy(self._context.settings, new_id())
        _fill(self._context, copy, self._context.folder, ())
        return CheckoutFolder(copy.id, copy.path)

    @use_case
    def save_checkout(self, checkout: str | None = None) -> Saved:
        """Put a checkout's edits to the gate as an agent's, and bring it up to date.

        `checkout` is its id or path. It may be left out inside the checkout, or if only one is open.
        """
        there, found = _session_copy(self._context, checkout)
        if not os.path.isdir(found.path):
            raise StilltrueError(
                "not-found", f"{found.path} is gone. Run `stilltrue checkout drop {found.id}`."
            )
        folder = found.opened_in if os.path.isdir(found.opened_in) else self._context.folder
        return _save(Context(folder, there.settings.profile, agent=self._context.agent), found)

    @use_case
    def drop_checkout(self, checkout: str | None = None) -> CheckoutFolder:
        """Delete a checkout, with any edits that were not saved."""
        from stilltrue.sync.reports import CheckoutFolder

        _, found = _session_copy(self._context, checkout)
        found.drop()
        return CheckoutFolder(found.id, found.path)

    @use_case
    def purge(self, id: str, *, confirm: Callable[[Note], bool] | None = None) -> Purged:
        """Erase a note, in all its versions, from every file of this profile and from git history.

        It cannot be undone. `confirm` is shown the note first, with secrets masked, and may call it off.
        """
        from stilltrue.config.remotes import without_credentials
        from stilltrue.gate.outside_edits import refresh
        from stilltrue.sync import exchange
        from stilltrue.sync.purge import erase
        from stilltrue.sync.reports import Purged

        self._context.person_only("Purging a note")
        with self._context.reading() as store:
            note = _target(store, id)
        if confirm and not confirm(masked(note)):
            raise StilltrueError(
                "not-confirmed", "Nothing was purged. To purge without a question, add --yes."
            )
        with (
            exchange.turn(self._context.settings.private),
            closing(Store(self._context.settings)) as store,
            store.locked(),
        ):
            refresh(store)
            erase.check_possible(store)
            was_begun = note.id in erase.unfinished(store)
            related = erase.related_ids(store, note.id)
            erase.publish(store, [name for name, is_committed in related.items() if is_committed])
            eraser = erase.erase(store, {note.id, *related, *erase.unfinished(store)})
            remains = erase.still_quoting(store, [note, *eraser.erased])
            remote = self._context.settings["remote"] or store.repo.remote_url("origin")
        self._context.embed_new()
        was_shared = remote and (eraser.rewritten or was_begun)
        advice = _ABOUT_THE_REMOTE.format(without_credentials(remote)) if was_shared else ""
        return Purged(note.id, eraser.rewritten, remains, advice + _ALWAYS)


def sync_unattended(context: Context) -> None:
    """The worker's job. One more sync waits behind a running one, and serves all who asked meanwhile."""
    from stilltrue.sync import exchange, mass_removal

    private = context.settings.private
    with ExitStack() as stack:
        try:
            queue = stack.enter_context(exchange.turn(private, "sync-queue", 0))
        except StilltrueError:
            return
        stack.enter_context(exchange.turn(private))
        queue.release()
        context.settings = routing.resolve(context.folder, context.settings.profile)
        store = stack.enter_context(closing(Store(context.settings)))
        try:
            if context.settings["remote"]:
                _check_is_own(context, context.settings["remote"])
                exchange.Exchange(store, context.settings["remote"], attended=False).run()
            store.private.delete(exchange.STATE, [_FAILURE, _DETAIL])
        except (OSError, StilltrueError) as failure:
            error = explain(failure)
            log.failure("sync", error)
            # Sync stands still until the person decides on a mass removal, so that is said at every start.
            must_decide = error.code == mass_removal.CODE
            message = f"stilltrue: sync failed. {error.detail}"
            is_news = must_decide or store.private.get(exchange.STATE, _FAILURE) != error.code
            # Session start itself says that the repo is on another branch.
            if is_news and not store.repo.obstacle() and message not in notices.read(private, keep=True):
                notices.post(private, message, at_start=True, important=must_decide)
            store.private.put(exchange.STATE, {_FAILURE: error.code, _DETAIL: error.detail})
    context.embed_new()


def last_sync_failure(store: Store) -> StilltrueError | None:
    """Of a background sync, a refused remote or a mass removal, unless a sync has worked since."""
    from stilltrue.sync import exchange, mass_removal

    state = store.private.all(exchange.STATE)
    is_current = store.settings["remote"] or state.get(_FAILURE) == mass_removal.CODE
    return StilltrueError(state[_FAILURE], state[_DETAIL]) if is_current and _DETAIL in state else None


def _remote_url(context: Context, named: str | None) -> str:
    """A repo that was cloned by hand has remotes of its own. They go by name, and `origin` is the default."""
    from stilltrue.config.remotes import address

    if named is None and context.settings["remote"]:
        return str(context.settings["remote"])
    name = "origin" if named is None else named.strip()
    if url := Store(context.settings).repo.remote_url(name):
        return address(url, context.settings.repo)
    if named is None or not name:
        raise StilltrueError("no-remote", "No remote is set. Run `stilltrue sync --remote URL` to name one.")
    return address(name, context.folder)


def _check_is_own(context: Context, url: str) -> None:

    if os.path.realpath(url).removesuffix(f"{os.sep}.git") == os.path.realpath(context.settings.repo):
        raise StilltrueError("bad-remote", "That is the memory repo itself. Name another repository.")
    for profile in set(context.settings.profiles) - {context.settings.profile}:
        if normalise_remote(routing.resolve(None, profile)["remote"]) == normalise_remote(url):
            detail = (
                f"That is the remote of the profile {profile}, whose notes must stay apart. Name another."
            )
            raise StilltrueError("bad-remote", detail)


def _session_copy(context: Context, wanted: str | None) -> tuple[Context, SessionCopy]:
    """From inside a session copy, the profile is that copy's."""
    from stilltrue.sync import session_copy

    profile = session_copy.owner(context.settings, os.path.join(context.folder, wanted or ""))
    there = Context(context.folder, profile) if profile else context
    return there, session_copy.find(there.settings, wanted, context.folder)


def _save(context: Context, copy: SessionCopy) -> Saved:
    from stilltrue.sync.reports import Saved
    from stilltrue.sync.session_copy import UNSAVED
    from stilltrue.sync.session_save import SessionSave

    with context.writing(f"Save checkout {copy.id}") as gate:
        edited = copy.contents()
        saving = SessionSave(gate, partial(_workspace_of, context))
        saving.run(copy.base(), edited)
    for path in saving.unsaved.keys() & edited.keys():
        copy.write(f"{UNSAVED}/{path}", edited[path])
    _fill(context, copy, copy.opened_in, edited)
    notes = [redacted(note) for note in saving.notes]
    return Saved(copy.id, copy.path, notes, saving.clashes, saving.unsaved)


def _fill(context: Context, copy: SessionCopy, opened_in: str, replacing: Collection[str]) -> None:
    from stilltrue.gate.outside_edits import refresh
    from stilltrue.sync.session_copy import served

    with closing(Store(context.settings)) as store, store.locked():
        refresh(store)
        copy.fill(served(store), opened_in, replacing)


def _workspace_of(context: Context, scope: str | None) -> Workspace | None:
    """The workspace that a file's notes belong to, under that file's own name for it."""

    here = context.settings.workspace
    if not scope:
        return None
    if here and scope in here.keys:
        workspace = Workspace(here.root, here.main, scope, here.git_dir)
        workspace.adopt(list(here.keys))
        return workspace
    root = next(iter(KnownCheckouts(context.settings.private).folders(scope)), "")
    return Workspace(root, root, scope, None)


def _target(store: Store, prefix: str) -> Note:
    """A note that only the history has, or whose purge was cut short, goes by its whole id."""
    from stilltrue.sync.purge import erase

    try:
        return store.find(prefix)
    except StilltrueError as error:
        name = prefix.strip().lower()
        if error.code == "not-found" and (name in erase.unfinished(store) or erase.related_ids(store, name)):
            return Note(id=name, text="", status="retracted")
        raise
