"""The notes that a new statement contradicts."""

import re
from collections.abc import Iterable

from stilltrue.note import Note
from stilltrue.store.conflicts import disagreeing
from stilltrue.store.index_write import Index

_WORD = re.compile(r"`[^`]+`|[\w$~/@][\w'./:@+-]*[\w/]|\w")
_CHANGE = frozenset({"now", "actually", "instead", "always"})
# The word between two things whose order is the point.
_DIRECTED = frozenset({"to", "into", "onto", "over", "before", "after", "not", "than", "then", "para"})
_IS_NOW = re.compile(r"\b(?:is|are) now\b|\bnow\W*$", re.I)
# What stands before a name: "is kestrel", "is called kestrel".
_NAMING = frozenset({"is", "are", "called", "named"})
# The ending of a word that describes, and so is no rival of a name.
_DESCRIBES = re.compile(r"(?:ed|ing|ly|er|ble)$")
_FEWEST_SHARED = 2


def contradicted(index: Index, note: Note, active: Iterable[Note], *, changed: bool = False) -> list[Note]:
    """The active notes of its scope that say otherwise. With `changed`, also those that give a thing another name."""
    ids, new = set(disagreeing(index.db, note)), _words(note.text)
    may_rename = changed and bool(_IS_NOW.search(note.text))

    def says_otherwise(old: Note) -> bool:
        # Splitting every note into words would take too long.
        if bool(old.workspace) != bool(note.workspace) or not all(
            word.lower() in old.text.lower() for word in new[:2]
        ):
            return False
        return _reverses(new, _words(old.text)) or (may_rename and _renames(new, _words(old.text)))

    return [old for old in active if old.id in ids or says_otherwise(old)]


def _words(text: str) -> list[str]:
    found = [word for word in _WORD.findall(text) if word.lower() not in _CHANGE]
    return [word.lower() for word in found[:1]] + found[1:]


def _renames(new: list[str], old: list[str]) -> bool:
    """ "The staging server is osprey" against "the staging server is kestrel"."""
    if len(new) <= _FEWEST_SHARED or new == old or new[:-1] != old[:-1] or new[-2] not in _NAMING:
        return False
    shapes = {(word.isalpha(), word.islower(), bool(_DESCRIBES.search(word))) for word in (new[-1], old[-1])}
    return len(shapes) == 1


def _reverses(new: list[str], old: list[str]) -> bool:
    """ "From staging to production" against "from production to staging": two words change sides."""
    moved = [at for at, (word, earlier) in enumerate(zip(new, old, strict=False)) if word != earlier]
    return (
        sorted(new) == sorted(old) and len(moved) == 2 and not _DIRECTED.isdisjoint(new[moved[0] : moved[1]])
    )
