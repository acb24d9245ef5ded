"""The work of the person's own model, on request and in the background, and how much of it there has been."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.store.private import Private

if TYPE_CHECKING:
    from stilltrue.learn.extraction import Extraction


class ModelCases(UseCases):
    @use_case
    def model_use(self) -> dict[str, Any]:
        """`model` (off, harness, a harness's name or command), today's `calls` and `characters` sent, the cap as
        `daily_calls`, the number of `waiting_sessions`, and the `last_error` if no call has worked since."""
        return _use(self._context.settings)


def _use(settings: Settings) -> dict[str, Any]:
    from stilltrue.learn.model import backlog, usage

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
    use = _use(context.settings)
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
    from stilltrue.learn.model import backlog, call
    from stilltrue.learn.model.reading import ModelReading, describe

    deferred = extraction.deferred or []
    profiles = {settings.private: settings for settings, _ in deferred}
    with ExitStack() as locks:
        readings = {}
        for folder, home in sorted(profiles.items()):
            if not extraction.dry_run:
                locks.enter_context(call.locked(home))
            sessions = [
                (settings, backlog.Waiting(read.transcript, headless=read.headless))
                for settings, read in deferred
                if settings.private == folder
            ]
            with context.under(home).reading() as store:
                readings[folder] = ModelReading(store, sessions)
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
    from stilltrue.learn.watcher import announce

    announce(context.settings.private, catch_up(context, paced=paced))


def catch_up(context: Context, *, paced: bool = False) -> list[Note]:
    """Returns the new notes. A model that fails is only recorded, for `doctor`."""
    from stilltrue.learn.extraction import Extraction
    from stilltrue.learn.model import backlog, call, cues, reading, usage

    settings = context.settings
    with closing(Private(settings.private)) as private:
        if not (settings.has_model or backlog.waiting(private)):
            return []
    notes: list[Note] = []
    with call.locked(settings, optional=paced) as has_turn:
        if has_turn and (not paced or usage.is_time(settings, usage.LESSONS)):
            extraction = Extraction(
                open_gate=lambda there: context.under(there).writing("Learn"), trusted=False
            )
            with context.reading() as store:
                notes = reading.read_backlog(store, extraction)
        if has_turn and settings.has_model and (not paced or usage.is_time(settings, usage.CUES)):
            try:
                with context.reading() as store:
                    cues.fill(store, lambda: context.writing("Add cues"))
            except StilltrueError as error:
                if error.code != call.FAILED:
                    raise
    return notes
