"""Grouping a crowded file by topic. Only our own files are regrouped: a person's layout is theirs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from stilltrue.dream import wording
from stilltrue.dream.journal import Step
from stilltrue.note import Note
from stilltrue.store import layout
from stilltrue.store.index_write import Index
from stilltrue.text.terms import words

CROWDED = 50
_SMALLEST_TOPIC = 5
_UNSORTED = re.compile(r"notes(?:-\d+)?\.md")
_TOPIC_OF = {word: topic for topic, listed in wording.TOPICS.items() for word in listed.split()}
# Names that we use for other things, that agents read as instructions, or that Windows refuses.
_TAKEN = re.compile(r"(?:notes|memory|readme|claude|agents|gemini|con|prn|aux|nul|com\d|lpt\d)(?:-\d+)?|")


def moves(notes: Iterable[Note], headings: dict[str, str], index: Index) -> Iterator[Step]:
    by_file: dict[str, list[Note]] = {}
    for note in notes:
        if not note.pinned and headings[note.id] == layout.title_for(note.scope):
            by_file.setdefault(note.file, []).append(note)
    topic_files = _TopicFiles(index)
    for path, found in sorted(by_file.items()):
        folder, _, name = path.rpartition("/")
        scope = found[0].scope
        if len(found) > CROWDED and folder == layout.folder_for(scope) and _UNSORTED.fullmatch(name):
            for topic, group in _by_topic(found).items():
                target = topic_files.place(f"{folder}/{topic}", scope, len(group))
                reason = f"{len(group)} notes of a crowded file share a topic"
                yield Step("move", reason, file=path, into=target, moved=[note.id for note in group])


def _by_topic(notes: list[Note]) -> dict[str, list[Note]]:
    tags = Counter(slug for note in notes for slug in {*map(_slug, note.tags)} if not _TAKEN.fullmatch(slug))
    # A tag that nearly all have tells none of them apart.
    useful = {tag: n for tag, n in tags.items() if _SMALLEST_TOPIC <= n <= 0.9 * len(notes)}
    groups: dict[str, list[Note]] = {}
    for note in notes:
        own = Counter({slug: useful[slug] for slug in map(_slug, note.tags) if slug in useful})
        votes = own or Counter(filter(None, map(_TOPIC_OF.get, words(note.text.lower()))))
        if votes:
            groups.setdefault(votes.most_common(1)[0][0], []).append(note)
    return {topic: group for topic, group in sorted(groups.items()) if len(group) >= _SMALLEST_TOPIC}


def _slug(tag: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", tag.lower())[:40].strip("-")


class _TopicFiles:
    """Which file of a topic has room."""

    def __init__(self, index: Index) -> None:
        self._sizes = Counter(index.file_sizes())
        self._owners = index.file_scopes()
        self._closed = index.held_files()
        # On some systems another spelling is the same file.
        self._closed |= {path.lower() for path in self._owners if not path.islower()}

    def place(self, stem: str, scope: str, size: int) -> str:
        paths = (f"{stem}.md" if number == 1 else f"{stem}-{number}.md" for number in count(1))
        path = next(path for path in paths if self._fits(path, scope, size))
        self._sizes[path] += size
        return path

    def _fits(self, path: str, scope: str, size: int) -> bool:
        has_room = not self._sizes[path] or self._sizes[path] + size <= layout.NOTES_PER_FILE
        return has_room and path not in self._closed and self._owners.get(path, scope) == scope
