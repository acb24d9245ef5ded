"""The person's decisions on what waits: proposals, quarantine and conflicts."""

from __future__ import annotations

from typing import NamedTuple

from stilltrue.errors import StilltrueError
from stilltrue.memory.base import Base
from stilltrue.note import Note


class Conflict(NamedTuple):
    newer: Note
    older: Note

    def to_json(self) -> dict[str, object]:
        return {"newer": self.newer.to_json(), "older": self.older.to_json()}


class Reviewing(Base):
    def screen(self, text: str) -> list[str]:
        """Why the gate would quarantine a text; empty if it would not. Nothing is stored."""
        from stilltrue.gate.screen import screen

        return screen(text)

    def approve(self, *ids: str) -> list[Note]:
        """Let proposed notes take effect, all of them or none. A replacement returns the note that it changed."""
        self._person_only("Approving a note")
        with self._writing("Approve") as gate:
            notes = list({note.id: note for note in map(gate.store.find, ids)}.values())
            for note in notes:
                if note.status not in ("proposed", "active"):
                    command = "quarantine --release" if note.status == "quarantined" else "restore"
                    raise StilltrueError(
                        "wrong-status",
                        f"Note {note.id} is {note.status}. Run `stilltrue {command} {note.id}`.",
                    )
            notes = [gate.accept(note) if note.status == "proposed" else note for note in notes]
            gate.message = f"Approve {', '.join(note.id for note in notes)}"
        return [self._stored(note) for note in notes]

    def quarantine(self, id: str, *, reason: str = "") -> Note:
        """Take a note out of use until the person releases it."""
        with self._writing("Quarantine") as gate:
            old = gate.store.find(id)
            note = gate.withdraw(old, self._origin, "quarantine", reason)
            gate.message = f"Quarantine {old.id}"
        return self._stored(note)

    def release(self, id: str) -> Note:
        """Make a quarantined note active, exactly as it is. Any later change is screened again."""
        self._person_only("Releasing a note from quarantine")
        with self._writing("Release") as gate:
            note = gate.store.find(id)
            if note.status != "quarantined":
                raise StilltrueError(
                    "wrong-status",
                    f"Note {note.id} is {note.status}, not quarantined. See `stilltrue quarantine`.",
                )
            note = gate.accept(note)
            gate.message = f"Release {note.id}"
        return self._stored(note)

    def inspect(self, id: str) -> Note:
        """A note for the person who reviews it: with its text even if quarantined, and secrets masked."""
        from stilltrue.gate.fields import masked

        self._person_only("Reading a quarantined note")
        with self._reading() as store:
            note = store.find(id)
        return masked(note) if note.status == "quarantined" else self._checked([note])[0]

    def conflicts(self, *, all_workspaces: bool = False) -> list[Conflict]:
        """The pairs of active notes that disagree."""
        with self._reading() as store:
            notes = store.index.notes("conflicts_with != '[]' ORDER BY max(added, updated), num")
        earlier: dict[str, Note] = {}
        pairs = []
        for note in notes:
            if all_workspaces or note.scope in self._settings.scopes:
                pairs += [Conflict(note, earlier[other]) for other in note.conflicts_with if other in earlier]
            earlier[note.id] = note
        return pairs

    def keep_both(self, id: str, other: str) -> Note:
        """Settle a conflict by saying that both notes hold. To keep one, retract the other."""
        from stilltrue.gate.policy import UPKEEP
        from stilltrue.store.links import SETTLED

        self._person_only("Settling a conflict")
        with self._writing("Keep both") as gate:
            note, second = gate.store.find(id), gate.store.find(other)
            extra = tuple(dict.fromkeys([*note.extra, (SETTLED, second.id)]))
            note = gate.amend(note, note.but(extra=extra), UPKEEP)
            gate.message = f"Keep both {note.id} and {second.id}"
        return self._stored(note)
