"""One run of extraction: read what is new in some transcripts, and file the lessons workspace by workspace."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass

from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate.gate import Gate
from stilltrue.learn import health
from stilltrue.learn.filing import LEARNED, Filing
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call
from stilltrue.learn.new_turns import NewTurns, read_new, save_cursor
from stilltrue.learn.sessions import ran_under_another_profile, settings_of
from stilltrue.learn.transcript import Transcript
from stilltrue.note import Note
from stilltrue.store.private import Private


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

    def read(
        self, settings: Settings, transcript: Transcript, private: Private, *, headless: bool = False
    ) -> NewTurns:
        for_model = not self.dry_run and bool(call.for_session(settings, transcript.harness))
        return read_new(transcript, private, headless=headless, for_model=for_model)

    def run(self, transcripts: Sequence[Transcript]) -> list[Note]:
        """Sessions that the person named. A failure is theirs to see."""
        notes = []
        for transcript in transcripts:
            settings = settings_of(transcript, self.profile, any_model=self.trusted)
            with closing(Private(settings.private)) as private:
                read = self.read(settings, transcript, private)
            notes += self.file(settings, [read])
        return notes

    def sweep(
        self,
        transcripts: Sequence[Transcript],
        progress: Callable[[int, int], None],
        skipped: Callable[[str], None],
    ) -> list[Note]:
        """Many sessions, each into its own workspace and profile. One that cannot be read stops no other."""
        by_start: dict[tuple[object, ...], list[Transcript]] = {}
        for transcript in transcripts:
            began = routing.SessionStart.load(transcript.harness, transcript.session)
            if began or transcript.folder:
                by_start.setdefault((transcript.folder, *(began.values() if began else ())), []).append(
                    transcript
                )
            else:
                skipped(
                    f"{transcript.path} does not say where it ran. Run `stilltrue extract FILE` in its project."
                )
        notes: dict[str, Note] = {}
        done, total = 0, sum(map(len, by_start.values()))
        wanted = self.profile and routing.resolve(None, self.profile).profile
        for group in by_start.values():
            settings = settings_of(group[0], self.profile, any_model=self.trusted)
            is_open = settings.enabled and wanted in (None, settings.profile)
            if settings.is_unrouted:
                for transcript in group:
                    skipped(
                        f"{transcript.path} ran in {settings.folder}, which is gone, so its profile is not known."
                        " Run `stilltrue extract FILE` in its project."
                    )
            reads = []
            with closing(Private(settings.private)) as private:
                for transcript in group:
                    try:
                        if is_open and not ran_under_another_profile(transcript, settings):
                            reads.append(self.read(settings, transcript, private))
                    except (StilltrueError, OSError) as error:
                        skipped(explain(error).detail)
                    done += 1
                    progress(done, total)
            notes.update((note.id, note) for note in self.file(settings, reads))
        return list(notes.values())

    def file(self, settings: Settings, reads: list[NewTurns]) -> list[Note]:
        """Make one commit of the lessons, and only then move the transcripts' cursors."""
        taught = [(each.transcript, one) for each in reads for one in each.lessons]
        notes = self.file_lessons(settings, taught, {source for each in reads for source in each.withdrawn})
        with closing(Private(settings.private)) as private, private.transaction():
            for each in reads:
                has_model = call.for_session(settings, each.transcript.harness)
                if has_model and self.deferred is not None:
                    self.deferred.append((settings, each))
                elif not self.dry_run:
                    if has_model and each.saved_cursor:
                        backlog.add(
                            private, each.transcript, next(iter(each.turns), None), headless=each.headless
                        )
                    elif each.turns:
                        backlog.skip(private, each.transcript)
                    self._mark_read(private, each)
        return notes

    def file_lessons(
        self, settings: Settings, taught: Sequence[tuple[Transcript, Lesson]], withdrawn: Container[str] = ()
    ) -> list[Note]:
        if not (taught or withdrawn):
            return []
        with suppress(_DryRun), self.open_gate(settings) as gate:
            filing = Filing(gate, trusted=self.trusted, approved=self.approved)
            if withdrawn:
                filing.take_back(withdrawn)
            for transcript, lesson in taught:
                filing.file(transcript, lesson)
            if self.dry_run:
                raise _DryRun
        if not self.dry_run:
            with closing(Private(settings.private)) as private:
                private.put(LEARNED, filing.learned)
        return list(filing.notes.values())

    def finish(self, private_folder: str, unread: Container[str]) -> None:
        """For one profile's sessions that were deferred: move their cursors, and leave the `unread` to the worker."""
        with closing(Private(private_folder)) as private, private.transaction():
            for settings, each in self.deferred or ():
                if settings.private == private_folder:
                    if each.transcript.key in unread:
                        backlog.add(private, each.transcript, "", headless=each.headless)
                    self._mark_read(private, each)

    def _mark_read(self, private: Private, read: NewTurns) -> None:
        # A "remember" that could only be proposed is left for a trusted read to make active.
        if self.trusted or not any(one.stated for one in read.lessons):
            save_cursor(private, read)
        if read.turns:
            health.record(private, read.transcript.harness, None)
