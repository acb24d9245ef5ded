"""What a model is shown of a session: the person's words, the agent's replies, and commands that kept failing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from stilltrue.learn import lessons
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model.prompts import is_ours, shortened
from stilltrue.learn.readers import registry
from stilltrue.learn.transcript import AgentText, Call, Cursor, Transcript, Turn
from stilltrue.note import digest
from stilltrue.screen import screen

# In bytes: "ok" and "go on" are not worth a call, and three Chinese characters may be.
SHORTEST = 8
_TYPED, _REPLY, _CLOSING, _COMMAND = (3000, 1000), (1500, 1500), (600, 400), (200, 0)
# The part of a text that goes into a passage's key, which is stored data.
_KEYED = (900, 300)
_FEWEST_FAILURES = 3
_MOST_COMMANDS = 12


class Passage(NamedTuple):
    """One step of a chat. A lesson can only be quoted from one that has a `key`, and cites its `message`.

    The key is the same in a fork, which copies the earlier turns. `fallback` is what the word lists make of it.
    """

    kind: Literal["typed", "agent", "commands"]
    words: str
    message: str = ""
    key: str = ""
    said_at: float = 0
    files: tuple[str, ...] = ()
    commands: tuple[tuple[str, int], ...] = ()
    fallback: tuple[Lesson, ...] = ()


def is_for_model(turn: Turn, found: list[Lesson]) -> bool:
    """`found` is what the word lists make of it. A "remember" needs no reader."""
    return _may_be_sent(turn) and not any(lesson.stated or lesson.doubtful for lesson in found)


def read(transcript: Transcript, first: str = "", *, headless: bool = False) -> list[Passage]:
    """The chat from the turn with the id `first` on. All is read, as an earlier part may have been private."""
    by_turn: dict[str, list[Passage]] = {}
    retries = _Retries(transcript)
    # The agent may repeat a secret or a private remark at any later point, so from then on none of its words go.
    withholding = False
    for turn, work in _exchanges(transcript):
        if first and turn.id == first:
            by_turn, first = {}, ""
        withholding = withholding or turn.private or is_ours(turn.text) or bool(screen(turn.text))
        passages = by_turn[turn.id] = []
        if not headless and _may_be_sent(turn):
            passages.append(_typed(transcript, turn))
        if not withholding:
            passages += [*(_reply(transcript, work) if passages else ()), *retries.after(work)]
    return [passage for passages in by_turn.values() for passage in passages]


def _exchanges(transcript: Transcript) -> Iterator[tuple[Turn, list[Call | AgentText]]]:
    """Each turn, with what the agent then did and said."""
    turn = Turn("", "")
    work: list[Call | AgentText] = []
    for entry in registry.read(transcript, Cursor(with_replies=True)):
        if isinstance(entry, Turn):
            yield turn, work
            turn, work = entry, []
        else:
            work.append(entry)
    yield turn, work


def _may_be_sent(turn: Turn) -> bool:
    return bool(turn.text) and not (turn.headless or is_ours(turn.text) or screen(turn.text))


def _typed(transcript: Transcript, turn: Turn) -> Passage:
    found = lessons.in_turn(turn)
    key = _key(transcript, turn.id, turn.text) if is_for_model(turn, found) else ""
    return Passage("typed", shortened(turn.text, *_TYPED), turn.id, key, turn.at, fallback=tuple(found))


def _reply(transcript: Transcript, work: list[Call | AgentText]) -> Iterator[Passage]:
    """The agent's last words in a turn, and the files that it edited, then those that it read."""
    said = next((each.text for each in reversed(work) if isinstance(each, AgentText)), "")
    touches = [each for each in work if isinstance(each, Call) and each.kind != "shell" and not each.status]
    touches.sort(key=lambda call: call.kind != "edit")
    paths = dict.fromkeys(os.path.join(call.folder or transcript.folder, call.target) for call in touches)
    words = "" if screen(said) else shortened(said, *_REPLY)
    if words or paths:
        yield Passage("agent", words, files=tuple(paths))


def _key(transcript: Transcript, message: str, words: str) -> str:
    return digest(transcript.harness, message, shortened(words, *_KEYED))


class _Retries:
    """Commands that failed again and again, one that then worked, and what the agent said afterwards."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._calls: list[Call] = []

    def after(self, work: list[Call | AgentText]) -> Iterator[Passage]:
        """Takes one turn's work. If its last command failed, the calls carry over to the next."""
        calls, closing = self._calls, ""
        for entry in work:
            if isinstance(entry, AgentText):
                closing = entry.text
            elif entry.kind == "shell" and entry.status is not None and (entry.status or calls):
                calls.append(entry)
                closing = ""
        if not calls or calls[-1].status:
            return
        self._calls = []
        failures = [at for at, call in enumerate(calls) if call.status]
        if len(failures) < _FEWEST_FAILURES or not closing or screen(closing):
            return
        # The failures and what came just after each say more than the looking around in between.
        kept = sorted(
            {*failures, *(at + 1 for at in failures), min(failures[-1] + 2, len(calls) - 1), len(calls) - 1}
        )
        shown = [calls[at] for at in kept[-_MOST_COMMANDS:] if not screen(calls[at].target)]
        if shown:
            commands = tuple((shortened(call.target, *_COMMAND), call.status or 0) for call in shown)
            message, words = calls[failures[-1] + 1].id, shortened(closing, *_CLOSING)
            yield Passage(
                "commands", words, message, _key(self._transcript, message, words), commands=commands
            )
