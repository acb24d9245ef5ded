"""One profile's repo, private state and index, under one lock."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from stilltrue.base.lookahead import Lookahead
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.screen import screen
from stilltrue.store import locks, records
from stilltrue.store.fields import reasons_against, retracted
from stilltrue.store.index_write import Index
from stilltrue.store.private import IGNORED_HOME, Private
from stilltrue.store.records import Tombstone
from stilltrue.store.repo import Repo
from stilltrue.store.scan import TOMBSTONES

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
        """Hold the writers' lock."""
        with locks.acquire(self.settings.private, locks.WRITE, self._seconds):
            self._locked = True
            try:
                self.close_index()  # Another writer may have rebuilt it.
                self.repo.recover()
                yield
            finally:
                self._locked = False

    def tombstones(self) -> list[Tombstone]:
        purged = records.render(self.private.all(records.PURGED).values())
        return [*records.tombstones(self.repo.read(TOMBSTONES)), *records.tombstones(purged)]

    def record_homes(self, files: Mapping[str, str]) -> None:
        """For notes that leave these files, by id. One that git ignores is where its note must come back to."""
        ignored = self.repo.kept_out(set(files.values()))
        self.private.put(IGNORED_HOME, {name: file for name, file in files.items() if file in ignored})

    def is_back(self, tombstone: Tombstone) -> bool:
        """Whether the text that it took back is active."""
        return any(map(tombstone.covers, self.index.notes_with_hash(tombstone.hash)))

    def notes(self, status: str, scopes: Sequence[str] | None = None) -> list[Note]:
        """The notes of one status, in these scopes or in all, oldest first."""
        if status == "active":
            return self.index.notes(scopes)
        notes = self._inactive(self.private.notes(status))
        if status == "retracted":
            notes += self._from_history(self._retracted_elsewhere())
        elif status == "proposed":
            # A lesson that came up in several sessions rises in the queue.
            notes.sort(key=lambda note: -max(1, len(note.sources)))
        return [note for note in notes if scopes is None or note.scope in scopes]

    def get(self, note_id: str) -> Note | None:
        """A note of any status but one that another machine retracted."""
        return self.index.note(note_id) or self.private.note(note_id)

    def find(self, prefix: str) -> Note:
        """The note of any status whose id is, or alone starts with, `prefix`."""
        wanted = prefix.strip().lower()
        if not (wanted and wanted.isascii()):
            raise _not_found(prefix)
        if exact := self.get(wanted):
            return exact
        found = self.index.notes_with_prefix(wanted) + self._inactive(self.private.notes_with_prefix(wanted))
        reasons = self._retracted_elsewhere()
        elsewhere = {name: why for name, why in reasons.items() if name.startswith(wanted)}
        ids = sorted([*(note.id for note in found), *elsewhere])
        if len(ids) > 1:
            detail = f"{len(ids)} ids start with {prefix!r} ({', '.join(ids[:5])}). Give more of it."
            raise StilltrueError("ambiguous-id", detail)
        if not ids and len(wanted) >= _WHOLE_ID:
            for path, problem in self.index.problems().items():
                if wanted.encode() in (self.repo.read(path) or b""):
                    detail = f"Note {wanted} is in {self.repo.path(path)}, which is not read: {problem}."
                    raise StilltrueError("broken-file", detail, "Correct that first.")
            # It may have been removed by hand before this machine saw it.
            elsewhere[wanted] = records.REMOVED
        found += self._from_history(elsewhere)
        if not found:
            raise _not_found(prefix)
        return found[0]

    def _inactive(self, private: Sequence[Note]) -> list[Note]:
        # A writer that died may have left a private copy of a note that it had just made active.
        return [note for note in private if not self.index.file_of(note.id)]

    def _retracted_elsewhere(self) -> dict[str, str]:
        """By id, why each note was retracted that private state has no copy of."""
        reasons = {each.id: each.reason for each in self.tombstones() if each.successor != each.id}
        return {name: why for name, why in reasons.items() if why != records.PURGED and not self.get(name)}

    def _from_history(self, reasons: Mapping[str, str]) -> list[Note]:
        """The last version of each of these notes, as a retracted one."""
        # A commit made by hand or elsewhere may hold what the gate would not have let in.
        ids = [name for name, why in reasons.items() if why != "quarantined" and not screen(why)]
        if not ids:
            return []
        from stilltrue.store.history import versions  # Only a retracted note needs the markdown parser.

        last = [found[-1].note for found in versions(self.repo, ids).values() if found]
        return [retracted(note, reasons[note.id]) for note in last if not reasons_against(note)]


def _not_found(prefix: str) -> StilltrueError:
    detail = f"No note has the id {prefix!r}. Run `stilltrue list --all` to see the ids."
    return StilltrueError("not-found", detail)
