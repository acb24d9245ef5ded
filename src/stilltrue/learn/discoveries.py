"""Commands and paths that the agent got wrong and then right. Only calls and exit statuses count, never output."""

from __future__ import annotations

import os
import posixpath
import re
from typing import Any, NamedTuple

from stilltrue.learn import command_variants
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.transcript import Call
from stilltrue.learn.wording.commands import COMMON_NAMES, NOT_FOUND, TOOL_FILES, VIEWERS

COMMAND_NOTE = "`{}` fails here; use `{}`."
PATH_NOTE = "There is no `{}`; the right path is `{}`."
_COMMAND_NOTE = re.compile(re.escape(COMMAND_NOTE).replace(r"\{\}", "([^`]+)"))

# A failure is forgotten after this many further calls.
_PATIENCE = 8
# Killed, or out of time: the command itself may be right.
_INTERRUPTED = (124, 130, 137, 143)


class Failure(NamedTuple):
    kind: str
    target: str
    status: int
    folder: str
    call_number: int


class Discoveries:
    """Takes one session's calls in order. `saved` is the `state()` that an earlier read ended with."""

    def __init__(self, folder: str, saved: list[list[Any]]) -> None:
        self._folder = folder
        self._failures = [Failure(*failure) for failure in saved]
        self._count = 0
        # By the command or path that failed.
        self.lessons: dict[str, Lesson] = {}

    def state(self) -> list[list[Any]]:
        return [[*each[:-1], each.call_number - self._count] for each in self._failures]

    def take(self, call: Call) -> None:
        self._count += 1
        if (
            call.status is None
            or call.status in _INTERRUPTED
            or not (call.status or self._failures or self.lessons)
        ):
            return
        self._failures = [each for each in self._failures if self._count - each.call_number <= _PATIENCE]
        if call.kind == "edit":
            # From here on, a command may pass because the code was mended.
            self._failures = [
                each for each in self._failures if each.kind == "read" or each.status in NOT_FOUND
            ]
            return
        kind, target = self._subject(call)
        if not target:
            return
        others = [each for each in self._failures if each.target != target]
        if call.status:
            self._failures = [*others, Failure(kind, target, call.status, call.folder, self._count)]
            return
        self._failures = others
        self.lessons.pop(target, None)
        for failure in reversed(others):
            note = self._note(failure, target, call) if failure.kind == kind else ""
            if note:
                self._failures.remove(failure)
                self.lessons[failure.target] = Lesson(note, call.id, rests_on=_grounds(note, kind))
                break

    def _subject(self, call: Call) -> tuple[str, str]:
        """A file that the call reads, relative to the session's folder, or else its command."""
        if call.kind == "read":
            return "read", self._relative(call.target, call.folder)
        words = command_variants.words_of(call.target, self._folder)
        if len(words) > 1 and words[0] in VIEWERS and "&&" not in words:
            return "read", self._relative(words[-1].strip("'\""), call.folder)
        return "shell", " ".join(words)

    def _relative(self, path: str, folder: str) -> str:
        root = self._folder.replace("\\", "/").rstrip("/") + "/"
        start = folder.replace("\\", "/") or root
        path = path.replace("\\", "/")
        whole = posixpath.normpath(path if path[1:2] == ":" else posixpath.join(start, path))
        return whole[len(root) :] if whole.startswith(root) and not set(path) & set("*?~`\n") else ""

    def _note(self, failure: Failure, target: str, call: Call) -> str:
        if failure.kind == "read":
            return PATH_NOTE.format(failure.target, target) if self._same_file(failure.target, target) else ""
        failed, worked = failure.target.split(), target.split()
        # In another folder it may have been the folder that made the difference.
        same_place = failure.folder == call.folder
        if same_place and command_variants.is_variant(failed, failure.status, worked):
            return COMMAND_NOTE.format(*command_variants.shown(failed, worked))
        return ""

    def _same_file(self, wrong: str, right: str) -> bool:
        (wrong_folder, wrong_name), (right_folder, right_name) = map(posixpath.split, (wrong, right))
        stem = posixpath.splitext(wrong_name)[0].lower()
        if wrong_folder == right_folder:
            alike = stem == posixpath.splitext(right_name)[0].lower()
        else:
            same_parent = posixpath.basename(wrong_folder) == posixpath.basename(right_folder)
            alike = wrong_name == right_name and (same_parent or stem not in COMMON_NAMES)
        if not alike or not os.path.isdir(self._folder):
            return alike
        # A read also fails on a file that is too large, and an old session's paths may have moved since.
        return os.path.exists(os.path.join(self._folder, right)) and not os.path.exists(
            os.path.join(self._folder, wrong)
        )


def substitution(note: str) -> frozenset[tuple[str, bool]]:
    """The words that a note on a command exchanges, each with whether it is dropped. Empty for any other note.

    It is equal for `python a.py` and `python b.py`, which teach the same thing about `python3`.
    """
    commands = _COMMAND_NOTE.fullmatch(note)
    if not commands:
        return frozenset()
    failed, worked = (set(command.split()) for command in commands.groups())
    program = set(commands[1].split()[:1])
    return frozenset((word, word not in worked) for word in failed ^ worked | program)


def _grounds(note: str, kind: str) -> tuple[str, ...]:
    right = note.split("`")[-2]
    return (right, *TOOL_FILES.get(right.partition(" ")[0], ())) if kind == "shell" else (right,)
