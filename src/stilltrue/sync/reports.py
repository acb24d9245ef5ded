"""What a sync, a session copy and a purge tell their caller."""

from __future__ import annotations

from typing import NamedTuple

from stilltrue.note import Note


class Synced(NamedTuple):
    """`clashes` has the notes and files that now stand in two versions, and `withheld` the files held back."""

    remote: str
    pulled: bool
    pushed: bool
    clashes: list[str]
    withheld: list[str]

    def to_json(self) -> dict[str, object]:
        return self._asdict()


class CheckoutFolder(NamedTuple):
    """A session copy's id and folder."""

    id: str
    path: str

    def to_json(self) -> dict[str, object]:
        return self._asdict()


class Saved(NamedTuple):
    """`clashes` has the ids of notes that had changed meanwhile, and `unsaved` why a file was not taken."""

    id: str
    path: str
    notes: list[Note]
    clashes: list[str]
    unsaved: dict[str, str]

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "notes": [note.to_json() for note in self.notes]}


class Purged(NamedTuple):
    """`commits` counts those rewritten. `remains` has files that quote the text, and `advice` what is left to do."""

    id: str
    commits: int
    remains: list[str]
    advice: str

    def to_json(self) -> dict[str, object]:
        return self._asdict()
