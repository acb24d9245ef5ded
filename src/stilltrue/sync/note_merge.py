"""What becomes of each note when two versions of the memory meet."""

from collections import defaultdict
from collections.abc import Sequence

from stilltrue.note import Note, derived_id, text_hash
from stilltrue.store.conflicts import STATED
from stilltrue.store.document import Block
from stilltrue.store.records import DREAMT, Tombstone
from stilltrue.sync.merge3 import merge_sets, pick
from stilltrue.sync.repo_version import PlacedNote, RepoVersion

_SETS = ("tags", "sources", "specs", "extra", "paths", "when")
_VALUES = ("text", "origin", "pinned", "added", "updated", "file")


class NoteMerge:
    """`notes` has the survivors by key, each with the `file` that it goes in.

    Where a tie must be broken, theirs wins: other machines may have seen it already.
    """

    def __init__(
        self, base: RepoVersion, ours: RepoVersion, theirs: RepoVersion, tombstones: Sequence[Tombstone]
    ) -> None:
        self.notes: dict[str, PlacedNote] = {}
        self._documents = {**ours.documents, **theirs.documents}
        self._clashes: dict[str, str] = {}
        self._tombstones: dict[str, set[Tombstone]] = defaultdict(set)
        for tombstone in tombstones:
            self._tombstones[tombstone.hash].add(tombstone)
        for key in {**theirs.notes, **ours.notes}:
            self._merge_note(key, base.notes.get(key), ours.notes.get(key), theirs.notes.get(key))
        for side in (ours, theirs):
            self._revert_outdated_dreams(base, side)
        self._merge_same_texts(base, ours, theirs)
        self._drop_retracted()

    @property
    def clashes(self) -> list[str]:
        """The ids of the notes that both sides reworded."""
        pairs = self._clashes.items()
        return [self.notes[key].note.id for key, copy in pairs if key in self.notes and copy in self.notes]

    def _merge_note(
        self, key: str, base: PlacedNote | None, ours: PlacedNote | None, theirs: PlacedNote | None
    ) -> None:
        if not (ours and theirs):
            kept = ours or theirs
            # A retraction is of one wording. A new wording that was written meanwhile stays.
            if kept and not (base and text_hash(base.note.text) == text_hash(kept.note.text)):
                self.notes[key] = kept
        elif ours.reads_as(theirs) or (base and (base.reads_as(ours) or base.reads_as(theirs))):
            kept = ours if base and base.reads_as(theirs) else theirs
            file = pick(base and base.note.file, ours.note.file, theirs.note.file)
            self.notes[key] = kept._replace(note=kept.note.but(file=file))
        elif _clash(base, ours, theirs):
            self.notes[key] = theirs
            copy = derived_id(ours.note.scope, key + ours.note.text)
            extra = (*ours.note.extra, (STATED, theirs.note.id))
            self.notes[copy] = self._rendered(copy, ours.note.but(id=copy, extra=extra), ours)
            self._clashes[key] = copy
        else:
            note = _combined(base.note if base else None, ours.note, theirs.note)
            worded = theirs if note.text == theirs.note.text else ours
            self.notes[key] = self._rendered(key, note.but(id=key), worded)

    def _revert_outdated_dreams(self, base: RepoVersion, side: RepoVersion) -> None:
        """Keep the notes that a dream took away without knowing what this side did."""
        for key, bullet in side.notes.items():
            for tombstone in self._tombstones_against(bullet.note):
                lost_keeper = tombstone.successor in base.notes and tombstone.successor not in side.notes
                is_outdated = lost_keeper or _newly_pinned_or_stated(base.notes.get(key), bullet)
                if is_outdated and tombstone.reason.startswith(DREAMT):
                    self.notes.setdefault(key, bullet)
                    self._tombstones[tombstone.hash].remove(tombstone)

    def _drop_retracted(self) -> None:
        against = {key: self._tombstones_against(bullet.note) for key, bullet in self.notes.items()}
        surviving = {self.notes[key].note.id for key, found in against.items() if not found}
        for key, found in against.items():
            # A note gives way to its successor only where that has arrived, or else both would be lost.
            if any(not each.successor or each.successor in surviving for each in found):
                del self.notes[key]

    def _tombstones_against(self, note: Note) -> list[Tombstone]:
        return [each for each in self._tombstones[text_hash(note.text)] if each.covers(note)]

    def _merge_same_texts(self, base: RepoVersion, ours: RepoVersion, theirs: RepoVersion) -> None:
        """A text that both sides added is one note, with the sources of both."""
        published = {
            _subject(bullet.note): key
            for key, bullet in theirs.notes.items()
            if key not in base.notes and key not in ours.notes
        }
        for key, bullet in ours.notes.items() if published else ():
            their_key = published.get(_subject(bullet.note))
            if their_key and key not in base.notes and key not in theirs.notes:
                del self.notes[key]
                kept = self.notes[their_key]
                note = _combined(None, bullet.note, kept.note)
                if note != kept.note:
                    self.notes[their_key] = self._rendered(their_key, note, kept)

    def _rendered(self, key: str, note: Note, earlier: PlacedNote) -> PlacedNote:
        block = Block([], [], is_note=True)
        self._documents[note.file].rewrite(block, note, earlier.block.lines)
        block.id = key
        return PlacedNote(note, block, True)


def _newly_pinned_or_stated(base: PlacedNote | None, now: PlacedNote) -> bool:
    """Whether the person has pinned or stated a note since the two sides parted."""
    was_pinned, was_stated = (base.note.pinned, base.note.origin == "user") if base else (False, False)
    return (now.note.pinned and not was_pinned) or (now.note.origin == "user" and not was_stated)


def _clash(base: PlacedNote | None, ours: PlacedNote, theirs: PlacedNote) -> bool:
    """Whether each side has a wording of its own. A change of case or spacing is none."""
    hashes = [text_hash(side.note.text) for side in (base, ours, theirs) if side]
    return len(set(hashes)) == len(hashes)


def _subject(note: Note) -> tuple[str, str]:
    return note.scope, text_hash(note.text)


def _combined(base: Note | None, ours: Note, theirs: Note) -> Note:
    """Field by field. With no base, nothing counts as removed."""
    sets = {
        name: merge_sets(getattr(base, name, ()), getattr(ours, name), getattr(theirs, name))
        for name in _SETS
    }
    if base:
        values = {name: pick(*(getattr(side, name) for side in (base, ours, theirs))) for name in _VALUES}
        if text_hash(theirs.text) == text_hash(base.text) != text_hash(ours.text):
            values["text"] = ours.text
        return theirs.but(**sets, **values)
    pinned = {"pinned": True, "file": ours.file} if ours.pinned and not theirs.pinned else {}
    return theirs.but(origin="user" if ours.origin == "user" else theirs.origin, **sets, **pinned)
