"""Telling the person, at the next session start, of notes that they did not write themselves."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.base import notices
from stilltrue.note import Note

_WAYS = {"external": "from an import, a sync or a hand edit", "agent": "from an agent"}


def announce(private: str, origin: str, notes: Sequence[Note]) -> None:
    if notes:
        count = "1 new note" if len(notes) == 1 else f"{len(notes)} new notes"
        first = f'{notes[0].id} "{notices.excerpt(notes[0].text)}"' + (" and others" if notes[1:] else "")
        notices.post(private, f"stilltrue: {count} {_WAYS[origin]}: {first}", at_start=True)


def announce_withheld(private: str, notes: Sequence[Note]) -> None:
    if notes:
        places = ", ".join(f"{note.file}:{note.line}" for note in notes[:3]) + (
            " and more" if notes[3:] else ""
        )
        notices.post(
            private, f"stilltrue: withheld an edit at {places}. Run `stilltrue review`.", at_start=True
        )


def announce_broken(private: str, path: str, problem: str) -> None:
    notices.post(private, f"stilltrue: skipped the memory file {path}: {problem}.", at_start=True)
