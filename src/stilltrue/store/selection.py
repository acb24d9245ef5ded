"""Which notes a person is looking for. Unlike recall it ranks nothing: a note has every word or is left out."""

from stilltrue.note import Note
from stilltrue.store.index_read import Catalog, Row
from stilltrue.text.fold import fold


def tags_in_use(catalog: Catalog) -> list[str]:
    query = "SELECT DISTINCT value FROM notes, json_each(tags) WHERE tags != '[]' ORDER BY value"
    return [tag for (tag,) in catalog.db.execute(query)]


class Selection:
    """Words match any part of a note's text, id or tags, whatever their case and accents."""

    def __init__(self, words: str = "", origin: str = "", tag: str = "", pinned: bool = False) -> None:
        self._words = set(fold(words).split())
        self._origin = origin
        self._tag = fold(tag)
        self._pinned = pinned

    def admits(self, note: Note | Row) -> bool:
        if self._origin not in ("", note.origin) or (self._pinned and not note.pinned):
            return False
        if self._tag and self._tag not in map(fold, note.tags):
            return False
        whole = fold(" ".join((note.id, note.text, *note.tags))) if self._words else ""
        return all(word in whole for word in self._words)
