"""Learning from transcripts, by word lists and by the person's own model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import count
from typing import Any, Literal

from stilltrue.base import log
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn import sessions
from stilltrue.learn.extraction import Extraction
from stilltrue.learn.model import backlog, call, cues, usage
from stilltrue.learn.model.reading import ModelReading, describe, read_backlog
from stilltrue.learn.watcher import announce, follow
from stilltrue.memory.context import Context, use_case
from stilltrue.note import Note
from stilltrue.store.fields import redacted
from stilltrue.store.private import Private


def extraction_in(context: Context, **options: Any) -> Extraction:
    """One that writes as this caller, in whichever folder each session ran."""
    return Extraction(open_gate=lambda there: context.under(there).writing("Learn"), **options)


@use_case
def learn_new_turns(context: Context) -> None:
    """The worker's job, after a stop or at a session start."""
    follow(context.settings, extraction_in(context, trusted=True))


def propose_missed(context: Context, *, dry_run: bool = False) -> list[Note]:
    """Propose the lessons of recent sessions that no hook reported. Call it outside `writing`."""
    # Nobody vouches for these files, so even a "remember" in one waits for review.
    extraction = extraction_in(context, trusted=False, profile=context.settings.profile, dry_run=dry_run)
    notes = extraction.sweep(
        sessions.missed(context.settings), lambda done, total: None, lambda why: log.write("learn", why)
    )
    return [redacted(note) for note in notes]


def model_use(settings: Settings) -> dict[str, Any]:
    used = usage.read(settings)
    with closing(Private(settings.private)) as private:
        waiting = {each.transcript.key for each in backlog.waiting(private).values()}
    return {
        "model": "command" if settings["model_command"] else settings["model"],
        "calls": sum(used["calls"].values()),
        "characters": used["characters"],
        "daily_calls": settings["model_daily_calls"],
        "waiting_sessions": len(waiting),
        "last_error": used["error"],
    }


def model_health(context: Context) -> Iterator[tuple[Literal["ok", "info", "problem"], str]]:
    use = model_use(context.settings)
    if use["model"] == "off":
        yield "info", "No model reads here, so lessons are found by word lists. See `install-hooks --model`."
        return
    yield (
        "ok",
        f"Model: {use['model']}. Calls today: {use['calls']} of {use['daily_calls']}, with {use['characters']:,} "
        f"characters. Sessions that wait for it: {use['waiting_sessions']}.",
    )
    if use["last_error"]:
        yield "problem", f"The last call failed: {use['last_error']} The turns wait, and word lists stand in."


def read_at_once(
    context: Context,
    extraction: Extraction,
    progress: Callable[[int, int], None],
    sending: Callable[[str], None],
    skipped: Callable[[str], None],
) -> list[Note]:
    """Have the model read the whole of the sessions that `extraction` has deferred."""
    deferred = extraction.deferred or []
    profiles = {settings.private: settings for settings, _ in deferred}
    with ExitStack() as locks:
        readings = {}
        for folder, home in sorted(profiles.items()):
            if not extraction.dry_run:
                locks.enter_context(call.locked(home))
            waiting = [
                (settings, backlog.Waiting(read.transcript, headless=read.headless))
                for settings, read in deferred
                if settings.private == folder
            ]
            with context.under(home).reading() as store:
                readings[folder] = ModelReading(store, waiting)
        batches = [batch for reading in readings.values() for batch in reading.batches]
        if batches:
            sending(f"{'Would send' if extraction.dry_run else 'Sending'} {describe(batches)}.")
        if extraction.dry_run:
            return []
        notes, done = [], count(1)
        if batches:
            progress(0, len(batches))
        for folder, reading in readings.items():
            # The cap is the person's to pass, not an agent's.
            notes += reading.send(
                extraction, capped=context.agent, sent=lambda: progress(next(done), len(batches))
            )
            extraction.finish(folder, reading.unread)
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
