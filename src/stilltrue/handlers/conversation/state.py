"""One request being served: its memory and session, and what the person and the agent are told."""

from __future__ import annotations

from stilltrue.base import notices
from stilltrue.base.session import Session
from stilltrue.config.workspace import name_of
from stilltrue.handlers.conversation.turns import CHANGED, Turns
from stilltrue.memory.context import Context
from stilltrue.memory.notes import NoteCases
from stilltrue.memory.overview import OverviewCases
from stilltrue.memory.review import ReviewCases
from stilltrue.note import Note
from stilltrue.recall import frame
from stilltrue.text import preferences

_LONGEST_QUOTE = 300


class Conversation:
    """`earlier` is the session before this request, and `nth` the turn that its own records belong to."""

    def __init__(self, context: Context, session: Session, *, begins_turn: bool = False) -> None:
        self.context = context
        self.notes = NoteCases(context)
        self.review = ReviewCases(context)
        self.overview = OverviewCases(context)
        self.session = session
        self.earlier = Turns(session)
        self.nth = self.earlier.last + begins_turn
        self.for_person: list[str] = []
        self.for_agent: list[str] = []
        self._changes: list[tuple[Note, str]] = []

    def tell(self, line: str, *below: str) -> None:
        self.for_person += [f"stilltrue: {line}", *(f"  {each}" for each in below)]

    def instruct(self, line: str) -> None:
        self.for_agent.append(f"stilltrue: {line}")

    def record(self, changes: list[tuple[Note, str]]) -> None:
        """Keep what was done to each note, and the revision that it left. One request is undone as a whole."""
        if changes:
            self._changes += changes
            done = {note.id: action for note, action in self._changes}
            revisions = {note.id: note.revision for note, _ in self._changes}
            self.session.record(CHANGED, nth=self.nth, notes=done, revisions=revisions)


def named(note: Note, *, whole: bool = False) -> str:
    """A note's id and text on one line, with nothing that a terminal or a model would act on."""
    if not note.text or note.status == "quarantined":
        return frame.quote(note.id)
    return f"{frame.quote(note.id)} {quoted(note.text, whole=whole)}"


def scoped(note: Note, *, whole: bool = False) -> str:
    """As `named`, with the project that the note is for."""
    return f"{named(note, whole=whole)} for {frame.quote(name_of(note.scope)) or 'all your projects'}"


def offer_global(note: Note) -> list[str]:
    is_offered = note.scope and preferences.is_standing(note.text)
    return [f"For all your projects, type: stilltrue global {note.id}"] if is_offered else []


def quoted(text: str, *, whole: bool = False) -> str:
    return f'"{frame.quote(text if whole or len(text) <= _LONGEST_QUOTE else notices.excerpt(text))}"'
