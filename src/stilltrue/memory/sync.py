"""Syncing with the remote, on request and in the background."""

import sys

from stilltrue.base import background, log, notices
from stilltrue.config import file, routing
from stilltrue.config.remotes import address
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import follow_write
from stilltrue.gate.project_names import add_alias
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.store.store import Store
from stilltrue.sync import exchange, mass_removal
from stilltrue.sync.exchange import Exchange, Synced


class SyncCases(UseCases):
    def adopt(self, scope: str) -> list[Note]:
        """Say that the project which went by the id `scope` is this one, and return the notes that this gains."""
        context = self._context
        context.person_only("Joining two projects")
        workspace = context.workspace_at(context.folder)
        with context.writing("Adopt") as gate:
            notes = [note for status in ("active", "proposed") for note in gate.store.notes(status, [scope])]
            if not (scope and notes):
                detail = f"No note is filed under {scope!r}. See `stilltrue list --all --json`."
                raise StilltrueError("not-found", detail)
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
        attended = not context.agent and bool(sys.stdin and sys.stdin.isatty())
        with exchange.locked(context.settings.private), context.store() as store:
            run = Exchange(store, url, attended=attended, removals=removals)
            try:
                result = run.run()
            except StilltrueError as error:
                # A first remote is kept though it is out of reach. One that works is never lost to a typing error.
                run.accepted |= not known and error.code.startswith("remote-")
                raise
            finally:
                if is_new and run.accepted:
                    file.store(context.settings.profile, "remote", url)
                    context.settings = routing.resolve(context.folder, context.settings.profile)
        context.embed_new()
        return result


def sync_unattended(context: Context) -> None:
    """The worker's job. One more sync waits behind a running one, and serves all who asked meanwhile."""
    private = context.settings.private
    try:
        with exchange.locked(private, "sync-queue", 0):
            turn = exchange.locked(private)
    except StilltrueError:
        return
    context.settings = routing.resolve(context.folder, context.settings.profile)
    with turn, context.store() as store:
        earlier = exchange.last_failure(store)
        try:
            if context.settings["remote"]:
                Exchange(store, context.settings["remote"], attended=False).run()
        except StilltrueError as error:
            log.failure("sync", error)
            # No sync runs until the person decides on a mass removal, so that is said at every start.
            must_decide = error.code == mass_removal.CODE
            is_news = must_decide or not earlier or earlier.code != error.code
            message = f"stilltrue: sync failed. {error.detail}"
            # Session start itself says that the repo is on another branch.
            if is_news and not store.repo.obstacle() and message not in notices.read(private, keep=True):
                notices.post(private, message, notices.IMPORTANT if must_decide else notices.START)
    context.embed_new()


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
