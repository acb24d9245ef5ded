"""What every harness's transcript comes down to: what the person typed, and what ran with what result."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from stilltrue.base.decoding import well_formed

_MOST_REWOUND = 100


@dataclass(frozen=True, slots=True)
class Turn:
    """Words that the person typed. Of two turns with one id the later counts; an empty one withdraws it."""

    id: str
    text: str
    headless: bool = False
    # Seconds since the epoch; 0 if the harness does not say.
    at: float = 0
    # Some or all of the words were private, and have been taken out of `text`.
    private: bool = False


@dataclass(frozen=True, slots=True)
class Call:
    """A finished tool call. `target` is a command or a path; `status` is 0 for success, None if unknown."""

    id: str
    kind: Literal["shell", "read", "edit"]
    target: str
    status: int | None
    folder: str = ""


@dataclass(frozen=True, slots=True)
class AgentText:
    """Words of the agent's. They are only read for a cursor `with_replies`."""

    text: str


Entry = Turn | Call | AgentText


@dataclass(frozen=True, slots=True)
class Transcript:
    """Where one session is kept. `folder` is where it ran, if the harness says."""

    harness: str
    session: str
    path: str
    folder: str = ""
    modified: float = 0
    # A subagent's session: its prompts look typed, but an agent wrote them.
    delegated: bool = False
    # The remote that the harness recorded, which outlives the folder.
    remote: str = ""

    @property
    def key(self) -> str:
        """Its name in private state."""
        return well_formed(f"{self.harness}\n{self.session}\n{self.path}")

    def cite(self, message: str) -> str:
        return well_formed(f"{self.harness}:{self.session}#{message}")


@dataclass
class Cursor:
    """Where a reader stopped. It moves as the entries are taken, and holds nothing that the person typed."""

    offset: int = 0
    # Tells a file that grew from one that was rewritten.
    fingerprint: str = ""
    # Whether any row had the shape of the person's message. If none has, the format has changed.
    understood: bool = False
    # Calls that still wait for their result: id to kind, target and folder.
    open_calls: dict[str, list[str]] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    # The latest turns of the live branch, each as its id and that of the row before it.
    turns: list[list[str]] = field(default_factory=list)
    had_private: bool = False
    with_replies: bool = False

    def saved(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "with_replies"}

    def add_turn(self, name: str, parent: str = "") -> None:
        self.turns = [*self.turns[1 - _MOST_REWOUND :], [name, parent]]

    def rewind(self, count: int) -> list[Turn]:
        """Withdraw the last `count` turns."""
        kept = max(0, len(self.turns) - count)
        self.turns, gone = self.turns[:kept], self.turns[kept:]
        return [Turn(name, "") for name, _ in gone]

    def reply(self, text: str) -> Iterator[AgentText]:
        if self.with_replies and text.strip():
            yield AgentText(text.strip())


class TranscriptReader(Protocol):
    name: str

    def find(self, session: str = "") -> Iterator[Transcript]:
        """The person's sessions on this machine: all of them, or the one with this id."""

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        """The sessions that a file holds; none if it is in another format."""

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        """What has been added since `cursor`."""


def turn_of(source: str) -> str:
    """A source without its session, and so the same in a fork, which copies the earlier turns."""
    return f"{source.partition(':')[0]}#{source.partition('#')[2]}"


def in_file(harness: str, session: str, path: str, folder: str, **more: Any) -> Transcript:
    return Transcript(harness, session, os.path.realpath(path), folder, os.path.getmtime(path), **more)
