"""The copies that file-sync services and file managers leave beside a memory file. Reading one doubles notes."""

import posixpath
import re
from collections.abc import Collection, Mapping

from stilltrue.note import Note, text_hash
from stilltrue.store.document import Document
from stilltrue.store.records import PURGED
from stilltrue.store.store import Store

COPY_OF = "it is a copy of "
# What a file's name adds to its neighbour's. First our own: `notes-2`, and a sync's second version.
_OURS = r"-?\d{1,4}|\.clash-\w+"
# "notes (Sam's conflicted copy)", "notes.sync-conflict-20270101-120000": nobody names a topic so.
_GENERATED = r"\(|\d{6}"
# "notes copy", "notes.bak", but not "staging-eu".
_UNUSUAL = r"[ .]"


def originals(store: Store, documents: Mapping[str, Document], rereading: Collection[str]) -> dict[str, str]:
    """By the path of each copy among `documents`, the file that it was made from. A served file is never a copy."""
    served = store.index.signatures().keys() - store.index.problems().keys()
    others = sorted(served.difference(rereading).union(documents))
    found = {}
    for path in documents.keys() - served:
        for other in others:
            if addition := _name_addition(path, other):
                theirs = documents[other].notes() if other in documents else store.index.notes_in_file(other)
                if _is_copy(documents[path].notes(), _texts(theirs) | _withdrawn(store), addition):
                    found[path] = other
                    break
    return found


def _name_addition(path: str, other: str) -> str:
    """Empty unless `other` is in the same folder, and its name is a part of this one's."""
    folder, name = posixpath.split(path.lower().removesuffix(".md"))
    other_folder, stem = posixpath.split(other.lower().removesuffix(".md"))
    addition = name.replace(stem, "", 1)
    return "" if folder != other_folder or addition == name or re.fullmatch(_OURS, addition) else addition


def _is_copy(notes: list[Note], known: Collection[tuple[str, str]], addition: str) -> bool:
    """The less a name looks chosen by a person, the fewer notes the two files need to share."""
    is_generated = bool(re.search(_GENERATED, addition))
    evidence = notes if is_generated or re.search(_UNUSUAL, addition) else [note for note in notes if note.id]
    shared = len(_texts(evidence).intersection(known))
    return shared > 0 and (is_generated or shared * 2 >= len(notes))


def _texts(notes: list[Note]) -> set[tuple[str, str]]:
    return {(note.scope, text_hash(note.text)) for note in notes}


def _withdrawn(store: Store) -> set[tuple[str, str]]:
    """An old copy still has the notes that were taken out of its original since."""
    texts = {(each.workspace or "", each.hash) for each in store.tombstones() if each.reason != PURGED}
    return texts | _texts(store.private.notes("retracted"))
