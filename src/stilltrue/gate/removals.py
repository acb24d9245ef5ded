"""The notes that a hand edit, a git command or a sync took away. Each is kept and announced."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple

from stilltrue.base import notices
from stilltrue.base.days import today
from stilltrue.gate import announcements
from stilltrue.note import Note, derived_id, new_id, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields, records, scan
from stilltrue.store.document import parsed
from stilltrue.store.records import Tombstone
from stilltrue.store.store import Store
from stilltrue.text import rewording

# Private state: for each removed note, a mark that those which went with it share.
_TOGETHER = "removed-together"
# Private state: the day on which a note's text was changed in its file. Its bullet keeps the old date and origin.
REWORDED = "reworded-by-hand"


class Losses(NamedTuple):
    """`gone` has each note that is no longer served, with the tombstone that explains it, if one does.

    `reworded` has each note that was given another text with no record of that, and what it is now.
    `moved` has the active notes that changed workspace, by their old and new scope.
    """

    gone: list[tuple[Note, Tombstone | None]]
    reworded: list[tuple[Note, Note]]
    moved: dict[tuple[str, str], list[Note]]


def compare(before: Sequence[Note], after: Collection[Note], tombstones: Sequence[Tombstone]) -> Losses:
    """What became of the notes of some files."""
    by_id, texts = {note.id: note for note in after}, {_subject(note) for note in after}
    explained = defaultdict(list)
    for tombstone in tombstones:
        explained[tombstone.hash].append(tombstone)
    known = {_subject(note) for note in before}
    fresh = defaultdict(list)
    for note in after:
        if _subject(note) not in known and _is_unstamped(note):
            fresh[note.file].append(note)
    missing = [note for note in before if _subject(note) not in texts]
    unexplained = defaultdict(list)
    losses = Losses([], [], defaultdict(list))
    for note in missing:
        hashed, now = text_hash(note.text), by_id.get(note.id)
        found = next((each for each in explained[hashed] if each.covers(note)), None)
        if now and now.scope != note.scope and now.status == "active":
            losses.moved[note.scope, now.scope].append(now)
        if now and (found or text_hash(now.text) == hashed):
            continue
        if now:
            losses.reworded.append((note, now))
        elif not found and _is_unstamped(note):
            unexplained[note.file].append(note)
        else:
            losses.gone.append((note, found))
    for file, notes in unexplained.items():
        edits = rewording.pairs([note.text for note in notes], [note.text for note in fresh[file]])
        losses.reworded.extend((notes[old], fresh[file][new]) for old, new in edits.items())
        losses.gone.extend((note, None) for old, note in enumerate(notes) if old not in edits)
    return losses


def served_in(store: Store, contents: Mapping[str, bytes]) -> list[Note]:
    """The notes in this version of some files that this machine has let in."""
    found = notes_in(contents)
    admitted = store.private.admitted_among(list(found))
    return [note for fingerprint, note in found.items() if fingerprint in admitted]


def notes_in(contents: Mapping[str, bytes]) -> dict[str, Note]:
    """By the fingerprint of each one's bullet."""
    found = {}
    for document in filter(None, starmap(parsed, contents.items())):
        for block in document.bullets:
            note = document.note(block)
            found[document.fingerprint(block)] = note.but(id=note.id or derived_id(note.scope, note.text))
    return found


def keep_and_announce(store: Store, losses: Losses, new_lines: Collection[str]) -> None:
    """`new_lines` has the ids of the bullets that this machine has never seen before."""
    gone, reworded = list(losses.gone), []
    for old, now in losses.reworded:
        if now.id in new_lines:
            reworded.append(old)
        elif now.status == "active":
            # An old buffer or a reset has put an earlier line back, and the history may not have this one.
            note_id = derived_id(old.scope, old.id + old.text) if now.id == old.id else old.id
            gone.append((old.but(id=note_id), None))
    purged = {record["id"] for record in records.parse(store.repo.read(scan.PURGED))}
    news: dict[str, list[Note]] = defaultdict(list)
    store.record_homes({note.id: note.file for note, _ in gone if note.file})
    with store.private.transaction():
        for note, tombstone in gone:
            if _is_accounted_for(store, note) or note.id in purged:
                continue
            reason = tombstone.reason if tombstone else records.REMOVED
            news[_kind(reason)].append(note)
            if reason != "quarantined":
                store.private.save_notes([fields.retracted(note, "retracted" if screen(reason) else reason)])
        store.private.put(REWORDED, {now.id: today() for _, now in losses.reworded if now.id in new_lines})
        for kind, notes in news.items():
            store.private.put(_TOGETHER, dict.fromkeys((note.id for note in notes), f"{kind} {time.time()}"))
            announcements.announce(store, kind, notes)
    announcements.announce(store, "reworded", reworded)
    for scopes, notes in losses.moved.items():
        origin, target = (notices.excerpt(scope) or "the global notes" for scope in scopes)
        announcements.announce(store, "moved", notes, f"from {origin} to {target}")


def settle_returns(store: Store) -> None:
    """The copy of a withdrawn note is out of date once the note is back, unless it is back in an older wording."""
    ids = list(filter(store.index.file_of, store.private.withdrawn_ids()))
    returned = store.index.notes_by_id(ids)
    announcements.announce(store, "returned", returned)
    copies = filter(None, map(store.private.note, ids))
    if removed := [copy for copy in copies if copy.reasons == (records.REMOVED,)]:
        keep_and_announce(store, compare(removed, returned, store.tombstones()), ())
    store.private.delete_notes(ids)


def keep_copies(store: Store, ids: Collection[str]) -> dict[str, str]:
    """Whoever can push can list a purge. So each note stays private, under a new id, until the person decides."""
    notes = [*store.index.notes_by_id(list(ids)), *(note for note in store.private.notes() if note.id in ids)]
    copies = {}
    for note in (each for each in notes if each.text):
        copy = note.but(id=new_id(), file="", line=0)
        # An agent may read a retracted note, and no quarantined one.
        copies[note.id] = copy if fields.is_hidden(note) else fields.retracted(copy, "purged on the remote")
    store.private.save_notes(copies.values())
    return {name: copy.id for name, copy in copies.items()}


def removed_with(store: Store, note: Note) -> list[Note]:
    """The notes that went at the same time and in the same way as this one, and are still gone."""
    marks = store.private.all(_TOGETHER)
    if note.id not in marks:
        return [note]
    return [each for each in store.notes("retracted") if marks.get(each.id) == marks[note.id]]


def _is_accounted_for(store: Store, note: Note) -> bool:
    """Whether its text is served from elsewhere, or private state has it already."""
    kept = store.private.note(note.id)
    return bool(
        store.index.notes_with_hash(text_hash(note.text), [note.scope])
        or store.index.file_of(note.id)
        or (kept and (kept.status != "retracted" or kept.text in ("", note.text)))
    )


def _kind(reason: str) -> str:
    if reason.startswith(records.DREAMT):
        return "dream"
    return reason if reason in (records.REMOVED, "quarantined") else "retracted"


def _subject(note: Note) -> tuple[str, str]:
    return note.scope, text_hash(note.text)


def _is_unstamped(note: Note) -> bool:
    """Such a note gets another id when it is reworded, and is known only by its file and its words."""
    return note.id == derived_id(note.scope, note.text)
