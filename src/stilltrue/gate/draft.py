"""What is handed to the gate, and what it hands back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.note import Note
from stilltrue.workspace import Workspace


class Draft(NamedTuple):
    """A note that someone wants stored. `origin` is the way that it really came in."""

    text: str
    origin: str
    # None makes the note global.
    workspace: Workspace | None = None
    # The folder that relative paths in the text and checks start from; the workspace's root if None.
    folder: str | None = None
    tags: Sequence[str] = ()
    checks: Sequence[str] = ()
    sources: Sequence[str] = ()
    pinned: bool = False
    added: str = ""
    # When the person said it. Only their word, given after a retraction, brings a text back.
    said_at: float = 0
    # It waits for the person whatever its origin, as it did in the tool that it comes from.
    held: bool = False
    # The file that it should go in, if that is one of its scope's, and further metadata for its bullet.
    file: str = ""
    extra: Sequence[tuple[str, str]] = ()


class Outcome(NamedTuple):
    """`is_new` is False for a repeat: `note` is then the one that was there, of whatever status."""

    note: Note
    is_new: bool
