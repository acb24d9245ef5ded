"""The sessions that wait for the model. The record holds nothing that was said."""

import time

from stilltrue.learn.transcript import Transcript
from stilltrue.store.private import Private

WAITING, _STARTS = "model-waiting", "model-first-turn"
# What it takes to read a transcript again.
_STORED = ("harness", "session", "path", "folder", "delegated")


def add(private: Private, transcript: Transcript, first: str | None) -> None:
    """`first` is the first turn that is new, if any, or "" for all. Earlier turns are not to be sent."""
    starts = [each for each in (private.get(_STARTS, transcript.key), first) if each is not None]
    if starts:
        # The first turn of every read is kept, as one that is undone may leave the transcript.
        lines = "\n".join(starts)
        private.put(_STARTS, {transcript.key: lines})
        # An entry for each stop, so that one which comes during a call is not removed with the earlier ones.
        fields = {name: getattr(transcript, name) for name in _STORED}
        private.put(WAITING, {f"{time.time_ns()} {transcript.key}": [fields, lines]})


def skip(private: Private, transcript: Transcript) -> None:
    """The session went on while the model was off. Those turns are not to be sent when it is on again."""
    private.delete(_STARTS, [transcript.key])


def waiting(private: Private) -> dict[str, tuple[Transcript, list[str]]]:
    """By key, oldest first: each session, with the ids of the turns from which on it may be sent."""
    return {
        key: (Transcript(**{name: fields[name] for name in _STORED}), lines.split("\n"))
        for key, (fields, lines, *_) in sorted(private.all(WAITING).items())
    }
