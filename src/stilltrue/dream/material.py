"""What the optional model is shown: recent turns and notes, and nothing that the screen flags."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue import log
from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.dream.days import DAY, written
from stilltrue.errors import StilltrueError
from stilltrue.gate.screen import screen
from stilltrue.learn import choosing
from stilltrue.learn.readers import registry
from stilltrue.learn.transcript import Transcript, Turn
from stilltrue.note import Note, digest
from stilltrue.store.store import Store
from stilltrue.workspace import Workspace

_FIRST_LOOK_DAYS = 7
_LONGEST_TURN = 2000
_TURN_CHARACTERS, _NOTE_CHARACTERS = 40_000, 20_000


class Item(NamedTuple):
    """A turn, or a `note`, that a suggestion may quote."""

    text: str
    sources: tuple[str, ...]
    workspace: Workspace | None
    note: Note | None = None


def gather(store: Store, since: float) -> list[Item]:
    """The latest turns since then, and the newest notes of their workspaces and this one."""
    settings = store.settings
    since = max(since, time.time() - _FIRST_LOOK_DAYS * DAY)
    places = {settings.workspace.id if settings.workspace else "": settings}
    turns: list[Item] = []
    for transcript in sorted(choosing.missed(settings), key=lambda each: -each.modified):
        if transcript.modified < since or sum(len(item.text) for item in turns) > _TURN_CHARACTERS:
            break
        there = routing.resolve(transcript.folder, settings.profile)
        if _allows(there, settings) and not choosing.ran_under_another_profile(transcript, settings):
            places.setdefault(there.workspace.id if there.workspace else "", there)
            turns += _turns(transcript, there.workspace, since)
    owners = {
        scope: there.workspace if scope else None for there in places.values() for scope in there.scopes
    }
    notes = sorted(store.notes("active", list(owners)), key=written, reverse=True)
    # A note that was released from quarantine may hold a secret.
    clean = (
        Item(note.text, note.sources, owners[note.scope], note) for note in notes if not screen(note.text)
    )
    return [*_within(iter(turns), _TURN_CHARACTERS), *_within(clean, _NOTE_CHARACTERS)]


def fingerprint(items: list[Item]) -> str:
    """Changes when the notes among the items do."""
    return digest(sorted(item.note.revision for item in items if item.note))


def _allows(there: Settings, settings: Settings) -> bool:
    """A workspace that is off, or has no such command, shows the model nothing."""
    return there.enabled and there["dream"] and there["dream_command"] == settings["dream_command"]


def _turns(transcript: Transcript, workspace: Workspace | None, since: float) -> list[Item]:
    try:
        turns = {entry.id: entry for entry in registry.read(transcript) if isinstance(entry, Turn)}
    except (StilltrueError, OSError) as error:
        log.failure("dream", error)
        return []
    # A headless prompt is a script's, such as the one that an earlier dream sent.
    return [
        Item(turn.text, (transcript.cite(turn.id),), workspace)
        for turn in reversed(turns.values())
        if 0 < len(turn.text) <= _LONGEST_TURN
        and not (turn.headless or 0 < turn.at < since or screen(turn.text))
    ]


def _within(items: Iterator[Item], characters: int) -> Iterator[Item]:
    for item in items:
        characters -= len(item.text)
        if characters < 0:
            return
        yield item
