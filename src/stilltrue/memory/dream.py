"""The daily tidy-up, what past ones did, and undoing one."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import partial

from stilltrue.base import days, log, notices
from stilltrue.dream import pairs, schedule, usage
from stilltrue.dream.journal import Dream, DreamChange, Journal, JournalEntry, commit_message
from stilltrue.dream.plan import Plan, open_to_dreams, pack
from stilltrue.dream.retire import Staleness
from stilltrue.dream.undo import take_back
from stilltrue.errors import StilltrueError, explain
from stilltrue.learn.model import call
from stilltrue.learn.model.reading import for_dream
from stilltrue.memory import learn
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import new_id


class DreamCases(UseCases):
    def dream(self, *, dry_run: bool = False, skipped: Callable[[str], None] = lambda why: None) -> Dream:
        """Merge duplicates, retire what has passed and tidy the files, in one commit; then propose missed lessons.

        `dry_run` changes nothing and asks no model. `skipped` is told of a part that failed without ending the dream.
        """
        context = self._context
        tidied = _preview(context) if dry_run else _tidy(context)
        proposals = _propose_missed(context, dry_run=True) if dry_run else _propose(context, skipped)
        return tidied._replace(changes=tidied.changes + proposals)

    def dream_history(self, limit: int = 30) -> list[Dream]:
        """The dreams that changed something, on any machine, newest first."""
        with self._context.reading() as store:
            journal = Journal(store)
            return [*map(journal.dream, journal.entries[::-1][:limit])]

    def undo_dream(self, id: str | None = None) -> Dream:
        """Take back a dream, by default the latest in effect. Later writes stay, and no dream does it again."""
        self._context.person_only("Undoing a dream")
        with self._context.writing("Undo a dream") as gate:
            journal = Journal(gate.store)
            entry = journal.to_undo(id)._replace(undone=True)
            take_back(gate, entry)
            journal.record(gate, entry)
            gate.message = f"Undo dream {entry.id}"
        with self._context.reading() as store:
            return Journal(store).dream(entry)

    def last_used(self) -> dict[str, str]:
        """By id, the day on which a note was last injected or recalled on this machine."""
        with self._context.reading() as store:
            return usage.last_used(store)


@use_case
def dream_daily(context: Context) -> None:
    """The worker's job."""
    dream = _tidy(context, once_a_day=True)
    proposals = _propose(context, partial(_announce, context), quiet_model=True)
    dream = dream._replace(changes=dream.changes + proposals)
    if dream.id:
        message = f"stilltrue: Today's dream: {dream.summary()}. See `stilltrue dream --history`."
        notices.post(context.settings.private, message, notices.IMPORTANT)
    elif dream.changes:
        _announce(context, f"Today's dream: {dream.summary()}. Run `stilltrue review`.")


def _announce(context: Context, message: str) -> None:
    notices.post(context.settings.private, f"stilltrue: {message}", notices.START)


def _preview(context: Context) -> Dream:
    with context.reading() as store:
        journal = Journal(store)
        return journal.dream(JournalEntry("", time.time(), Plan(store, journal, Staleness(store)).steps))


def _tidy(context: Context, *, once_a_day: bool = False) -> Dream:
    dream = Dream(None, days.timestamp(time.time()), [])
    with context.reading() as store:
        staleness = Staleness(store)
    with context.writing("Dream") as gate:
        store = gate.store
        store.repo.check_open()
        journal = Journal(store)
        # Another machine may have had today's dream.
        is_done = once_a_day and journal.last_day() == days.today()
        if not is_done and (plan := Plan(store, journal, staleness)).steps:
            entry = JournalEntry(new_id(), time.time(), plan.steps)
            dream = journal.dream(entry)
            plan.carry_out(gate)
            journal.record(gate, entry)
            gate.message = commit_message(dream)
        usage.clear_old_sessions(store)
        staleness.save(store)
    schedule.close_day(context.settings)
    try:
        with context.reading() as store, store.locked():
            pack(store.repo)
    except (StilltrueError, OSError) as error:
        log.failure("dream", error)  # The dream is committed, and must be reported so.
    return dream


def _propose(
    context: Context, skipped: Callable[[str], None], *, quiet_model: bool = False
) -> list[DreamChange]:
    """With `quiet_model`, a failure of the model is left to `doctor`."""
    parts: list[Callable[[Context], list[DreamChange]]] = [_propose_missed]
    if context.settings.has_model:
        parts.append(_propose_pairs)
    # A model that runs `stilltrue dream` must not start itself again.
    if context.settings["dream_command"] and not os.environ.get("STILLTRUE_INSIDE"):
        parts.append(partial(_ask_command, skipped=skipped))
    changes = []
    for part in parts:
        try:
            changes += part(context)
        except (StilltrueError, OSError) as error:
            log.failure("dream", error)
            if not (quiet_model and explain(error).code == call.FAILED):
                skipped(explain(error).detail)
    return changes


def _propose_missed(context: Context, *, dry_run: bool = False) -> list[DreamChange]:
    notes = learn.propose_missed(context, dry_run=dry_run)
    if not dry_run:
        notes += learn.catch_up(context)
    return [DreamChange.proposal(note, "a lesson that was missed") for note in notes]


def _propose_pairs(context: Context) -> list[DreamChange]:
    model = call.for_notes(context.settings)
    if not model:
        return []
    with call.locked(context.settings):
        with context.reading() as store:
            comparison = pairs.compare(store, model, open_to_dreams(store, Journal(store)))
        with context.writing("Dream") as gate:
            return list(pairs.propose(gate, comparison))


def _ask_command(context: Context, skipped: Callable[[str], None]) -> list[DreamChange]:
    with call.locked(context.settings), context.reading() as store:
        reading = for_dream(store)
        notes = reading.send(learn.extraction_in(context, trusted=False), capped=True)
    for failure in reading.failures.values():
        skipped(failure)
    return [DreamChange.proposal(note, f"suggested by the model, and {note.status}") for note in notes]
