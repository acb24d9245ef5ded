"""One run of extraction: read what is new in some transcripts, and take the lessons through the gate."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from functools import cached_property

from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.learn import health
from stilltrue.learn import sessions as choosing
from stilltrue.learn.gist import gist
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.new_turns import Harvest, harvest, keep_places
from stilltrue.learn.prose import folded
from stilltrue.learn.transcript import Transcript
from stilltrue.note import Note, digest, text_hash
from stilltrue.screen import screen
from stilltrue.store import conflicts, fields
from stilltrue.store.private import Private

LEARNED = "learned"
_MOST_SOURCES = 20


class Filing:
    """One workspace's lessons. Unless `trusted`, even a "remember" is only inferred, and waits."""

    def __init__(self, gate: Gate, *, trusted: bool, approved: bool) -> None:
        self._gate = gate
        self._settings = gate.store.settings
        self._trusted = trusted
        self._approved = approved
        # The notes that are new, or newly active, by id.
        self.notes: dict[str, Note] = {}
        # A lesson is filed once. Whatever the person does to its note, the old turn cannot undo it.
        self.learned: dict[str, int] = {}

    def file(self, transcript: Transcript, lesson: Lesson) -> None:
        text = lesson.text.encode(errors="replace").decode()
        source = transcript.cite(lesson.message).encode(errors="replace").decode()[: fields.MAX_FIELD]
        origin = "user" if lesson.stated and self._trusted else "inferred"
        key = digest(source, text_hash(text), origin)
        if len(text) > fields.MAX_TEXT or key in self.learned or self._gate.store.private.get(LEARNED, key):
            return
        self.learned[key] = 1
        workspace = None if lesson.everywhere else self._settings.workspace
        said_at = lesson.said_at if lesson.said_at <= time.time() + 1 else 0
        root = workspace.root if workspace else None
        checks = [
            spec
            for each in lesson.rests_on
            for spec in self._gate.derive(f"Use `{each}`.", (), root, self._folder)
        ]
        draft = Draft(text, origin, workspace, self._folder, checks=checks, sources=[source], said_at=said_at)
        # A flagged text must reach the screen as it is, not as the clean note that it resembles.
        known = None if screen(text) else self._saying(text)
        if known and (origin == "inferred" or text_hash(known.text) == text_hash(text)):
            self._repeat(known, draft, transcript)
        elif origin == "inferred" and (wrong := self._corrected(draft)):
            self._replace(wrong, draft)
        else:
            self._add(draft)

    def _add(self, draft: Draft) -> None:
        note, is_new = self._gate.add(draft, approved=self._approved)
        if is_new or note.id in self.notes:
            self._keep(note)

    def _repeat(self, known: Note, draft: Draft, transcript: Transcript) -> None:
        cited = any(source.startswith(transcript.cite("")) for source in known.sources)
        sources = (
            ()
            if known.status != "retracted" and (cited or len(known.sources) >= _MOST_SOURCES)
            else draft.sources
        )
        workspace = (
            self._settings.workspace if known.workspace and draft.origin == "inferred" else draft.workspace
        )
        self._add(draft._replace(text=known.text, sources=sources, workspace=workspace))
        now = self._gate.current(known.id)
        if now and now.status == "proposed" and self._approved and not now.supersedes:
            now = self._gate.accept(now)
        if now and now.status != known.status:
            self._keep(now)

    def _corrected(self, draft: Draft) -> Note | None:
        """The active note that a lesson contradicts."""
        if self._gate.change.tombstones(text_hash(draft.text)):
            return None
        note = Note(text=draft.text, workspace=draft.workspace.id if draft.workspace else None)
        others = map(self._gate.current, conflicts.disagreeing(self._gate.store.index.db, note))
        return next((other for other in others if other and other.status == "active"), None)

    def _replace(self, wrong: Note, draft: Draft) -> None:
        specs = self._gate.derive(
            draft.text, draft.checks, draft.workspace.root if draft.workspace else None, draft.folder
        )
        right = wrong.but(text=draft.text, specs=specs, sources=tuple(draft.sources))
        note = self._gate.amend(wrong, right, "inferred")
        # A change to what the person or an agent wrote always waits.
        if self._approved and note.status == "proposed" and wrong.origin == "inferred" and not wrong.pinned:
            note = self._gate.accept(note)
        if note.status != "retracted":
            self._keep(note)

    def _keep(self, note: Note) -> None:
        self.notes[note.id] = note
        if note.status != "quarantined":
            self._known.insert(0, (folded(note.text), note))

    def _saying(self, text: str) -> Note | None:
        """The note in reach that says the same, in whatever words."""
        wanted = gist(text)
        if not wanted:
            return None
        # Most notes are ruled out by the start of one word.
        telltale = max((word.partition(" ")[0] for word, _ in wanted), key=len)[:3]
        alike = (note for words, note in self._known if telltale in words and gist(note.text) == wanted)
        return next(filter(None, (self._gate.current(note.id) for note in alike)), None)

    @property
    def _folder(self) -> str | None:
        return self._settings.folder if os.path.isdir(self._settings.folder or "") else None

    @cached_property
    def _known(self) -> list[tuple[str, Note]]:
        """An active note counts before a waiting one, and that before a rejected one."""
        store, scopes = self._gate.store, self._settings.scopes
        held = [note for note in store.private.held("status != 'quarantined'") if note.scope in scopes]
        notes = [*store.notes("active", scopes), *sorted(held, key=lambda note: note.status)]
        return [(folded(note.text), note) for note in notes if not note.action]


