"""Whether the harnesses' transcripts can still be read. A format that has changed would otherwise fail silently."""

from __future__ import annotations

from contextlib import closing

from stilltrue.config.routing import Settings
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
    return [
        f"Nothing is learned from {harness}: {problem} If its transcript format has changed, upgrade stilltrue."
        for harness, problem in sorted(found.items())
    ]
