"""One run of extraction: read what is new in some transcripts, and file the lessons workspace by workspace."""

import json
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.gate import Gate
from stilltrue.learn import discoveries, lessons, sessions
from stilltrue.learn.filing import LEARNED, Filing
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call, chat, prompts
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Call, Transcript, Turn
from stilltrue.note import Note
from stilltrue.store.private import Private

# The kind of private state that says, by a transcript's key, where its next read starts.
PLACES = "transcript"


class NewTurns(NamedTuple):
    """What one read found. `turns` are by id. `place` is what to keep under `PLACES`, unless that is unchanged."""

    transcript: Transcript
    lessons: list[Lesson]
    turns: dict[str, Turn]
    headless: bool
    understood: bool
    place: dict[str, Any] | None


class _DryRun(Exception):
    """Leaves the gate without making its writes."""


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """`trusted` says that the transcripts are really the person's, so that a "remember" in one is their note.

    Sessions that a model may read join its backlog, or `deferred` if the caller means to ask it at once.
    """

    open_gate: Callable[[Settings], AbstractContextManager[Gate]]
    trusted: bool
    profile: str | None = None
    approved: bool = False
    dry_run: bool = False
    deferred: list[tuple[Settings, NewTurns]] | None = None

    def run(self, transcripts: Sequence[Transcript]) -> list[Note]:
        """Sessions that the person named. A failure is theirs to see."""
        notes = []
        for transcript in transcripts:
            settings = sessions.settings_of(transcript, self.profile, any_model=self.trusted)
            with closing(Private(settings.private)) as private:
                read = self.read(settings, private, transcript)
            notes += self.file(settings, [read])
        return notes

    def sweep(
        self,
        transcripts: Sequence[Transcript],
        progress: Callable[[int, int], None],
        skipped: Callable[[str], None],
    ) -> list[Note]:
        """Many sessions, each into its own workspace and profile. One that cannot be read stops no other."""
        groups = list(sessions.by_settings(transcripts, self.profile, skipped, any_model=self.trusted))
        done, total = count(1), sum(len(group) for _, group in groups)
        notes: dict[str, Note] = {}
        for settings, group in groups:
            reads = []
            with closing(Private(settings.private)) as private:
                for transcript in group:
                    try:
                        reads.append(self.read(settings, private, transcript))
                    except (StilltrueError, OSError) as error:
                        skipped(explain(error).detail)
                    progress(next(done), total)
            notes.update((note.id, note) for note in self.file(settings, reads))
        return list(notes.values())

    def read(
        self, settings: Settings, private: Private, transcript: Transcript, headless: bool = False
    ) -> NewTurns:
        """`headless`: a hook knows that the run is, where the transcript may not say."""
        saved = private.get(PLACES, transcript.key, {})
        headless = headless or saved.get("headless", False)
        before, walk = json.dumps(saved), Walk(**saved.get("cursor", {}))
        entries = registry.read(transcript, walk)
        turns = {
            each.id: each for each in entries if isinstance(each, Turn) and not prompts.is_ours(each.text)
        }
        has_model = not self.dry_run and call.for_session(settings, transcript.harness)
        found = []
        for turn in turns.values():
            taught = lessons.in_turn(replace(turn, headless=True) if headless else turn)
            if taught and not (has_model and not headless and chat.is_for_model(turn, taught)):
                found += taught
        found += discoveries.lessons_in(
            [each for each in entries if isinstance(each, Call)], transcript.folder
        )
        place = {"cursor": walk.place(), "headless": headless}
        has_moved = json.dumps(place) != before
        return NewTurns(transcript, found, turns, headless, walk.understood, place if has_moved else None)

    def file(self, settings: Settings, reads: list[NewTurns]) -> list[Note]:
        """Make one commit of the lessons, and only then keep the places."""
        taught = [(read.transcript, lesson) for read in reads for lesson in read.lessons]
        rewound = {
            read.transcript.cite(turn.id) for read in reads for turn in read.turns.values() if not turn.text
        }
        notes = self.file_lessons(settings, taught, rewound)
        with closing(Private(settings.private)) as private, private.transaction():
            for read in reads:
                has_model = call.for_session(settings, read.transcript.harness)
                if has_model and self.deferred is not None:
                    self.deferred.append((settings, read))
                elif not self.dry_run:
                    if has_model and read.place:
                        backlog.add(
                            private, read.transcript, next(iter(read.turns), None), headless=read.headless
                        )
                    elif read.turns:
                        backlog.skip(private, read.transcript)
                    self._keep_place(private, read)
        return notes

    def file_lessons(
        self, settings: Settings, taught: Sequence[tuple[Transcript, Lesson]], rewound: Container[str] = ()
    ) -> list[Note]:
        if not (taught or rewound):
            return []
        with suppress(_DryRun), self.open_gate(settings) as gate:
            filing = Filing(gate, trusted=self.trusted, approved=self.approved)
            if rewound:
                filing.take_back(rewound)
            for transcript, lesson in taught:
                filing.file(transcript, lesson)
            if self.dry_run:
                raise _DryRun
        if not self.dry_run:
            with closing(Private(settings.private)) as private:
                private.put(LEARNED, filing.learned)
        return list(filing.notes.values())

    def finish(self, private_folder: str, unread: Container[str]) -> None:
        """For one profile's sessions that were deferred: keep their places, and leave the `unread` to the worker."""
        with closing(Private(private_folder)) as private, private.transaction():
            for settings, read in self.deferred or ():
                if settings.private == private_folder:
                    if read.transcript.key in unread:
                        backlog.add(private, read.transcript, "", headless=read.headless)
                    self._keep_place(private, read)

    def _keep_place(self, private: Private, read: NewTurns) -> None:
        # A "remember" that could only be proposed is left for a trusted read to make active.
        if read.place and (self.trusted or not any(lesson.stated for lesson in read.lessons)):
            private.put(PLACES, {read.transcript.key: read.place})
