"""Has a model read sessions: oldest first, each turn once, and by the word lists whenever it fails."""

import os
from collections.abc import Callable, Iterable, Sequence

from stilltrue.base import log
from stilltrue.base.plural import counted
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn import sessions
from stilltrue.learn.extraction import Extraction
from stilltrue.learn.filing import covered_turns
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model import backlog, call, chat, usage
from stilltrue.learn.model.backlog import Waiting
from stilltrue.learn.model.call import TextModel
from stilltrue.learn.model.chat import ChatStep, Excerpt
from stilltrue.learn.model.question import Question, gather
from stilltrue.learn.transcript import Transcript, turn_of
from stilltrue.note import Note
from stilltrue.store.store import Store

# The kind of private state that has the key of each step that a model has had.
_SENT = "model-sent"
_CHARACTERS_A_TOKEN = 4
_DAYS_DREAMT = 7


class ModelReading:
    """Some sessions of one profile, cut into `batches`. `reader` takes the place of the model that the settings name.

    After `send`, `unread` has the keys of the transcripts that the model has not had in full, and `failures` why.
    """

    def __init__(
        self, store: Store, waiting: Sequence[tuple[Settings, Waiting]], reader: TextModel | None = None
    ) -> None:
        self.store = store
        self.unread: set[str] = set()
        self.failures: dict[TextModel, str] = {}
        self._seen: set[str] = set()
        self._covered = covered_turns([*store.notes("active"), *store.private.notes()])
        by_model: dict[TextModel | None, list[Excerpt]] = {}
        for settings, session in sorted(waiting, key=lambda pair: pair[1].transcript.modified):
            if settings.enabled:
                model = reader or call.for_session(settings, session.transcript.harness)
                for steps in chat.unread_parts(self._steps(session)):
                    by_model.setdefault(model, []).append(Excerpt(settings, session.transcript, steps))
        # The model was turned off while these waited.
        self._without_model = Question(TextModel(), by_model.pop(None, []))
        self.batches = [batch for model, own in by_model.items() if model for batch in gather(model, own)]

    def send(
        self, extraction: Extraction, *, capped: bool, sent: Callable[[], None] = lambda: None
    ) -> list[Note]:
        """Returns the new notes. The caller holds the model's lock, and the store open."""
        notes = _file(extraction, self._without_model)
        for batch in self.batches:
            has_room = not capped or usage.has_room(self.store.settings, usage.LESSONS)
            found = self._ask(batch) if has_room else None
            if found is None:
                self.unread.update(excerpt.transcript.key for excerpt in batch.excerpts)
                if batch.model in self.failures:
                    notes += _file(extraction, batch)
            else:
                notes += _file(extraction, batch, found)
                self.store.private.put(_SENT, {step.key: 1 for _, step in batch.items})
            sent()
        return list({note.id: note for note in notes}.values())

    def _ask(self, batch: Question) -> list[list[Lesson]] | None:
        """The prompt is only written now, so that it shows what the earlier calls have taught."""
        if batch.model not in self.failures:
            settings, prompt = batch.excerpts[0].settings, batch.prompt(self.store)
            try:
                return batch.lessons(call.ask(settings, batch.model, usage.LESSONS, prompt, "text"))
            except StilltrueError as error:
                if error.code != call.FAILED:
                    raise
                self.failures[batch.model] = error.detail
        return None

    def _steps(self, session: Waiting) -> list[ChatStep]:
        """Those that a note covers, were sent before, or stand in an older session too, lose their key."""
        try:
            steps = chat.read(session.transcript, session.first, headless=session.headless)
        except (StilltrueError, OSError) as error:
            # Harnesses delete their old transcripts. Any other fault may pass.
            if os.path.exists(session.transcript.path):
                log.failure("model", error)
                self.unread.add(session.transcript.key)
            return []
        cite = session.transcript.cite
        keys = {each.key for each in steps if turn_of(cite(each.message)) not in self._covered}
        new = {key for key in keys - self._seen if not self.store.private.get(_SENT, key)}
        self._seen |= keys
        return [each if each.key in new else each._replace(key="") for each in steps]


def read_backlog(store: Store, extraction: Extraction) -> list[Note]:
    """The sessions that wait, as far as the day's cap allows. The caller holds the model's lock."""
    entries = backlog.waiting(store.private)
    if not entries or (store.settings.has_model and not usage.has_room(store.settings, usage.LESSONS)):
        return []
    latest = {each.transcript.key: each for each in entries.values()}.values()
    profile = store.settings.profile
    reading = ModelReading(store, [(sessions.settings_of(each.transcript, profile), each) for each in latest])
    notes = reading.send(extraction, capped=True)
    done = [key for key, each in entries.items() if each.transcript.key not in reading.unread]
    store.private.delete(backlog.WAITING, done)
    return notes


def for_dream(store: Store) -> ModelReading:
    """The last week's sessions, but for those of a workspace with dreams off or another `dream_command`."""
    settings, command = store.settings, store.settings["dream_command"]
    recent = sessions.missed(settings, _DAYS_DREAMT)
    allowed = [
        (there, Waiting(transcript))
        for there, group in sessions.by_settings(recent, settings.profile, lambda _: None, any_model=True)
        for transcript in group
        if there["dream"] and there["dream_command"] == command
    ]
    return ModelReading(store, allowed, TextModel(command=command, setting="dream"))


def describe(readings: Iterable[ModelReading]) -> str:
    """Such as "12 messages to Codex in 1 call, about 1,500 tokens"."""
    calls = [(reading.store, batch) for reading in readings for batch in reading.batches]
    messages = sum(len(batch.items) for _, batch in calls)
    readers = " and ".join(sorted({batch.model.title for _, batch in calls}))
    tokens = round(sum(len(batch.prompt(store)) for store, batch in calls) // _CHARACTERS_A_TOKEN, -2)
    return f"{counted(messages, 'message')} to {readers} in {counted(len(calls), 'call')}, about {tokens:,} tokens"


def _file(extraction: Extraction, batch: Question, found: Iterable[Sequence[Lesson]] = ()) -> list[Note]:
    """`found` has the lessons of each of the batch's items. Without it, the word lists stand in."""
    found = found or [step.fallback for _, step in batch.items]
    by_folder: dict[str | None, tuple[Settings, list[tuple[Transcript, Lesson]]]] = {}
    for ((settings, transcript, _), _), taught in zip(batch.items, found, strict=True):
        by_folder.setdefault(settings.folder, (settings, []))[1].extend((transcript, one) for one in taught)
    return [note for each in by_folder.values() for note in extraction.file_lessons(*each)]
