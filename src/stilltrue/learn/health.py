"""Whether the harnesses' transcripts can still be read. A format that has changed would otherwise fail silently."""

from __future__ import annotations

from contextlib import closing

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn.readers import registry
from stilltrue.store.private import Private

_UNREADABLE = "unreadable-transcript"


def record(private: Private, harness: str, problem: str | None) -> None:
    """Keep a harness's problem until one of its transcripts is read again."""
    if problem:
        private.put(_UNREADABLE, {harness: problem})
    elif private.get(_UNREADABLE, harness):
        private.delete(_UNREADABLE, [harness])


def problems(settings: Settings) -> list[str]:
    with closing(Private(settings.private)) as private:
        found: dict[str, str] = private.all(_UNREADABLE)
    sessions, failures = registry.find(harness="devin")
    try:
        # One database holds all of Devin's sessions, so a look at the last one tells for all.
        for transcript in sessions[-1:]:
            next(registry.read(transcript), None)
    except StilltrueError as error:
        failures.append(error)
    found.update(("devin", failure.detail) for failure in failures if failure.code == "bad-transcript")
    return [
        f"Nothing is learned from {harness}: {problem} If its transcript format has changed, upgrade stilltrue."
        for harness, problem in sorted(found.items())
    ]
