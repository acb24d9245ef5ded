"""Syncing with the remote, on request and in the background."""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack

from stilltrue.base import background, log, notices
from stilltrue.config import file, routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.origin import normalise_remote
from stilltrue.config.remotes import address
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.outside_edits import follow_write
from stilltrue.gate.project_names import add_alias
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.store.store import Store
from stilltrue.sync import exchange, mass_removal
from stilltrue.sync.reports import Synced

_FAILURE, _DETAIL = "failure", "detail"


class SyncCases(UseCases):
    def adopt(self, scope: str) -> list[Note]:
        """Say that the project which went by the id `scope` is this one, and return the notes that this gains."""
        context = self._context
        context.person_only("Joining two projects")
        workspace = context.workspace_at(context.folder)
        with context.writing("Adopt") as gate:
            notes = [note for status in ("active", "proposed") for note in gate.store.notes(status, [scope])]
            if not (scope and notes):
                raise StilltrueError(
                    "not-found", f"No note is filed under {scope!r}. See `stilltrue list --all --json`."
                )
            follow_write(gate.store, add_alias(gate.store, workspace, [scope]))
            KnownCheckouts(context.settings.private).record(workspace, [scope])
        background.sync(context.settings)
        return notes

    def sync(self, remote: str | None = None, *, removals: str | None = None) -> Synced:
        """Exchange notes with the profile's remote. Naming a `remote` also makes it the profile's.

        A mass removal, going either way, fails with `mass-removal` unless `removals` is "accept" or "undo".
        """
        context = self._context
        if removals not in (None, mass_removal.ACCEPT, mass_removal.UNDO):
            raise StilltrueError("usage", f"{removals!r} is no choice for removals. Use accept or undo.")
        if removals:
            context.person_only("Deciding on a mass removal")
        url, known = _remote_url(context, remote), context.settings["remote"]
        is_new = remote is not None and url != known
        if is_new or not known:
            context.person_only("Choosing a remote")
        _refuse_foreign_remote(context, url)
        with exchange.locked(context.settings.private), context.store() as store:
            attended = not context.agent and bool(sys.stdin and sys.stdin.isatty())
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
                    file.store(context.settings.profile, "remote", url)
                    context.settings = routing.resolve(context.folder, context.settings.profile)
            store.private.delete(exchange.STATE, [_FAILURE, _DETAIL])
        context.embed_new()
        return result


def sync_unattended(context: Context) -> None:
    """The worker's job. One more sync waits behind a running one, and serves all who asked meanwhile."""
    private = context.settings.private
    with ExitStack() as stack:
        try:
            queue = stack.enter_context(exchange.locked(private, "sync-queue", 0))
        except StilltrueError:
            return
        stack.enter_context(exchange.locked(private))
        queue.release()
        context.settings = routing.resolve(context.folder, context.settings.profile)
        store = stack.enter_context(context.store())
        try:
            if context.settings["remote"]:
                _refuse_foreign_remote(context, context.settings["remote"])
                exchange.Exchange(store, context.settings["remote"], attended=False).run()
            store.private.delete(exchange.STATE, [_FAILURE, _DETAIL])
        except (OSError, StilltrueError) as failure:
            error = explain(failure)
            log.failure("sync", error)
            # No sync runs until the person decides on a mass removal, so that is said at every start.
            must_decide = error.code == mass_removal.CODE
            message = f"stilltrue: sync failed. {error.detail}"
            is_new_failure = must_decide or store.private.get(exchange.STATE, _FAILURE) != error.code
            # Session start itself says that the repo is on another branch.
            if (
                is_new_failure
                and not store.repo.obstacle()
                and message not in notices.read(private, keep=True)
            ):
                notices.post(private, message, at_start=True, important=must_decide)
            store.private.put(exchange.STATE, {_FAILURE: error.code, _DETAIL: error.detail})
    context.embed_new()


def last_sync_failure(store: Store) -> StilltrueError | None:
    """Of a background sync, a refused remote or a mass removal, unless a sync has worked since."""
    state = store.private.all(exchange.STATE)
    is_current = store.settings["remote"] or state.get(_FAILURE) == mass_removal.CODE
    return StilltrueError(state[_FAILURE], state[_DETAIL]) if is_current and _DETAIL in state else None


def _remote_url(context: Context, named: str | None) -> str:
    """A repo that was cloned by hand has remotes of its own. They go by name, and `origin` is the default."""
    if named is None and context.settings["remote"]:
        return str(context.settings["remote"])
    name = "origin" if named is None else named.strip()
    if url := Store(context.settings).repo.remote_url(name):
        return address(url, context.settings.repo)
    if named is None or not name:
        raise StilltrueError("no-remote", "No remote is set. Run `stilltrue sync --remote URL` to name one.")
    return address(name, context.folder)


def _refuse_foreign_remote(context: Context, url: str) -> None:
    if os.path.realpath(url).removesuffix(f"{os.sep}.git") == os.path.realpath(context.settings.repo):
        raise StilltrueError("bad-remote", "That is the memory repo itself. Name another repository.")
    for profile in set(context.settings.profiles) - {context.settings.profile}:
        if normalise_remote(routing.resolve(None, profile)["remote"]) == normalise_remote(url):
            detail = (
                f"That is the remote of the profile {profile}, whose notes must stay apart. Name another."
            )
            raise StilltrueError("bad-remote", detail)
