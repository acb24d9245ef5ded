"""Reading what is new in one transcript, and keeping its cursor."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple

from stilltrue.learn import discoveries, lessons
from stilltrue.learn.lessons import Lesson
from stilltrue.learn.model.chat import is_for_model
from stilltrue.learn.model.prompts import is_ours
from stilltrue.learn.readers import registry
from stilltrue.learn.transcript import Call, Cursor, Transcript, Turn
from stilltrue.screen import screen
from stilltrue.store.private import Private

_CURSORS = "transcript"


class NewTurns(NamedTuple):
    transcript: Transcript
    lessons: list[Lesson]
    # The ids of the turns.
    turns: list[str]
    # The sources of those that were rewound.
    withdrawn: list[str]
    headless: bool
    understood: bool
    # Where the next read starts; None if this one read nothing.
    saved_cursor: dict[str, Any] | None


def read_new(
    transcript: Transcript, private: Private, *, headless: bool = False, for_model: bool = False
) -> NewTurns:
    """With `for_model`, the word lists leave out the turns that a model is to read."""
    saved = private.get(_CURSORS, transcript.key, {})
    cursor = Cursor(**saved.get("cursor", {}))
    before = cursor.offset, cursor.fingerprint
    # A hook may know that a run is headless where the transcript does not say.
    headless = headless or saved.get("headless", False)
    by_turn: dict[str, list[Lesson]] = {}
    withdrawn, calls = [], []
    for entry in registry.read(transcript, cursor):
        if isinstance(entry, Call):
            calls.append(entry)
        elif isinstance(entry, Turn):
            turn = dataclasses.replace(entry, headless=True) if headless else entry
            if not turn.text:
                withdrawn.append(transcript.cite(turn.id))
            taught = [] if is_ours(turn.text) else lessons.in_turn(turn)
            by_turn[turn.id] = [] if taught and for_model and is_for_model(turn, taught) else taught
    found = [lesson for each in by_turn.values() for lesson in each] + discoveries.lessons_in(
        calls, transcript.folder
    )
    saved_cursor = None
    if not saved or (cursor.offset, cursor.fingerprint) != before:
        # A command may hold a secret, and only quarantine may keep one.
        cursor.open_calls = {name: call for name, call in cursor.open_calls.items() if not screen(call[1])}
        saved_cursor = {"cursor": cursor.saved(), "headless": headless}
    return NewTurns(transcript, found, list(by_turn), withdrawn, headless, cursor.understood, saved_cursor)


def save_cursor(private: Private, read: NewTurns) -> None:
    if read.saved_cursor:
        private.put(_CURSORS, {read.transcript.key: read.saved_cursor})


def paths_read(private: Private, session: str) -> list[tuple[str, str]]:
    """The harness and file of each transcript that a session has been read from."""
    keys = (key.split("\n", 2) for key in private.all(_CURSORS))
    return [(harness, path) for harness, name, path in keys if name == session]
