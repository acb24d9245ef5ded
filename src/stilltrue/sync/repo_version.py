"""One version of some memory files, read as notes that can be followed from version to version."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count
from typing import NamedTuple

from stilltrue.note import Note, derived_id
from stilltrue.store.document import Block, Document
from stilltrue.sync.merge3 import merge_sequences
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
        for path in documents.keys() & (base.documents.keys() if base else ()):
            self._follow_rewordings(path, base or self)

    def outline(self, path: str) -> list[str]:
        return outline(self.documents.get(path))

    def _add(self, note: Note, block: Block) -> None:
        block.id, attempts = note.id, count()
        while not block.id or block.id in self.notes:
            block.id = derived_id(note.scope, note.text, next(attempts))
        self.notes[block.id] = PlacedNote(note.but(id=block.id), block, block.id == note.id)

    def _follow_rewordings(self, path: str, base: RepoVersion) -> None:
        """A bullet with no id gets a new one when it is reworded by hand. It is known by its place and words."""
        before, after = ([block.id for block in side.documents[path].bullets] for side in (base, self))
        for kind, a, a_end, b, b_end in SequenceMatcher(None, before, after).get_opcodes():
            gone = [key for key in before[a:a_end] if key not in self.notes]
            new = [key for key in after[b:b_end] if key not in base.notes and not self.notes[key].stamped]
            if kind != "replace":
                continue
            old_texts = [base.notes[key].note.text for key in gone]
            for was, now in rewording.pairs(old_texts, [self.notes[key].note.text for key in new]).items():
                if new[now] in self.notes and gone[was] not in self.notes:
                    self.notes[gone[was]] = self.notes.pop(new[now])
                    self.notes[gone[was]].block.id = gone[was]


def outline(document: Document | None) -> list[str]:
    """A file's lines of prose, with a token in the place of each note."""
    return [token(block) for block in document.blocks] if document else []


def token(block: Block) -> str:
    return _NOTE + block.id if block.is_note else block.lines[0]


def prose(tokens: Sequence[str]) -> list[str]:
    return [line for line in tokens if not line.startswith(_NOTE)]


def lay_out(document: Document, base: Sequence[str], other: Sequence[str], notes: Sequence[Block]) -> None:
    """Bring the changes from outline `base` to outline `other` into a file, and make `notes` its notes."""
    own = {token(block): block for block in document.blocks}
    waiting = {token(block): block for block in notes}
    blocks = []
    for line in merge_sequences(base, other, outline(document)).items:
        if not line.startswith(_NOTE):
            blocks.append(Block([line], [""]))
        elif line in waiting:
            block = waiting.pop(line)
            blocks.append(own[line] if line in own and own[line].lines == block.lines else block)
    last = max((n + 1 for n, block in enumerate(blocks) if block.is_note), default=len(blocks))
    blocks[last:last] = waiting.values()
    # Lines that the file had already keep their own line ends.
    kinds = SequenceMatcher(None, outline(document), [token(block) for block in blocks])
    for a, b, size in kinds.get_matching_blocks():
        for n in range(size):
            if not blocks[b + n].is_note:
                blocks[b + n] = document.blocks[a + n]
    document.arrange(blocks)
