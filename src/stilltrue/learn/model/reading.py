"""Has a model read sessions: in batches, each passage once, and by the word lists whenever it fails."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from stilltrue.base import log
from stilltrue.base.plural import counted
from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn.extraction import Extraction
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call, lessons, passages, usage
from stilltrue.learn.model.backlog import Waiting
from stilltrue.learn.model.call import TextModel
from stilltrue.learn.model.lessons import Batch, Routed
from stilltrue.learn.transcript import Transcript
from stilltrue.note import Note
from stilltrue.store.private import Private
from stilltrue.store.store import Store

_CHARACTERS_A_TOKEN = 4


class ModelReading:
    """Some sessions of one profile. Making it reads them and writes every prompt, so that their size is known.

    `reader` takes the place of the model that the settings name.

    After `send`, `unread` has the keys of the transcripts that the model has not had in full, and `failures` why.
    """

    def __init__(
        self, store: Store, sessions: Sequence[tuple[Settings, Waiting]], reader: TextModel | None = None
    ) -> None:
        self._settings = store.settings
        self.unread: set[str] = set()
        self.failures: dict[TextModel, str] = {}
        by_model: dict[TextModel | None, dict[str, Routed]] = {}
        for settings, session in sessions:
            items = by_model.setdefault(reader or call.for_session(settings, session.transcript.harness), {})
            for passage in self._passages(session) if settings.enabled else ():
                if not backlog.was_sent(store.private, passage):
                    items.setdefault(passage.key, Routed(settings, passage))
        # The model was turned off while these waited.
        self._without_model = list(by_model.pop(None, {}).values())
        self.batches = [
            batch
            for model, items in by_model.items()
            if model
            for batch in lessons.batches(store, model, list(items.values()))
        ]

    def send(
        self, extraction: Extraction, *, capped: bool, sent: Callable[[], None] = lambda: None
    ) -> list[Note]:
        """Returns the new notes. The caller holds the model's lock."""
        notes = _file(extraction, self._without_model, _by_word_lists(self._without_model))
        for batch in self.batches:
            found = self._ask(batch) if not capped or usage.has_room(self._settings, usage.LESSONS) else None
            if found is None:
                self.unread.update(item.passage.transcript.key for item in batch.items)
                if batch.model in self.failures:
                    notes += _file(extraction, batch.items, _by_word_lists(batch.items))
            else:
                notes += _file(extraction, batch.items, found)
                with closing(Private(self._settings.private)) as private:
                    backlog.mark_sent(private, (item.passage for item in batch.items))
            sent()
        return notes

    def _ask(self, batch: Batch) -> list[list[Lesson]] | None:
        if batch.model not in self.failures:
            try:
                answers = call.ask(batch.items[0].settings, batch.model, usage.LESSONS, batch.prompt, "text")
                return lessons.checked(batch, answers)
            except StilltrueError as error:
                if error.code != call.FAILED:
                    raise
                self.failures[batch.model] = error.detail
        return None

    def _passages(self, session: Waiting) -> list[passages.Passage]:
        try:
            return passages.read(session.transcript, session.first, headless=session.headless)
        except (StilltrueError, OSError) as error:
            # Harnesses delete their old transcripts. Any other fault may pass.
            if os.path.exists(session.transcript.path):
                log.failure("model", error)
                self.unread.add(session.transcript.key)
            return []


def read_backlog(store: Store, extraction: Extraction) -> list[Note]:
    """The sessions that wait, as far as the day's cap allows. The caller holds the model's lock."""
    entries = backlog.waiting(store.private)
    if not entries or (store.settings.has_model and not usage.has_room(store.settings, usage.LESSONS)):
        return []
    latest = {each.transcript.key: each for each in entries.values()}.values()
    profile = store.settings.profile
    reading = ModelReading(
        store, [(routing.resolve(each.transcript.folder, profile), each) for each in latest]
    )
    notes = reading.send(extraction, capped=True)
    backlog.remove(
        store.private, [key for key, each in entries.items() if each.transcript.key not in reading.unread]
    )
    return notes


def describe(batches: Sequence[Batch]) -> str:
    """Such as "12 messages to Codex in 1 call, about 1,500 tokens"."""
    messages = sum(len(batch.items) for batch in batches)
    readers = " and ".join(sorted({batch.model.title for batch in batches}))
    tokens = round(sum(len(batch.prompt) for batch in batches) // _CHARACTERS_A_TOKEN, -2)
    return f"{counted(messages, 'message')} to {readers} in {counted(len(batches), 'call')}, about {tokens:,} tokens"


def _by_word_lists(items: Sequence[Routed]) -> list[Sequence[Lesson]]:
    return [item.passage.fallback for item in items]


def _file(extraction: Extraction, items: Sequence[Routed], found: Iterable[Sequence[Lesson]]) -> list[Note]:
    by_folder: dict[str | None, tuple[Settings, list[tuple[Transcript, Lesson]]]] = {}
    for (settings, passage), taught in zip(items, found, strict=True):
        by_folder.setdefault(settings.folder, (settings, []))[1].extend(
            (passage.transcript, one) for one in taught
        )
    return [
        note for settings, taught in by_folder.values() for note in extraction.file_lessons(settings, taught)
    ]
