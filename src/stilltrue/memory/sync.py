"""Syncing with a remote, session copies, and erasing a note from them all."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stilltrue.memory.context import UseCases, use_case
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.sync.reports import CheckoutFolder, Purged, Saved, Synced


class SyncCases(UseCases):
    @use_case
    def sync(self, remote: str | None = None, *, removals: str | None = None) -> Synced:
        """Exchange notes with the profile's remote. Naming a `remote` also makes it the profile's.

        A mass removal, going either way, fails with `mass-removal` unless `removals` is "accept" or "undo".
        """
        from stilltrue.memory import syncing

        return syncing.sync(self._context, remote, removals)

    @use_case
    def open_checkout(self) -> CheckoutFolder:
        """A new git checkout of the memory, for one session to read and edit with ordinary file tools."""
        from stilltrue.memory import checkouts

        return checkouts.create(self._context)

    @use_case
    def save_checkout(self, checkout: str | None = None) -> Saved:
        """Put a checkout's edits to the gate as an agent's, and bring it up to date.

        `checkout` is its id or path. It may be left out inside the checkout, or if only one is open.
        """
        from stilltrue.memory import checkouts

        return checkouts.save(self._context, checkout)

    @use_case
    def drop_checkout(self, checkout: str | None = None) -> CheckoutFolder:
        """Delete a checkout, with any edits that were not saved."""
        from stilltrue.memory import checkouts

        return checkouts.drop(self._context, checkout)

    @use_case
    def purge(self, id: str, *, confirm: Callable[[Note], bool] | None = None) -> Purged:
        """Erase a note, in all its versions, from every file of this profile and from git history.

        It cannot be undone. `confirm` is shown the note first, with secrets masked, and may call it off.
        """
        from stilltrue.memory import purging

        return purging.purge(self._context, id, confirm)
