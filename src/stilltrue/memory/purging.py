"""Erasing a note for good."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from stilltrue.errors import StilltrueError
from stilltrue.memory.base import Base
from stilltrue.note import Note
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.sync.reports import Purged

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
        from stilltrue.gate.fields import masked
        from stilltrue.gate.refresh import refresh
        from stilltrue.sync import exchange, purge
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
            purge.check_possible(store)
            kin = purge.kin(store, note.id)
            purge.publish(store, [name for name, is_committed in kin.items() if is_committed])
            eraser = purge.erase(store, {note.id, *kin, *purge.unfinished(store)})
            remains = purge.still_quoting(store, [note, *eraser.erased])
            remote = self._settings["remote"] or store.repo.remote_url("origin")
        self._embed_new()
        advice = _ABOUT_THE_REMOTE.format(without_credentials(remote)) if remote and eraser.rewritten else ""
        return Purged(note.id, eraser.rewritten, remains, advice + _ALWAYS)


def _target(store: Store, prefix: str) -> Note:
    """A note that only the history has, or whose purge was cut short, goes by its whole id."""
    from stilltrue.sync import purge

    try:
        return store.find(prefix)
    except StilltrueError as error:
        name = prefix.strip().lower()
        if error.code == "not-found" and (name in purge.unfinished(store) or purge.kin(store, name)):
            return Note(id=name, text="", status="retracted")
        raise
