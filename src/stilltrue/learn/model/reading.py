"""Has a model read sessions: oldest first, each turn once, and by the word lists whenever it fails."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from stilltrue.base import log
from stilltrue.base.plural import counted
from stilltrue.config.routing import CHARACTERS_PER_TOKEN, Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn import sessions
from stilltrue.learn.extraction import PLACES, Extraction
from stilltrue.learn.filing import covered_turns
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call, chat, usage
from stilltrue.learn.model.call import TextModel
from stilltrue.learn.model.chat import ChatStep, Excerpt
from stilltrue.learn.model.question import Question, gather
from stilltrue.learn.transcript import Transcript, turn_of
from stilltrue.note import Note
from stilltrue.store.store import Store

# The kind of private state that has the key of each step that a model has had.
_SENT = "model-sent"
_DAYS_DREAMT = 7


class Waiting(NamedTuple):
    """`starts` has the ids of the turns from which on the session may be sent; "" for all of it."""

    settings: Settings
    transcript: Transcript
    starts: Container[str] = ("",)


class ModelReading:
    """Some sessions of one profile, cut into `batches`. `reader` takes the place of the model that the settings name.

    After `send`, `unread` has the transcripts that the model has not had in full, and `failures` why.
    """

    def __init__(self, store: Store, waiting: Iterable[Waiting], reader: TextModel | None = None) -> None:
        self.store = store
        self.unread: set[Transcript] = set()
        self.failures: dict[TextModel, str] = {}
        self._seen: set[str] = set()
        self._covered = covered_turns([*store.notes("active"), *store.private.notes()])
        by_model: dict[TextModel | None, list[Excerpt]] = {}
        for settings, transcript, starts in sorted(waiting, key=lambda each: each.transcript.modified):
            if settings.enabled:
                model = reader or call.for_session(settings, transcript.harness)
                for steps in chat.unread_parts(self._steps(transcript, starts)):
                    by_model.setdefault(model, []).append(Excerpt(settings, transcript, steps))
        # The model was turned off while these waited.
        self._without_model = Question(TextModel(), by_model.pop(None, []))
        self.batches = [batch for model, own in by_model.items() if model for batch in gather(model, own)]

    def describe(self) -> str:
        """Such as "12 messages to Codex in 1 call, about 1,500 tokens"."""
        messages = counted(sum(len(batch.items) for batch in self.batches), "message")
        readers = " and ".join(sorted({batch.model.title for batch in self.batches}))
        tokens = sum(len(batch.prompt(self.store)) for batch in self.batches) // CHARACTERS_PER_TOKEN
        return f"{messages} to {readers} in {counted(len(self.batches), 'call')}, about {round(tokens, -2):,} tokens"

    def send(
        self, extraction: Extraction, *, capped: bool, progress: Callable[[int, int], None] = lambda *_: None
    ) -> list[Note]:
        """Returns the new notes. The caller holds the model's lock, and the store open."""
        notes = _file(extraction, self._without_model)
        for done, batch in enumerate(self.batches, 1):
            has_room = not capped or usage.has_room(self.store.settings, usage.LESSONS)
            found = self._ask(batch) if has_room else None
            if found is None:
                self.unread.update(excerpt.transcript for excerpt in batch.excerpts)
                if batch.model in self.failures:
                    notes += _file(extraction, batch)
            else:
                notes += _file(extraction, batch, found)
                self.store.private.put(_SENT, {step.key: 1 for _, step in batch.items})
            progress(done, len(self.batches))
        return list({note.id: note for note in notes}.values())

    def _ask(self, batch: Question) -> list[list[Lesson]] | None:
        """The prompt is only written now, so that it shows what the earlier calls have taught."""
        if batch.model in self.failures:
            return None
        settings, prompt = batch.excerpts[0].settings, batch.prompt(self.store)
        try:
            return batch.lessons(call.ask(settings, batch.model, usage.LESSONS, prompt, "text"))
        except StilltrueError as error:
            if error.code != call.FAILED:
                raise
            self.failures[batch.model] = error.detail
            return None

    def _steps(self, transcript: Transcript, starts: Container[str]) -> list[ChatStep]:
        """Those that a note covers, were sent before, or stand in an older session too, lose their key."""
        headless = self.store.private.get(PLACES, transcript.key, {}).get("headless", False)
        try:
            steps = chat.read(transcript, starts, headless=headless)
        except (StilltrueError, OSError) as error:
            # Harnesses delete their old transcripts. Any other fault may pass.
            if os.path.exists(transcript.path):
                log.failure("model", error)
                self.unread.add(transcript)
            return []
        keys = {each.key for each in steps if turn_of(transcript.cite(each.message)) not in self._covered}
        new = {key for key in keys - self._seen if not self.store.private.get(_SENT, key)}
        self._seen |= keys
        return [each if each.key in new else each._replace(key="") for each in steps]


def read_backlog(store: Store, extraction: Extraction) -> list[Note]:
    """The sessions that wait, as far as the day's cap allows. The caller holds the model's lock."""
    settings, entries = store.settings, backlog.waiting(store.private)
    if not entries or (settings.has_model and not usage.has_room(settings, usage.LESSONS)):
        return []
    latest = {
        transcript.key: Waiting(sessions.settings_of(transcript, settings.profile), transcript, starts)
        for transcript, starts in entries.values()
    }
    reading = ModelReading(store, latest.values())
    notes = reading.send(extraction, capped=True)
    unread = {transcript.key for transcript in reading.unread}
    done = [key for key, (transcript, _) in entries.items() if transcript.key not in unread]
    store.private.delete(backlog.WAITING, done)
    return notes


def for_dream(store: Store) -> ModelReading:
    """The last week's sessions, but for those of a workspace with dreams off or another `dream_command`."""
    command = store.settings["dream_command"]
    allowed = [
        Waiting(there, transcript)
        for there, transcripts in sessions.recent(store.settings, _DAYS_DREAMT, any_model=True)
        for transcript in transcripts
        if there["dream"] and there["dream_command"] == command
    ]
    return ModelReading(store, allowed, TextModel(command=command, setting="dream"))


def _file(extraction: Extraction, batch: Question, found: Iterable[Sequence[Lesson]] = ()) -> list[Note]:
    """`found` has the lessons of each of the batch's items. Without it, the word lists stand in."""
    found = found or [step.fallback for _, step in batch.items]
    by_folder: dict[str | None, tuple[Settings, list[tuple[Transcript, Lesson]]]] = {}
    for ((settings, transcript, _), _), taught in zip(batch.items, found, strict=True):
        by_folder.setdefault(settings.folder, (settings, []))[1].extend((transcript, one) for one in taught)
    return [note for each in by_folder.values() for note in extraction.file_lessons(*each)]
