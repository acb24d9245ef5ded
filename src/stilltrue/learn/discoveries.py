"""Commands that the agent got wrong and then right. Only calls and exit statuses count, never output."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from stilltrue.learn import command_variants
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.transcript import Call
from stilltrue.learn.wording.commands import NOT_FOUND, TOOL_FILES

_NOTE = "`{}` fails here; use `{}`."
_NOTE_PATTERN = re.compile(re.escape(_NOTE).replace(r"\{\}", "([^`]+)"))

# A failure is forgotten after this many further calls.
_PATIENCE = 8
# Killed, or out of time: the command itself may be right.
_INTERRUPTED = (124, 130, 137, 143)


class FailedCommand(NamedTuple):
    command: str
    status: int
    folder: str
    calls_ago: int = 0


class Discoveries:
    """Takes one session's calls in order. `failures` carries over from one read of it to the next."""

    def __init__(self, folder: str, failures: list[list[Any]]) -> None:
        self._folder = folder
        self.failures = [FailedCommand(*each) for each in failures]
        # By the command that failed.
        self.lessons: dict[str, Lesson] = {}

    def take(self, call: Call) -> None:
        self.failures = [
            each._replace(calls_ago=each.calls_ago + 1)
            for each in self.failures
            if each.calls_ago < _PATIENCE
        ]
        if call.kind == "edit":
            # From here on, a command may pass because the code was mended.
            self.failures = [each for each in self.failures if each.status in NOT_FOUND]
        if call.kind != "shell" or call.status is None or call.status in _INTERRUPTED:
            return
        words = command_variants.words_of(call.target, self._folder)
        command = " ".join(words)
        self.failures = [each for each in self.failures if each.command != command]
        if not call.status:
            self.lessons.pop(command, None)
            self._learn_from(call, words)
        elif command:
            self.failures.append(FailedCommand(command, call.status, call.folder))

    def _learn_from(self, call: Call, worked: list[str]) -> None:
        for failure in reversed(self.failures):
            failed = failure.command.split()
            # In another folder it may have been the folder that made the difference.
            if failure.folder == call.folder and command_variants.is_variant(failed, failure.status, worked):
                wrong, right = command_variants.shown(failed, worked)
                cites = (right, *TOOL_FILES.get(worked[0], ()))
                self.lessons[failure.command] = Lesson(_NOTE.format(wrong, right), call.id, cites=cites)
                self.failures.remove(failure)
                return


def substitution(note: str) -> frozenset[tuple[str, bool]]:
    """The words that a note on a command exchanges, each with whether it is dropped. Empty for any other note.

    It is equal for `python a.py` and `python b.py`, which teach the same thing about `python3`.
    """
    commands = _NOTE_PATTERN.fullmatch(note)
    if not commands:
        return frozenset()
    failed, worked = (set(command.split()) for command in commands.groups())
    program = set(commands[1].split()[:1])
    return frozenset((word, word not in worked) for word in failed ^ worked | program)
