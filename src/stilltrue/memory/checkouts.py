"""Opening, saving and dropping a session's own checkout of the memory."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import refresh
from stilltrue.memory.checkout_save import CheckoutSave
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note, new_id
from stilltrue.store.fields import redacted
from stilltrue.sync import session_copy
from stilltrue.sync.session_copy import UNSAVED, SessionCopy


class CheckoutFolder(NamedTuple):
    id: str
    path: str


class Saved(NamedTuple):
    """`clashes` has the ids of notes that had changed meanwhile, and `unsaved` why a file was not taken."""

    id: str
    path: str
    notes: list[Note]
    clashes: list[str]
    unsaved: dict[str, str]


class CheckoutCases(UseCases):
    def open_checkout(self) -> CheckoutFolder:
        """A new git checkout of the memory, for one session to read and edit with ordinary file tools."""
        copy = SessionCopy(self._context.settings, new_id())
        _fill(self._context, copy, self._context.folder, {})
        return CheckoutFolder(copy.id, copy.path)

    def save_checkout(self, checkout: str | None = None) -> Saved:
        """Put a checkout's edits to the gate as an agent's, and bring it up to date.

        `checkout` is its id or path. It may be left out inside the checkout, or if only one is open.
        """
        copy = session_copy.find(self._context.settings, checkout, self._context.folder)
        if not os.path.isdir(copy.path):
            detail = f"{copy.path} is gone. Run `stilltrue checkout drop {copy.id}`."
            raise StilltrueError("not-found", detail)
        folder = copy.opened_in if os.path.isdir(copy.opened_in) else self._context.folder
        context = Context(folder, copy.profile, agent=self._context.agent)
        with context.writing(f"Save checkout {copy.id}") as gate:
            # Read under the lock, or another save could give these files a newer base.
            edited, saving = copy.contents(), CheckoutSave(context, gate)
            saving.run(copy.base(), edited)
        for path in saving.unsaved.keys() & edited.keys():
            copy.write(f"{UNSAVED}/{path}", edited[path])
        _fill(context, copy, copy.opened_in, edited)
        return Saved(copy.id, copy.path, [*map(redacted, saving.notes)], saving.clashes, saving.unsaved)

    def drop_checkout(self, checkout: str | None = None) -> CheckoutFolder:
        """Delete a checkout, with any edits that were not saved."""
        copy = session_copy.find(self._context.settings, checkout, self._context.folder)
        copy.drop()
        return CheckoutFolder(copy.id, copy.path)


def _fill(context: Context, copy: SessionCopy, opened_in: str, saved: Mapping[str, bytes]) -> None:
    with context.store() as store, store.locked():
        refresh(store)
        copy.fill(session_copy.served(store), opened_in, saved)
