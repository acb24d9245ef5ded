"""One profile's repo, private state and index, under one lock."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from stilltrue.base.lookahead import Lookahead
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.screen import screen
from stilltrue.store import records
from stilltrue.store.fields import reasons_against, retracted
from stilltrue.store.index_write import Index
from stilltrue.store.private import Private
from stilltrue.store.records import Tombstone
from stilltrue.store.repo import Repo
from stilltrue.store.scan import TOMBSTONES
from stilltrue.store.write_lock import write_lock

LOCK_SECONDS = 120
_WHOLE_ID = 8  # characters


class Store:
    """Open for one use case, and closed after it. It waits about `seconds` for the lock, or for a database."""

    def __init__(self, settings: Settings, seconds: float = LOCK_SECONDS) -> None:
        self.settings = settings
        self._seconds = seconds
        # Some short writes to a database take no lock, and even a hook outwaits those.
        self._database_seconds = min(max(seconds, 1), 30)
        self.private = Private(settings.private, self._database_seconds)
        self.repo = Repo(settings.repo, settings.private)
        self.lookahead = Lookahead()
        self._index: Index | None = None
        self._locked = False

    def close(self) -> None:
        self.private.close()
        self.close_index()

    def close_index(self) -> None:
        if self._index:
            self._index.close()
            self._index = None

    @property
    def index(self) -> Index:
        if self._index is None:
            self._index = Index.opened(self.settings, locked=self._locked)
            self._index.db.execute(f"PRAGMA busy_timeout = {self._database_seconds * 1000:.0f}")
        return self._index

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the writers' lock. The system frees it if this process dies."""
        if self._locked:
            yield
            return
        with ExitStack() as stack:
            try:
                stack.enter_context(write_lock(self.settings.private, self._seconds))
            except TimeoutError:
                detail = f"Another stilltrue has been writing for over {self._seconds:g} s. Try again."
                raise StilltrueError("busy", detail) from None
            self._locked = True
            try:
                self.close_index()  # Another writer may have rebuilt it.
                self.repo.recover()
                yield
            finally:
                self._locked = False

    def tombstones(self) -> list[Tombstone]:
        found = [*records.parse(self.repo.read(TOMBSTONES)), *self.private.all(records.PURGED).values()]
        return [records.tombstone(record) for record in found]

    def notes(self, status: str, scopes: Sequence[str] | None = None) -> list[Note]:
        """The notes of one status, in these scopes or in all, oldest first."""
        if status == "active":
            return self.index.notes(scopes)
        private = self._inactive(self.private.notes(status))
        private = [note for note in private if scopes is None or note.scope in scopes]
        if status == "proposed":
            # A lesson that came up in several sessions rises in the queue.
            private.sort(key=lambda note: -max(1, len(note.sources)))
        if status != "retracted":
            return private
        tombstones = [
            tombstone
            for tombstone in self._retracted_elsewhere()
            if scopes is None or (tombstone.workspace or "") in scopes
        ]
        return private + self._from_history(tombstones)

    def get(self, note_id: str) -> Note | None:
        """A note of any status but one that another machine retracted."""
        return self.index.note(note_id) or self.private.note(note_id)

    def find(self, prefix: str) -> Note:
        """The note of any status whose id is, or alone starts with, `prefix`."""
        wanted = prefix.strip().lower()
        if not (wanted and wanted.isascii()):
            raise _not_found(prefix)
        exact = self.get(wanted)
        if exact:
            return exact
        found = self.index.notes_with_prefix(wanted) + self._inactive(self.private.notes_with_prefix(wanted))
        tombstones = [
            tombstone for tombstone in self._retracted_elsewhere() if tombstone.id.startswith(wanted)
        ]
        ids = sorted([note.id for note in found] + [tombstone.id for tombstone in tombstones])
        if len(ids) > 1:
            raise StilltrueError(
                "ambiguous-id",
                f"{len(ids)} ids start with {prefix!r} ({', '.join(ids[:5])}). Give more of it.",
            )
        found += self._from_history(tombstones)
        if not ids and len(wanted) >= _WHOLE_ID:
            # It may have been removed by hand before this machine saw it.
            found = self._from_history([Tombstone(wanted, "", None, records.REMOVED, None, 0)])
        if not found:
            raise _not_found(prefix)
        return found[0]

    def _inactive(self, private: Sequence[Note]) -> list[Note]:
        # A writer that died may have left a private copy of a note that it had just made active.
        return [note for note in private if not self.index.file_of(note.id)]

    def _retracted_elsewhere(self) -> list[Tombstone]:
        """One tombstone for each retracted note that private state has no copy of."""
        tombstones = {
            tombstone.id: tombstone for tombstone in self.tombstones() if tombstone.successor != tombstone.id
        }
        return [
            tombstone
            for tombstone in tombstones.values()
            if tombstone.reason != records.PURGED and not self.get(tombstone.id)
        ]

    def _from_history(self, tombstones: Sequence[Tombstone]) -> list[Note]:
        if not tombstones:
            return []
        from stilltrue.store.history import versions  # Only a retracted note needs the markdown parser.

        found = versions(self.repo, [tombstone.id for tombstone in tombstones])
        last = [(found[tombstone.id][-1].note, tombstone) for tombstone in tombstones if found[tombstone.id]]
        # A commit made by hand or elsewhere may hold what the gate would not have let in.
        return [
            retracted(note, tombstone.reason)
            for note, tombstone in last
            if tombstone.reason != "quarantined"
            and not reasons_against(note)
            and not screen(tombstone.reason)
        ]


def _not_found(prefix: str) -> StilltrueError:
    return StilltrueError(
        "not-found", f"No note has the id {prefix!r}. Run `stilltrue list --all` to see the ids."
    )
