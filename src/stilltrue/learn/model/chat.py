"""What a model is shown of a session: the person's words, the agent's replies, and commands that kept failing."""

import os
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, dropwhile
from typing import Literal, NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.learn import lessons
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model.prompts import shortened
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript, Turn
from stilltrue.note import digest
from stilltrue.screen import screen
from stilltrue.text.off_record import may_be_off_record

# In bytes: "ok" and "go on" are not worth a call, and three Chinese characters may be.
SHORTEST = 8
_TYPED, _REPLY, _COMMAND = (3000, 1000), (1500, 1500), 200
# The part of a text that goes into a step's key, which is stored data.
_KEYED = (900, 300)
_FEWEST_FAILURES = 3
_MOST_COMMANDS = 12
# In characters: a call, the part of it that may show what came earlier in a chat, and the JSON around a step.
CALL_SIZE, _EARLIER, _ROW = 30_000, 10_000, 40


class ChatStep(NamedTuple):
    """One step of a chat. A lesson can only be quoted from one that has a `key`, and cites its `message`.

    The key is the same in a fork, which copies the earlier turns. `fallback` is what the word lists make of it.
    """

    kind: Literal["typed", "agent"]
    words: str
    message: str = ""
    key: str = ""
    said_at: float = 0
    files: tuple[str, ...] = ()
    commands: tuple[tuple[str, int], ...] = ()
    fallback: tuple[Lesson, ...] = ()

    @property
    def size(self) -> int:
        return _ROW + len(self.words) + sum(len(command) for command, _ in self.commands)


class Excerpt(NamedTuple):
    """Steps of one chat, in their order, with the settings of the folder in which it ran."""

    settings: Settings
    transcript: Transcript
    steps: Sequence[ChatStep]

    @property
    def scope(self) -> str:
        return self.settings.scopes[0]


def is_for_model(turn: Turn, found: list[Lesson]) -> bool:
    """`found` is what the word lists make of it. A "remember" needs no reader."""
    return _may_be_sent(turn) and not any(lesson.stated or lesson.doubtful for lesson in found)


def read(transcript: Transcript, starts: Container[str], *, headless: bool) -> list[ChatStep]:
    """From the first turn whose id is in `starts`. All is read, as an earlier part may have been private."""
    turns = registry.read(transcript, Walk(with_replies=True, headless=headless))
    allowed = turns if "" in starts else dropwhile(lambda turn: turn.id not in starts, turns)
    steps = []
    for turn in filter(_may_be_sent, allowed):
        steps += [_typed(transcript, turn), _reply(transcript, turn)]
    return steps


def unread_parts(steps: list[ChatStep]) -> Iterator[list[ChatStep]]:
    """The parts of a chat that are worth a call, each after what came before it. A step that was read has no key."""
    start = 0
    while (start := next((at for at in range(start, len(steps)) if steps[at].key), -1)) >= 0:
        end = start + 1 + _fitting(steps[start + 1 :], CALL_SIZE - _EARLIER)
        earlier = steps[start - _fitting(steps[:start][::-1], _EARLIER) : start]
        if any(step.key and len(step.words.encode()) >= SHORTEST for step in steps[start:end]):
            yield [step._replace(key="") for step in earlier] + steps[start:end]
        start = end


def _fitting(steps: list[ChatStep], room: int) -> int:
    """How many of the first steps fit."""
    return sum(total <= room for total in accumulate(step.size for step in steps))


def _may_be_sent(turn: Turn) -> bool:
    return bool(turn.text) and not (turn.headless or may_be_off_record(turn.text) or screen(turn.text))


def _typed(transcript: Transcript, turn: Turn) -> ChatStep:
    found = lessons.in_turn(turn)
    key = key_of(transcript, turn.id, turn.text) if is_for_model(turn, found) else ""
    return ChatStep("typed", shortened(turn.text, *_TYPED), turn.id, key, turn.at, fallback=tuple(found))


def _reply(transcript: Transcript, turn: Turn) -> ChatStep:
    """The agent's last words in a turn, and the files that it edited, then those that it read.

    They can only teach if commands kept failing, and one then worked.
    """
    calls = [call for call in turn.calls if call.status is not None]
    touches = sorted((call for call in calls if call.kind != "shell"), key=lambda call: call.kind != "edit")
    paths = (
        os.path.join(call.folder or transcript.folder, call.target) for call in touches if not call.status
    )
    words = "" if screen(turn.reply) else shortened(turn.reply, *_REPLY)
    reply = ChatStep("agent", words, files=tuple(dict.fromkeys(paths)))
    runs = [call for call in calls if call.kind == "shell"]
    failures = [at for at, call in enumerate(runs) if call.status]
    if len(failures) < _FEWEST_FAILURES or runs[-1].status or not reply.words:
        return reply
    # The failures and what came just after each say more than the looking around in between.
    kept = sorted({*failures, *(at + 1 for at in failures), len(runs) - 1})[-_MOST_COMMANDS:]
    shown = (runs[at] for at in kept if not screen(runs[at].target))
    commands = tuple((shortened(call.target, _COMMAND), call.status or 0) for call in shown)
    message = runs[failures[-1] + 1].id
    return reply._replace(message=message, key=key_of(transcript, message, turn.reply), commands=commands)


def key_of(transcript: Transcript, message: str, words: str) -> str:
    return digest(transcript.harness, message, shortened(words, *_KEYED))
