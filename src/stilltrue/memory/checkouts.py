"""Opening, saving and dropping a session's own checkout of the memory."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import partial

from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import refresh
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import new_id
from stilltrue.store.fields import redacted
from stilltrue.sync import session_copy
from stilltrue.sync.reports import CheckoutFolder, Saved
from stilltrue.sync.session_copy import UNSAVED, SessionCopy, served
from stilltrue.sync.session_save import SessionSave


class CheckoutCases(UseCases):
    def open_checkout(self) -> CheckoutFolder:
        """A new git checkout of the memory, for one session to read and edit with ordinary file tools."""
        copy = session_copy.SessionCopy(self._context.settings, new_id())
        _fill(self._context, copy, self._context.folder, ())
        return CheckoutFolder(copy.id, copy.path)

    def save_checkout(self, checkout: str | None = None) -> Saved:
        """Put a checkout's edits to the gate as an agent's, and bring it up to date.

        `checkout` is its id or path. It may be left out inside the checkout, or if only one is open.
        """
        context = self._context
        there, found = _session_copy(context, checkout)
        if not os.path.isdir(found.path):
            raise StilltrueError(
                "not-found", f"{found.path} is gone. Run `stilltrue checkout drop {found.id}`."
            )
        folder = found.opened_in if os.path.isdir(found.opened_in) else context.folder
        return _save(Context(folder, there.settings.profile, agent=context.agent), found)

    def drop_checkout(self, checkout: str | None = None) -> CheckoutFolder:
        """Delete a checkout, with any edits that were not saved."""
        _, found = _session_copy(self._context, checkout)
        found.drop()
        return CheckoutFolder(found.id, found.path)


def _session_copy(context: Context, wanted: str | None) -> tuple[Context, SessionCopy]:
    """From inside a session copy, the profile is that copy's."""
    profile = session_copy.owner(context.settings, os.path.join(context.folder, wanted or ""))
    there = Context(context.folder, profile) if profile else context
    return there, session_copy.find(there.settings, wanted, context.folder)


def _save(context: Context, copy: SessionCopy) -> Saved:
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
    with context.store() as store, store.locked():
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
