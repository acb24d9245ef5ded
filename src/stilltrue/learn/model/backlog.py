"""The sessions that wait for the model. The record holds nothing that was said."""

import time
from typing import NamedTuple

from stilltrue.learn.transcript import Transcript
from stilltrue.store.private import Private

WAITING, _FIRST = "model-waiting", "model-first-turn"
# What it takes to read a transcript again.
_STORED = ("harness", "session", "path", "folder", "delegated")


class Waiting(NamedTuple):
    """`first` is the id of the first turn that may be sent; empty for all."""

    transcript: Transcript
    first: str = ""
    headless: bool = False


def add(private: Private, transcript: Transcript, first: str | None, *, headless: bool) -> None:
    """`first` is the first turn that is new, if any. What a session held before the model was on is not sent."""
    known = private.get(_FIRST, transcript.key)
    start = first if known is None or first == "" else known
    if start is not None:
        private.put(_FIRST, {transcript.key: start})
        # An entry for each stop, so that one which comes during a call is not removed with the earlier ones.
        key = f"{time.time_ns()} {transcript.key}"
        fields = {name: getattr(transcript, name) for name in _STORED}
        private.put(WAITING, {key: [fields, start, headless]})


def skip(private: Private, transcript: Transcript) -> None:
    """The session went on while the model was off. Those turns are not to be sent when it is on again."""
    if private.get(_FIRST, transcript.key) is not None:
        private.delete(_FIRST, [transcript.key])


def waiting(private: Private) -> dict[str, Waiting]:
    """By key, oldest first."""
    entries = sorted(private.all(WAITING).items())
    return {
        key: Waiting(Transcript(**{name: fields[name] for name in _STORED}), *rest)
        for key, (fields, *rest) in entries
    }
