"""What each submitted form did. Its message is shown once."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from stilltrue.gate.receipt import Receipt

_KEPT = 500


class Message(NamedTuple):
    """`details` name the notes, a line each. With a `receipt` that holds a change, undo is offered.

    `item` is the one of the review that then gets the focus.
    """

    text: str
    details: Sequence[str] = ()
    tone: str = ""
    receipt: Receipt | None = None
    item: str = ""


@dataclass
class PageOutcome:
    """`path` and `query` are where the form led."""

    path: str
    query: Mapping[str, object]
    message: Message | None = None
    shown: bool = False


class Outcomes:
    """They stay in the server's memory, so an address holds only a key and cannot put words on the page."""

    def __init__(self) -> None:
        self._by_key: dict[str, PageOutcome] = {}
        self._lock = threading.Lock()
        self._places: dict[str, int] = {}

    def place_of(self, item: str) -> int:
        """Where an item of the review stands: it keeps the place that it first had, also once it is undone."""
        with self._lock:
            return self._places.setdefault(item, len(self._places))

    def add(self, outcome: PageOutcome) -> str:
        key = secrets.token_urlsafe(12)
        with self._lock:
            if len(self._by_key) > _KEPT:
                del self._by_key[next(iter(self._by_key))]
            self._by_key[key] = outcome
        return key

    def get(self, key: str) -> PageOutcome | None:
        return self._by_key.get(key)

    def unshown_message(self, key: str) -> Message | None:
        outcome = self.get(key)
        if not outcome or outcome.shown:
            return None
        outcome.shown = True
        return outcome.message
