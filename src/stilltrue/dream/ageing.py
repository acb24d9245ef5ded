"""The notes that time has overtaken: temporary ones that have aged, and those that nobody uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from stilltrue.dream import days, temporary
from stilltrue.dream.usage import ACTIVE_DAYS, Usage
from stilltrue.note import Note, text_hash
from stilltrue.store.document import Document
from stilltrue.store.repo import Repo
from stilltrue.store.scan import holds_notes


class Past:
    """What the repo held on an earlier day. A note's own date may be missing, or older than its import."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._days: dict[str, set[tuple[str, str]]] = {}
        self._blobs: dict[tuple[str, str], set[tuple[str, str]]] = {}

    def held(self, note: Note, before: str) -> bool:
        if before not in self._days:
            self._days[before] = self._notes(before)
        return (note.scope, text_hash(note.text)) in self._days[before]

    def _notes(self, before: str) -> set[tuple[str, str]]:
        latest = f"--min-age={days.start_of(before):.0f}"
        commit = self._repo.git("rev-list", "-1", latest, "HEAD", "--", check=False).decode().strip()
        pages = [page for page in self._repo.tree(commit).items() if holds_notes(page[0])] if commit else []
        unread = [page for page in pages if page not in self._blobs]
        contents = self._repo.blobs(blob for _, blob in unread) if unread else {}
        for path, blob in unread:
            try:
                document = Document(path, contents.get(blob, b""))
                notes = [document.note(block) for block in document.bullets]
            except ValueError:
                notes = []
            self._blobs[path, blob] = {(note.scope, text_hash(note.text)) for note in notes}
        return set().union(*(self._blobs[page] for page in pages))


def expired(notes: Iterable[Note], past: Past) -> Iterator[tuple[Note, str]]:
    for note in notes:
        if life := temporary.lifetime(note.text):
            last_day = days.shifted(days.today(), -life.days)
            written = days.written(note)
            if life.until <= last_day and (written <= last_day if written else past.held(note, last_day)):
                age = f"that held until {life.until}" if life.until else f"at least {life.days} days old"
                yield note, f"a temporary detail {age}"


def unused(notes: Iterable[Note], usage: Usage, past: Past) -> Iterator[tuple[Note, str]]:
    busy_since = cache(usage.busy_since)
    for note in notes:
        since = busy_since(note.scope)
        if since and usage.idle_since(note) < since and past.held(note, since):
            yield note, f"unused through {ACTIVE_DAYS} days of work since {since}"
