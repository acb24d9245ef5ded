"""Takes lessons through the gate: as a new note, as one more source of a note, or as its replacement."""

import os
import time
from collections.abc import Container, Iterable
from functools import cache, cached_property

from stilltrue.gate import policy
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.learn import corrections, quotes
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.transcript import Transcript, turn_of
from stilltrue.note import Note, digest, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields
from stilltrue.store.records import REMOVED
from stilltrue.text.preferences import says_all_projects
from stilltrue.text.sameness import plain_form

LEARNED = "learned"
_MOST_SOURCES = 20
_plain_form = cache(plain_form)


class Filing:
    """One workspace's lessons. Unless `trusted`, even a "remember" is only inferred, and waits."""

    def __init__(self, gate: Gate, *, trusted: bool, approved: bool) -> None:
        self._gate = gate
        self._settings = gate.store.settings
        self._folder = self._settings.folder if os.path.isdir(self._settings.folder or "") else None
        self._trusted = trusted
        self._approved = approved
        # The notes that are new, or newly active, by id.
        self.notes: dict[str, Note] = {}
        # A lesson is filed once. Whatever the person does to its note, the old turn cannot undo it.
        # For a model's lesson, the value is the key of the step that it quoted.
        self.learned: dict[str, int | str] = {}

    def file(self, transcript: Transcript, lesson: Lesson) -> None:
        text = lesson.text
        source = transcript.cite(lesson.message)[: fields.MAX_FIELD]
        # A model's text is not the person's, so it never widens a scope.
        is_global = says_all_projects(text) and not lesson.read_from
        workspace = None if is_global else self._settings.workspace
        # Outside any project a note can only be global, which the person has yet to choose.
        origin = "user" if lesson.stated and self._trusted and (workspace or is_global) else "inferred"
        if self._gate.store.private.get(quotes.SAVED, quotes.saved_key(source, text)) is not None:
            return  # The prompt hook has stored it, and the person has seen the result.
        if not lesson.stated and turn_of(source) in self._covered:
            return
        key = learned_key(source, text, origin)
        if len(text) > fields.MAX_TEXT or key in self.learned or self._gate.store.private.get(LEARNED, key):
            return
        self.learned[key] = lesson.read_from or 1
        root = workspace.root if workspace else None
        checks = (
            self._gate.derive(f"Use `{lesson.command}`.", (), root, self._folder) if lesson.command else ()
        )
        draft = Draft(
            text,
            origin,
            workspace,
            self._folder,
            tags=lesson.tags,
            checks=checks,
            sources=[source],
            pinned=origin == "user" and self._gate.pins_itself(text),
            said_at=lesson.said_at if lesson.said_at <= time.time() + 1 else 0,
            # A model only ever proposes, whatever `review` says.
            needs_review=not self._approved if lesson.read_from else lesson.doubtful,
            paths=lesson.paths,
            when=lesson.when,
        )
        # A flagged text must reach the screen as it is, not as the clean note that it resembles.
        known = None if screen(text) else self._saying(text) or self._named(lesson.repeats)
        if known and (origin == "inferred" or text_hash(known.text) == text_hash(text)):
            self._repeat(known, draft, transcript)
            if lesson.read_from:
                self.learned[learned_key(source, known.text, origin)] = lesson.read_from
        elif origin == "inferred" and (wrong := self._corrected(draft, lesson.replaces)):
            self._replace(wrong, draft)
        else:
            self._add(draft)

    def _add(self, draft: Draft) -> None:
        note, is_new = self._gate.add(draft, approved=self._approved)
        if is_new or note.id in self.notes:
            self._keep(note)

    def _repeat(self, known: Note, draft: Draft, transcript: Transcript) -> None:
        session, turn = transcript.cite(""), turn_of(draft.sources[0])
        is_cited = any(source.startswith(session) or turn_of(source) == turn for source in known.sources)
        if known.status != "retracted" and (is_cited or len(known.sources) >= _MOST_SOURCES):
            draft = draft._replace(sources=())
        if known.workspace and draft.origin == "inferred":
            draft = draft._replace(workspace=self._settings.workspace)
        self._add(draft._replace(text=known.text))
        now = self._gate.current(known.id)
        if now and now.status == "proposed" and self._approved and not now.supersedes:
            now = self._gate.accept(now)
        if now and now.status != known.status:
            self._keep(now)

    def _corrected(self, draft: Draft, named: str) -> Note | None:
        """The note that a lesson amends or contradicts. A model may also amend a machine's proposal."""
        if self._gate.tombstones(text_hash(draft.text)):
            return None
        note = Note(text=draft.text, workspace=draft.workspace.id if draft.workspace else None)
        # As a global note's new text, one project's words would reach all the others.
        active = [each for each in self._known if each.status == "active" and (each.scope or not note.scope)]
        if (wrong := self._named(named)) and (wrong.scope or not note.scope):
            is_open = wrong.status == "proposed" and wrong.origin in policy.MACHINES
            if wrong.status == "active" or (is_open and not screen(draft.text)):
                return wrong
        against = corrections.contradicted(self._gate.store.index, note, active)
        others = (self._gate.current(each.id) for each in against)
        return next((other for other in others if other and other.status == "active"), None)

    def _named(self, note_id: str) -> Note | None:
        note = self._gate.current(note_id) if note_id else None
        return note if note and note.text and note.status != "quarantined" else None

    def _replace(self, wrong: Note, draft: Draft) -> None:
        root = draft.workspace.root if draft.workspace else None
        right = wrong.but(
            text=draft.text,
            origin="inferred",
            specs=self._gate.derive(draft.text, draft.checks, root, draft.folder),
            sources=tuple(draft.sources),
            tags=fields.tidy([*wrong.tags, *draft.tags]),
            when=tuple(draft.when) or wrong.when,
            paths=fields.tidy([*wrong.paths, *draft.paths]),
        )
        # A proposal is reworded where it waits, whoever made it.
        by = "inferred" if wrong.status == "active" else policy.UPKEEP
        note = self._gate.amend(wrong, right, by, needs_review=draft.needs_review)
        # A change to what the person or an agent wrote always waits.
        is_ours = wrong.origin == "inferred" and not (wrong.pinned or wrong.supersedes)
        if self._approved and note.status == "proposed" and is_ours:
            note = self._gate.accept(note)
        if note.status != "retracted":
            self._keep(note)

    def _keep(self, note: Note) -> None:
        self.notes[note.id] = note
        if note.status != "quarantined":
            self._known.insert(0, note)

    def _saying(self, text: str) -> Note | None:
        """The note in reach that says the same, in whatever words."""
        wanted = _plain_form(text)
        alike = (note for note in self._known if _plain_form(note.text) == wanted)
        return next(filter(None, (self._gate.current(note.id) for note in alike)), None)

    @cached_property
    def _covered(self) -> set[str]:
        return covered_turns(self._known)

    @cached_property
    def _known(self) -> list[Note]:
        """The active notes, then the proposed ones, then the rejected ones."""
        store, scopes = self._gate.store, self._settings.scopes
        inactive = [*store.private.notes("proposed"), *store.private.notes("retracted")]
        notes = [*store.notes("active", scopes), *(note for note in inactive if note.scope in scopes)]
        return [note for note in notes if not note.action]


def take_back(gate: Gate, sources: Container[str]) -> list[Note]:
    """Drop the proposals that were inferred only from these turns. They may be taught again."""
    return [
        gate.withdraw(note, policy.UPKEEP, reason=REMOVED)
        for note in gate.store.private.notes("proposed")
        if note.origin == "inferred" and note.sources and all(each in sources for each in note.sources)
    ]


def covered_turns(notes: Iterable[Note]) -> set[str]:
    """The turns that an agent's note quotes. The agent has read them, so nothing else needs to."""
    by_agents = (note for note in notes if note.origin in ("quoted", "agent"))
    return {turn_of(source) for note in by_agents for source in note.sources}


def learned_key(source: str, text: str, origin: str) -> str:
    return digest(source, text_hash(text), origin)