# Sessions that are read before their lessons are committed.
_BATCH = 500


class _DryRun(Exception):
    """Leaves the gate without making its writes."""


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """`trusted` says that the transcripts are really the person's, so that a "remember" in one is their note."""

    open_gate: Callable[[Settings], AbstractContextManager[Gate]]
    trusted: bool
    profile: str | None = None
    approved: bool = False
    dry_run: bool = False

    def run(self, transcripts: Sequence[Transcript]) -> list[Note]:
        """Sessions that the person named. A failure is theirs to see."""
        notes = []
        for transcript in transcripts:
            settings = routing.resolve(transcript.folder, self.profile)
            with closing(Private(settings.private)) as private:
                read = harvest(transcript, private)
            notes += self.file(settings, [read])
        return notes

    def sweep(
        self,
        transcripts: Sequence[Transcript],
        progress: Callable[[int, int], None],
        skipped: Callable[[str], None],
    ) -> list[Note]:
        """Many sessions, each into its own workspace and profile. One that cannot be read stops no other."""
        by_folder: dict[str, list[Transcript]] = {}
        for transcript in transcripts:
            by_folder.setdefault(transcript.folder, []).append(transcript)
        for transcript in by_folder.pop("", []):
            skipped(
                f"{transcript.path} does not say where it ran. Run `stilltrue extract FILE` in its project."
            )
        notes: dict[str, Note] = {}
        done, total = 0, sum(map(len, by_folder.values()))
        for folder, sessions in by_folder.items():
            settings = routing.resolve(folder, self.profile)
            for start in range(0, len(sessions), _BATCH):
                harvests = []
                with closing(Private(settings.private)) as private:
                    for transcript in sessions[start : start + _BATCH]:
                        try:
                            if settings.enabled and not choosing.ran_under_another_profile(
                                transcript, settings
                            ):
                                harvests.append(harvest(transcript, private))
                        except (StilltrueError, OSError) as error:
                            skipped(explain(error).detail)
                        done += 1
                        progress(done, total)
                notes.update((note.id, note) for note in self.file(settings, harvests))
        return list(notes.values())

    def file(self, settings: Settings, harvests: list[Harvest]) -> list[Note]:
        """Make one commit of the lessons, and only then move the transcripts' cursors."""
        filing = None
        if any(each.lessons for each in harvests):
            with suppress(_DryRun), self.open_gate(settings) as gate:
                filing = Filing(gate, trusted=self.trusted, approved=self.approved)
                for each in harvests:
                    for lesson in each.lessons:
                        filing.file(each.transcript, lesson)
                if self.dry_run:
                    raise _DryRun
        if not self.dry_run:
            with closing(Private(settings.private)) as private, private.transaction():
                private.put(LEARNED, filing.learned if filing else {})
                # A "remember" that could only be proposed is left for a trusted read to make active.
                done = [
                    each for each in harvests if self.trusted or not any(one.stated for one in each.lessons)
                ]
                keep_places(private, done)
                for harness in {each.transcript.harness for each in harvests if each.turns}:
                    health.record(private, harness, None)
        return list(filing.notes.values()) if filing else []
