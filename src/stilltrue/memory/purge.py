"""Erasing a note from the files and the history."""

from collections.abc import Callable
from typing import NamedTuple

from stilltrue.config.remotes import without_credentials
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import refresh
from stilltrue.memory.context import UseCases
from stilltrue.note import Note
from stilltrue.store.fields import masked
from stilltrue.store.store import Store
from stilltrue.sync import exchange
from stilltrue.sync.purge import erase

_ABOUT_THE_REMOTE = (
    "The remote {} may still have the note in its history, and so may other machines. Run `stilltrue sync`: it"
    " merges what is new there, and prints the `git push --force-with-lease` that replaces that history."
    " Other machines then erase the note at their next sync. "
)
_ALWAYS = "Agents' own transcripts and your backups are not touched. If the note held a secret, replace that."


class Purged(NamedTuple):
    """`commits` counts those rewritten. `remains` has files that quote the text, and `advice` what is left to do."""

    id: str
    commits: int
    remains: list[str]
    advice: str


class PurgeCases(UseCases):
    def purge(self, id: str, *, confirm: Callable[[Note], bool] | None = None) -> Purged:
        """Erase a note, in all its versions, from every file of this profile and from git history.

        It cannot be undone. `confirm` is shown the note first, with secrets masked, and may call it off.
        """
        context = self._context
        context.person_only("Purging a note")
        with context.reading() as store:
            note = _target(store, id)
        if confirm and not confirm(masked(note)):
            raise StilltrueError("not-confirmed", "Nothing was purged. To skip the question, add --yes.")
        with exchange.locked(context.settings.private), context.store() as store, store.locked():
            refresh(store)
            erase.check_possible(store)
            was_begun = note.id in erase.unfinished(store)
            related = erase.related_ids(store, note.id)
            erase.publish(store, [name for name, is_committed in related.items() if is_committed])
            eraser = erase.erase(store, {note.id, *related, *erase.unfinished(store)})
            remains = erase.still_quoting(store, [note, *eraser.erased])
            remote = context.settings["remote"] or store.repo.remote_url("origin")
        context.embed_new()
        was_shared = remote and (eraser.rewritten or was_begun)
        advice = _ABOUT_THE_REMOTE.format(without_credentials(remote)) if was_shared else ""
        return Purged(note.id, eraser.rewritten, remains, advice + _ALWAYS)


def _target(store: Store, prefix: str) -> Note:
    """A note that only the history has, or whose purge was cut short, goes by its whole id."""
    try:
        return store.find(prefix)
    except StilltrueError as error:
        name = prefix.strip().lower()
        if error.code == "not-found" and (name in erase.unfinished(store) or erase.related_ids(store, name)):
            return Note(id=name, text="", status="retracted")
        raise
