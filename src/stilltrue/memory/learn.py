"""Learning from transcripts, by word lists and by the person's own model."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing, nullcontext
from functools import partial
from typing import Any

from stilltrue.base import log
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config import built_in_memory
from stilltrue.errors import StilltrueError
from stilltrue.learn import sessions
from stilltrue.learn.extraction import Extraction
from stilltrue.learn.model import backlog, call, cues, usage
from stilltrue.learn.model.reading import ModelReading, Waiting, read_backlog
from stilltrue.learn.skills.drafts import draft_skills
from stilltrue.learn.skills.review import judge_skills
from stilltrue.learn.skills.skill import Skill
from stilltrue.learn.watcher import announce, follow
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.store.fields import redacted
from stilltrue.store.private import Private
from stilltrue.transfer import built_in_notes

Path = str | os.PathLike[str]
_DAYS_MISSED = 30


def _ignore(*_: object) -> None:
    pass


class LearnCases(UseCases):
    def extract(
        self,
        source: Path | None = None,
        *,
        all_sessions: bool = False,
        sessions_db: Path | None = None,
        auto_approve: bool = False,
        dry_run: bool = False,
        progress: Callable[[int, int], None] = _ignore,
        skipped: Callable[[str], None] = _ignore,
        sending: Callable[[str], None] = _ignore,
    ) -> list[Note]:
        """Learn from a transcript file or a session id, from every session, or else from the latest one.

        Returns the new notes. With `all_sessions`, `progress` is given the sessions done and their total, and
        `skipped` the reason for each that had to be left out. With a model on, `sending` is first told how much will
        go to it, `progress` then counts its calls, and `skipped` is told if it fails. A dry run asks no model.
        """
        if auto_approve:
            self._context.person_only("Approving lessons")
        context, settings = self._context, self._context.settings
        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        # An agent can write a file that looks like a transcript.
        trusted, profile = not context.agent, context.chosen_profile
        extraction = extraction_in(
            context, trusted=trusted, approved=auto_approve, dry_run=dry_run, at_once=True
        )
        notes = []
        if all_sessions:
            found = sessions.everything(settings, database)
            for failure in found.failures:
                skipped(failure.detail)
            groups = sessions.by_settings(found.transcripts, profile, skipped, any_model=trusted)
            notes = extraction.sweep(groups, progress, skipped)
        else:
            chosen = (
                sessions.named(os.fspath(source), database) if source else sessions.latest(settings, database)
            )
            groups = sessions.asked_for(chosen, settings, profile, any_model=trusted)
            for there, (transcript,) in groups:
                with closing(Private(there.private)) as private:
                    notes += extraction.file(there, [extraction.read(there, private, transcript)])
        by_profile: dict[str, list[Waiting]] = {}
        for there, transcripts in groups:
            for transcript in transcripts:
                if call.for_session(there, transcript.harness):
                    by_profile.setdefault(there.profile, []).append(Waiting(there, transcript))
        for waiting in by_profile.values():
            notes += _read_at_once(
                context.under(waiting[0].settings), waiting, extraction, progress, sending, skipped
            )
        return [redacted(note) for note in {note.id: note for note in notes}.values()]

    def extract_skills(
        self, out: Path, *, apply: bool = False, sessions_db: Path | None = None
    ) -> list[Skill]:
        """Draft a skill under `out` for each procedure that worked in several of this workspace's sessions.

        A folder that a harness loads skills from is only written to with `apply`.
        """
        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        return draft_skills(
            self._context.settings,
            sessions.of_workspace(self._context.settings, database),
            _folder(out),
            apply,
        )

    def review_skills(self, out: Path, *, apply: bool = False) -> list[Skill]:
        """Judge the drafts under `out`. With `apply`, move the rejected ones under `_rejected/`."""
        return judge_skills(self._context.settings, _folder(out), apply)

    def model_use(self) -> dict[str, Any]:
        """`model` (off, harness, a harness's name or command), today's `calls` and `characters` sent, the cap as
        `daily_calls`, the number of `waiting_sessions`, and the `last_error` if no call has worked since."""
        settings = self._context.settings
        used = usage.read(settings)
        with closing(Private(settings.private)) as private:
            waiting = {transcript.key for transcript, _ in backlog.waiting(private).values()}
        return {
            "model": "command" if settings["model_command"] else settings["model"],
            "calls": sum(used["calls"].values()),
            "characters": used["characters"],
            "daily_calls": settings["model_daily_calls"],
            "waiting_sessions": len(waiting),
            "last_error": used["error"],
        }


def _folder(out: Path) -> str:
    return os.path.abspath(os.path.expanduser(out))


def extraction_in(context: Context, **options: Any) -> Extraction:
    """One that writes as this caller, in whichever folder each session ran."""
    return Extraction(open_gate=lambda there: context.under(there).writing("Learn"), **options)


@use_case
def learn_new_turns(context: Context) -> None:
    """The worker's job, after a stop or at a session start."""
    follow(context.settings, extraction_in(context, trusted=True))


@use_case
def offer_built_in(context: Context) -> None:
    """The worker's job, once a harness has changed its own memory."""
    settings = context.settings
    if settings.workspace:
        signatures = built_in_memory.signatures(settings.workspace)
        with context.writing("Offer a harness's own notes") as gate:
            notes = built_in_notes.offer(gate, settings.workspace)
        VerdictTable(settings.private, settings.root).set_state(built_in_memory.OFFERED, signatures)
        announce(settings.private, notes)


def propose_missed(context: Context, *, dry_run: bool = False) -> list[Note]:
    """Propose the lessons of recent sessions that no hook reported. Call it outside `writing`."""
    # Nobody vouches for these files, so even a "remember" in one waits for review.
    extraction = extraction_in(context, trusted=False, dry_run=dry_run)
    groups = sessions.recent(context.settings, _DAYS_MISSED)
    return [redacted(note) for note in extraction.sweep(groups, _ignore, partial(log.write, "learn"))]


def _read_at_once(
    context: Context,
    waiting: list[Waiting],
    extraction: Extraction,
    progress: Callable[[int, int], None],
    sending: Callable[[str], None],
    skipped: Callable[[str], None],
) -> list[Note]:
    """Have the model read one profile's sessions whole. What it does not get to is left to the worker."""
    with nullcontext() if extraction.dry_run else call.locked(context.settings), context.reading() as store:
        reading = ModelReading(store, waiting)
        if reading.batches:
            sending(f"{'Would send' if extraction.dry_run else 'Sending'} {reading.describe()}.")
        if extraction.dry_run or not reading.batches:
            return []
        progress(0, len(reading.batches))
        # The cap is the person's to pass, not an agent's.
        notes = reading.send(extraction, capped=context.agent, progress=progress)
        for transcript in reading.unread:
            backlog.add(store.private, transcript, "")
    for failure in reading.failures.values():
        skipped(f"{failure} Word lists stood in, and the turns wait for the model.")
    if reading.unread and not reading.failures:
        skipped("Some turns wait for the model: today's `model_daily_calls` are used up.")
    return notes


@use_case
def read_in_background(context: Context, *, paced: bool = False) -> None:
    """The worker's job: the sessions that wait, then the notes without cues. `paced` lets both gather first."""
    announce(context.settings.private, catch_up(context, paced=paced))


def catch_up(context: Context, *, paced: bool = False) -> list[Note]:
    """Returns the new notes. A model that fails is only recorded, for `doctor`."""
    settings = context.settings
    with closing(Private(settings.private)) as private:
        if not (settings.has_model or backlog.waiting(private)):
            return []
    notes: list[Note] = []
    with call.locked(settings, optional=paced) as has_turn:
        if has_turn and (not paced or usage.is_time(settings, usage.LESSONS)):
            with context.reading() as store:
                notes = read_backlog(store, extraction_in(context, trusted=False))
        if has_turn and settings.has_model and (not paced or usage.is_time(settings, usage.CUES)):
            try:
                with context.reading() as store:
                    cues.fill(store, lambda: context.writing("Add cues"))
            except StilltrueError as error:
                if error.code != call.FAILED:
                    raise
    return notes
