"""One version of some memory files, read as notes that can be followed from version to version."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from stilltrue.note import Note, derived_id
from stilltrue.store.document import Block, Document
from stilltrue.sync.merge3 import merge_lines
from stilltrue.text import rewording

# A note stands in a file's outline as this mark and its key. No line of a memory file can hold the mark.
_NOTE = "\0"


class PlacedNote(NamedTuple):
    """`note.id` is the id that the store gives it, whether or not `stamped` in the file."""

    note: Note
    block: Block
    stamped: bool

    def reads_as(self, other: PlacedNote) -> bool:
        return self.block.lines == other.block.lines


class RepoVersion:
    """`notes` are by key, which is also each block's `id`: the note's id in the version that it descends from."""

    def __init__(self, documents: Mapping[str, Document], base: RepoVersion | None = None) -> None:
        self.documents = documents
        self.notes: dict[str, PlacedNote] = {}
        for path in sorted(documents, key=lambda path: (len(path), path)):
            for block in documents[path].bullets:
                self._add(documents[path].note(block), block)
        if base:
            for path in documents.keys() & base.documents.keys():
                self._follow_rewordings(path, base)

    def outline(self, path: str) -> list[str]:
        return outline(self.documents.get(path))

    def _add(self, note: Note, block: Block) -> None:
        block.id, attempts = note.id, count()
        while not block.id or block.id in self.notes:
            block.id = derived_id(note.scope, note.text, next(attempts))
        self.notes[block.id] = PlacedNote(note.but(id=block.id), block, block.id == note.id)

    def _follow_rewordings(self, path: str, base: RepoVersion) -> None:
        """A bullet with no id gets a new one when it is reworded by hand. It is known by its file and words."""
        gone = [block.id for block in base.documents[path].bullets if block.id not in self.notes]
        new = [block.id for block in self.documents[path].bullets if block.id not in base.notes]
        new = [key for key in new if not self.notes[key].stamped]
        texts = [base.notes[key].note.text for key in gone], [self.notes[key].note.text for key in new]
        for was, now in rewording.pairs(*texts).items():
            self.notes[gone[was]] = self.notes.pop(new[now])
            self.notes[gone[was]].block.id = gone[was]


def outline(document: Document | None) -> list[str]:
    """A file's lines of prose, with a token in the place of each note."""
    return [token(block) for block in document.blocks] if document else []


def token(block: Block) -> str:
    return _NOTE + block.id if block.is_note else block.text


def prose(tokens: Sequence[str]) -> list[str]:
    return [line for line in tokens if not line.startswith(_NOTE)]


def lay_out(document: Document, base: list[str], other: list[str], notes: Sequence[Block]) -> None:
    """Bring the changes from outline `base` to outline `other` into a file, and make `notes` its notes."""
    # The file's own blocks keep their line ends.
    own: dict[str, list[Block]] = defaultdict(list)
    for block in document.blocks:
        own[token(block)].append(block)
    waiting = {token(block): block for block in notes}
    blocks = []
    for line in merge_lines(base, other, outline(document))[0]:
        if not line.startswith(_NOTE):
            lines = line.split("\n")
            blocks.append(own[line].pop(0) if own[line] else Block(lines, [""] * len(lines)))
        elif note := waiting.pop(line, None):
            blocks.append(next((block for block in own[line] if block.lines == note.lines), note))
    last = max((n + 1 for n, block in enumerate(blocks) if block.is_note), default=len(blocks))
    blocks[last:last] = waiting.values()
    document.arrange(blocks)
