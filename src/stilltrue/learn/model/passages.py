"""What a model is shown of a session: each thing that the person typed, and commands that kept failing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.learn import lessons
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model.prompts import is_ours, shortened
from stilltrue.learn.readers import registry
from stilltrue.learn.transcript import AgentText, Call, Cursor, Transcript, Turn
from stilltrue.note import digest
from stilltrue.screen import screen

# In bytes: "ok" and "go on" teach nothing, and three Chinese characters may.
SHORTEST = 8
_TURN, _REPLY, _CLOSING, _COMMAND = (900, 300), (0, 300), (600, 400), (200, 0)
_FEWEST_FAILURES = 3
_MOST_COMMANDS = 12


class Passage(NamedTuple):
    """`message` is the id to cite. `words` are the person's, or the agent's if there are `commands`.

    `fallback` is what the word lists make of the turn.
    """

    transcript: Transcript
    message: str
    words: str
    said_at: float = 0
    reply_before: str = ""
    commands: tuple[tuple[str, int], ...] = ()
    fallback: tuple[Lesson, ...] = ()

    @property
    def key(self) -> str:
        """The same in a resumed session, which copies the earlier turns into a new transcript."""
        return digest(self.transcript.harness, self.message, self.words)


def is_for_model(turn: Turn, found: list[Lesson]) -> bool:
    """`found` is what the word lists make of it. A "remember" needs no reader, and a script is not the person."""
    if turn.headless or any(lesson.stated or lesson.doubtful for lesson in found):
        return False
    return len(turn.text.encode()) >= SHORTEST and not (is_ours(turn.text) or screen(turn.text))


def read(transcript: Transcript, first: str = "", *, headless: bool = False) -> list[Passage]:
    """The passages from the turn with the id `first` on. All is read, as an earlier part may have been private."""
    found: dict[str, Passage] = {}
    retries, reply = _Retries(transcript), ""
    # The agent may repeat a secret or a private remark at any later point, so from then on none of its words go.
    withholding = False
    for entry in registry.read(transcript, Cursor(with_replies=True)):
        if isinstance(entry, Turn):
            found.update((each.message, each) for each in retries.end())
            if entry.id == first:
                found, first = {}, ""
            found.pop(entry.id, None)
            by_lists = lessons.in_turn(entry)
            if not headless and is_for_model(entry, by_lists):
                before = "" if screen(reply) else shortened(reply, *_REPLY)
                words = shortened(entry.text, *_TURN)
                found[entry.id] = Passage(transcript, entry.id, words, entry.at, before, (), tuple(by_lists))
            if entry.private or is_ours(entry.text) or (entry.id not in found and screen(entry.text)):
                withholding, retries = True, _Retries(transcript)
            reply = ""
        elif not withholding:
            retries.take(entry)
            reply = entry.text if isinstance(entry, AgentText) else reply
    found.update((each.message, each) for each in retries.end())
    return list(found.values())


class _Retries:
    """Commands that failed again and again, one that then worked, and what the agent said afterwards."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._calls: list[Call] = []
        self._closing = ""

    def take(self, entry: Call | AgentText) -> None:
        if isinstance(entry, AgentText):
            self._closing = entry.text
        elif entry.kind == "shell" and entry.status is not None and (entry.status or self._calls):
            self._calls.append(entry)
            self._closing = ""

    def end(self) -> Iterator[Passage]:
        """At the end of a turn. If the last command failed, the calls carry over to the next."""
        calls, closing = self._calls, self._closing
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
            yield Passage(
                self._transcript, calls[failures[-1] + 1].id, shortened(closing, *_CLOSING), commands=commands
            )
