"""One request being served: its memory, the turns that it may refer to, and what the person and the agent are told."""

from typing import Any

from stilltrue.base import notices
from stilltrue.base.session import Session
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import name_of
from stilltrue.memory.context import Context
from stilltrue.memory.notes import NoteCases
from stilltrue.memory.overview import OverviewCases
from stilltrue.memory.review import ReviewCases
from stilltrue.note import Note
from stilltrue.recall import frame
from stilltrue.recall.injected import INJECTED, TURN
from stilltrue.text import preferences

CHANGED, LISTED = "changed", "listed"
# Long enough for the worker of the last stop to finish its write.
_LOCK_SECONDS = 1.5
_LONGEST_QUOTE = 300
# Why a note is in the context, by the key that its record has.
_CAUSES = {
    "opening": "Given at session start. ",
    "call": "Given after the agent touched what it is about. ",
    "saved": "Saved by the agent in this session. ",
}
_MATCHED = "Given with your prompt, which it matched. "


class Turns:
    """The session so far, which "that", "all" and "why" refer to. A typed command begins no turn."""

    def __init__(self, session: Session) -> None:
        self._records: list[tuple[int, dict[str, Any]]] = []
        self._turn = 0
        for record in session.records():
            self._turn += record["kind"] == TURN
            if not record.get("agent"):
                self._records.append((self._turn, record))

    def last_given(self) -> dict[str, str]:
        """By id, why each note came: those of the latest turn that brought any, or else those of session start."""
        causes: dict[tuple[int, bool], dict[str, str]] = {}
        for turn, record in self._records:
            if record["kind"] == INJECTED and record["notes"]:
                cause = next((words for key, words in _CAUSES.items() if record.get(key)), _MATCHED)
                of_its_turn = causes.setdefault((turn, "opening" in record), {})
                of_its_turn.update(dict.fromkeys(record["notes"], cause))
        return next(reversed(causes.values()), {})

    def latest(self, kind: str, *, turns_ago: int | None = None) -> dict[str, Any]:
        """The newest record of a kind. Its `notes` say what was CHANGED of each, or which revision was LISTED."""
        wanted = (each for nth, each in self._records[::-1] if turns_ago in (None, self._turn - nth))
        return next((each for each in wanted if each["kind"] == kind), {"notes": {}})

    def revision_shown(self, note_id: str) -> str | None:
        """The revision that the person last read in this session: in a listing, or as it was saved."""
        keys = {LISTED: "notes", CHANGED: "revisions"}
        found = (
            each[keys[each["kind"]]].get(note_id) for _, each in self._records[::-1] if each["kind"] in keys
        )
        return next(filter(None, found), None)


class Conversation:
    """`earlier` is the session before this request."""

    def __init__(self, settings: Settings, session: Session, *, by_agent: bool = False) -> None:
        self.context = context = Context.for_hook(settings, _LOCK_SECONDS, agent=by_agent)
        self.notes = NoteCases(context)
        self.review = ReviewCases(context)
        self.overview = OverviewCases(context)
        self.session = session
        self.earlier = Turns(session)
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
            self.session.record(CHANGED, notes=done, revisions=revisions)


def named(note: Note, *, whole: bool = False) -> str:
    """A note's id and text on one line, with nothing that a terminal or a model would act on."""
    if not note.text or note.status == "quarantined":
        return frame.quote(note.id)
    return f"{frame.quote(note.id)} {quoted(note.text, whole=whole)}"


def scoped(note: Note, *, whole: bool = False) -> str:
    """As `named`, with the project that the note is for."""
    return f"{named(note, whole=whole)} for {frame.quote(name_of(note.scope)) or 'all your projects'}"


def offer_global(note: Note) -> list[str]:
    is_offered = note.scope and (
        preferences.is_standing(note.text) or preferences.says_all_projects(note.text)
    )
    return [f"For all your projects, type: stilltrue global {note.id}"] if is_offered else []


def how_to_undo(note: Note, replaced: Note | None = None) -> list[str]:
    if replaced:
        return [f"It replaces {quoted(replaced.text)}", "To undo, type: stilltrue undo"]
    return [f"To undo, type: stilltrue forget {note.id}"]


def quoted(text: str, *, whole: bool = False) -> str:
    return f'"{frame.quote(text if whole or len(text) <= _LONGEST_QUOTE else notices.excerpt(text))}"'
