"""Cutting chats into the parts that a model has yet to read, and gathering those into calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.learn.model.call import TextModel
from stilltrue.learn.model.chat import SHORTEST, ChatStep
from stilltrue.learn.transcript import Transcript

# In characters. A part is shown after the end of what came before it in its chat.
_CALL, _EARLIER = 30_000, 10_000
_ROW = 40
_MOST_CHATS = 60


class Excerpt(NamedTuple):
    """Passages of one chat, in their order, with the settings of the folder in which it ran."""

    settings: Settings
    transcript: Transcript
    passages: Sequence[ChatStep]

    @property
    def scope(self) -> str:
        return self.settings.scopes[0]


class Batch(NamedTuple):
    model: TextModel
    excerpts: Sequence[Excerpt]

    @property
    def items(self) -> list[tuple[Excerpt, ChatStep]]:
        """The passages that lessons may be quoted from."""
        return [(excerpt, each) for excerpt in self.excerpts for each in excerpt.passages if each.key]


def unread(whole: Excerpt) -> Iterator[Excerpt]:
    """The parts of a chat that are worth a call. A passage that has been read has no key."""
    passages, start = whole.passages, 0
    while (start := next((at for at in range(start, len(passages)) if passages[at].key), -1)) >= 0:
        end = start + 1 + _fitting(passages[start + 1 :], _CALL - _EARLIER)
        earlier = passages[start - _fitting(reversed(passages[:start]), _EARLIER) : start]
        if any(each.key and len(each.words.encode()) >= SHORTEST for each in passages[start:end]):
            context = [each._replace(key="") for each in earlier]
            yield whole._replace(passages=[*context, *passages[start:end]])
        start = end


def gather(model: TextModel, excerpts: Iterable[Excerpt]) -> Iterator[Batch]:
    """A project's chats stay together and in order, so that the model sees which repeat or amend each other."""
    part: list[Excerpt] = []
    size = 0
    for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.scope):
        length = sum(map(_size, excerpt.passages))
        if part and (len(part) == _MOST_CHATS or size + length > _CALL):
            yield Batch(model, part)
            part, size = [], 0
        part.append(excerpt)
        size += length
    if part:
        yield Batch(model, part)


def _fitting(passages: Iterable[ChatStep], room: int) -> int:
    """How many of the first passages fit."""
    count = 0
    for passage in passages:
        room -= _size(passage)
        if room < 0:
            break
        count += 1
    return count


def _size(passage: ChatStep) -> int:
    return _ROW + len(passage.words) + sum(len(command) for command, _ in passage.commands)
