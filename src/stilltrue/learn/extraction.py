"""One run of extraction: read what is new in some transcripts, and file the lessons workspace by workspace."""

import json
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.gate import Gate
from stilltrue.learn import discoveries, lessons
from stilltrue.learn.filing import LEARNED, Filing, take_back
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call, chat
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.sessions import Groups
from stilltrue.learn.transcript import Transcript
from stilltrue.note import Note
from stilltrue.store.private import Private

# The kind of private state that says, by a transcript's key, where its next read starts.
PLACES = "transcript"


class NewTurns(NamedTuple):
    """What one read found. `first` is the id of the first new turn, and `place` is None if it has not moved."""

    transcript: Transcript
    lessons: list[Lesson]
    first: str | None
    rewound: list[str]
    understood: bool
    place: dict[str, Any] | None


class _DryRun(Exception):
    """Leaves the gate without making its writes."""


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """`trusted` says that the transcripts are really the person's, so that a "remember" in one is their note.

    Turns that a model may read join its backlog, unless the caller means to ask it `at_once`.
    """

    open_gate: Callable[[Settings], AbstractContextManager[Gate]]
    trusted: bool
    approved: bool = False
    dry_run: bool = False
    at_once: bool = False

    def sweep(
        self, groups: Groups, progress: Callable[[int, int], None], skipped: Callable[[str], None]
    ) -> list[Note]:
        """Many sessions, each into its own workspace and profile. One that cannot be read stops no other."""
        done, total = count(1), sum(len(transcripts) for _, transcripts in groups)
        notes: dict[str, Note] = {}
        for settings, transcripts in groups:
            reads = []
            with closing(Private(settings.private)) as private:
                for transcript in transcripts:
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
        before = json.dumps(saved)
        walk = Walk(**saved.get("cursor", {}), headless=headless or saved.get("headless", False))
        known = set(walk.turns)
        turns = registry.read(transcript, walk)
        has_model = not self.dry_run and call.for_session(settings, transcript.harness)
        found = []
        for turn in turns:
            taught = lessons.in_turn(turn) if turn.text else []
            if taught and not (has_model and chat.is_for_model(turn, taught)):
                found += taught
            found += discoveries.lessons_in(turn.calls, transcript.folder)
        ids = [turn.id for turn in turns if turn.id]
        # A harness may write the earlier turns again, as after a compaction.
        start = max((at + 1 for at, name in enumerate(ids) if name in known), default=0)
        first = ids[start] if ids[start:] else None
        place = {"cursor": walk.place(), "headless": walk.headless}
        has_moved = json.dumps(place) != before
        rewound = list(map(transcript.cite, walk.rewound))
        return NewTurns(transcript, found, first, rewound, walk.understood, place if has_moved else None)

    def file(self, settings: Settings, reads: list[NewTurns]) -> list[Note]:
        """Make one commit of the lessons, and only then keep the places."""
        taught = [(read.transcript, lesson) for read in reads for lesson in read.lessons]
        notes = self.file_lessons(settings, taught, {source for read in reads for source in read.rewound})
        with closing(Private(settings.private)) as private, private.transaction():
            for read in reads:
                if read.place and not self.dry_run:
                    self._keep_place(settings, private, read)
        return notes

    def file_lessons(
        self, settings: Settings, taught: Sequence[tuple[Transcript, Lesson]], rewound: Container[str] = ()
    ) -> list[Note]:
        if not (taught or rewound):
            return []
        with suppress(_DryRun), self.open_gate(settings) as gate:
            take_back(gate, rewound)
            filing = Filing(gate, trusted=self.trusted, approved=self.approved)
            for transcript, lesson in taught:
                filing.file(transcript, lesson)
            if self.dry_run:
                raise _DryRun
        if not self.dry_run:
            with closing(Private(settings.private)) as private:
                private.put(LEARNED, filing.learned)
        return list(filing.notes.values())

    def _keep_place(self, settings: Settings, private: Private, read: NewTurns) -> None:
        key, has_model = read.transcript.key, call.for_session(settings, read.transcript.harness)
        if has_model and self.at_once:
            # The place stays, as that reading may be interrupted. Provenance finds a file by its key.
            private.put(PLACES, {key: private.get(PLACES, key, {})})
            return
        if has_model:
            backlog.add(private, read.transcript, read.first)
        else:
            backlog.skip(private, read.transcript)
        # A "remember" that could only be proposed is left for a trusted read to make active.
        if self.trusted or not any(lesson.stated for lesson in read.lessons):
            private.put(PLACES, {key: read.place})
