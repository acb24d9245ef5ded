"""The notes that a new statement contradicts."""

from __future__ import annotations

import re
from collections.abc import Iterable

from stilltrue.note import Note
from stilltrue.store.index_write import Index
from stilltrue.text.sameness import plain_form

_WORD = re.compile(r"`[^`]+`|[\w$~/@][\w'./:@+-]*[\w/]|\w")
_CHANGE = frozenset({"now", "actually", "instead", "always"})
_VALUE = re.compile(r"`.*|.*[\d./_:@].*|[A-Z].*")
# The word between two things whose order is the point.
_DIRECTED = frozenset({"to", "into", "onto", "over", "before", "after", "not", "than", "then", "para"})
_IS_NOW = re.compile(r"\b(?:is|are) now\b|\bnow\W*$", re.I)
# What stands before a name: "is kestrel", "is called kestrel".
_NAMING = frozenset({"is", "are", "called", "named"})
# The ending of a word that describes, and so is no rival of a name.
_DESCRIBES = re.compile(r"(?:ed|ing|ly|er|ble)$")
_FEWEST_SHARED = 2


def contradicted(index: Index, note: Note, active: Iterable[Note], *, changed: bool = False) -> list[Note]:
    """The active notes of its scope that say otherwise. With `changed`, also those that differ in one value."""
    ids = set(index.disagreeing(note))
    start = [word.lower() for word in _words(note.text)[:2]]

    def says_otherwise(old: Note) -> bool:
        if old.id == note.id or bool(old.workspace) != bool(note.workspace):
            return False
        # Splitting every note into words would take too long.
        return all(word in old.text.lower() for word in start) and _replaces(note.text, old.text, changed)

    return [old for old in active if old.id in ids or says_otherwise(old)]


def _replaces(text: str, earlier: str, changed: bool) -> bool:
    new, old = _words(text), _words(earlier)
    has_new_value = _revalues(new, old) or (bool(_IS_NOW.search(text)) and _renames(new, old))
    return (_reverses(new, old) or (changed and has_new_value)) and plain_form(text) != plain_form(earlier)


def _renames(new: list[str], old: list[str]) -> bool:
    """ "The staging server is osprey" against "the staging server is kestrel"."""
    value, earlier = _differing(new, old)
    if not (len(new) > _FEWEST_SHARED and value == new[-1:] and earlier == old[-1:] and new[-2] in _NAMING):
        return False
    shapes = {(_kind(word), word.islower(), bool(_DESCRIBES.search(word))) for word in value + earlier}
    return len(shapes) == 1


def _kind(word: str) -> str:
    if word.replace(".", "").isdigit():
        return "number"
    return "name" if word[0] == "`" or re.search(r"[\d/]", word) else ""


def _words(text: str) -> list[str]:
    found = [word for word in _WORD.findall(text) if word.lower() not in _CHANGE]
    return [word.lower() for word in found[:1]] + found[1:]


def _differing(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    """What is left of each without the words that both start and end with."""
    while one and other and one[0].lower() == other[0].lower():
        one, other = one[1:], other[1:]
    while one and other and one[-1].lower() == other[-1].lower():
        one, other = one[:-1], other[:-1]
    return one, other


def _reverses(new: list[str], old: list[str]) -> bool:
    """ "From staging to production" against "from production to staging"."""
    new, old = _differing(new, old)
    return sorted(new) == sorted(old) and not _DIRECTED.isdisjoint(new)


def _revalues(new: list[str], old: list[str]) -> bool:
    """ "The log level is WARNING" against "the log level is INFO". What differs must not be the subject."""
    value, earlier = _differing(new, old)
    if not (0 < len(value) <= 2 and 0 < len(earlier) <= 2 and all(map(_VALUE.fullmatch, value + earlier))):
        return False
    before = new[: new.index(value[0])]
    has_verb = len(before) + len(value) == len(new) or not {"is", "are"}.isdisjoint(before)
    return len(before) >= _FEWEST_SHARED and has_verb and bool(_kind(value[0])) == bool(_kind(earlier[0]))
