"""Looking at notes without changing them."""

from __future__ import annotations

import builtins
from typing import NamedTuple

from stilltrue.errors import StilltrueError
from stilltrue.memory.base import Base
from stilltrue.note import STATUSES, Note


class Version(NamedTuple):
    """A note as a commit left it. A note that was never active has one version, with no commit."""

    note: Note
    commit: str | None
    date: str

    def to_json(self) -> dict[str, object]:
        return {**self.note.to_json(), "commit": self.commit, "date": self.date}


class Browsing(Base):
    def list(self, status: str = "active", *, all_workspaces: bool = False) -> builtins.list[Note]:
        """The notes of one status, oldest first: this workspace's and the global ones, unless told otherwise."""
        from stilltrue.gate.fields import redacted

        if status not in STATUSES:
            raise StilltrueError("usage", f"{status!r} is no status. Use one of: {', '.join(STATUSES)}.")
        with self._reading() as store:
            notes = store.notes(status, None if all_workspaces else self._settings.scopes)
        return [redacted(note) for note in notes]

    def show(self, id: str) -> Note:
        """One note, with its checks run. A unique prefix serves as an id, here and everywhere."""
        with self._reading() as store:
            note = store.find(id)
        return self._checked([note])[0]

    def history(self, id: str) -> builtins.list[Version]:
        """A note's versions, oldest first. The last has the note's present status."""
        from stilltrue.gate.fields import is_hidden, reasons_against, redacted
        from stilltrue.store.history import versions

        with self._reading() as store:
            note = store.find(id)
            found = [] if is_hidden(note) else versions(store.repo, [note.id])[note.id]
        past = []
        for old, commit, date in found:
            # A commit that was made by hand may hold what the gate would have stopped.
            reasons = reasons_against(old, note)
            past.append(
                Version(
                    redacted(old.but(status="quarantined", reasons=reasons)) if reasons else old, commit, date
                )
            )
        if past and past[-1].note.text == note.text:
            return [*past[:-1], past[-1]._replace(note=note)]
        return [*past, Version(redacted(note), None, note.updated or note.added)]

    def broken_files(self) -> dict[str, str]:
        """The memory files that cannot be read, each with the cause. Their notes are not served."""
        with self._reading() as store:
            return {store.repo.path(path): problem for path, problem in store.index.problems().items()}
