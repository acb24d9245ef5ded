"""Erasing notes from everything that this profile holds. The caller has the sync lock and the store's."""

import time
from collections.abc import Collection

from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.outside_edits import commit_files, follow_write, refresh, take_purge
from stilltrue.note import Note, text_hash
from stilltrue.store import bullet, records, scan
from stilltrue.store.document import Document
from stilltrue.store.history import commits, file_versions
from stilltrue.store.index_write import Index
from stilltrue.store.store import Store
from stilltrue.sync import paths, session_copy
from stilltrue.sync.purge import traces
from stilltrue.sync.purge.rewrite import Eraser, may_hold_notes, note_of, wording_id

# Private state: each id that has been purged here, with whether that ran to its end.
_PURGES = "purges"


def known_ids(store: Store) -> set[str]:
    return set(store.private.all(_PURGES))


def unfinished(store: Store, *lists: bytes | None) -> set[str]:
    """The ids that have yet to be erased here: of a purge that was cut short, or in these lists of purges."""
    done = store.private.all(_PURGES)
    lists = (store.repo.read(scan.PURGED), *lists)
    listed = {record["id"] for data in lists for record in records.parse(data)}
    return {name for name in {*done, *listed} if not done.get(name) and bullet.ID.fullmatch(name)}


def related_ids(store: Store, note_id: str) -> dict[str, bool]:
    """The note's id, and the others under which one of its texts lingers though it is not active.

    With each comes whether git history has it.
    """
    reader = Eraser(())
    history = commits(store.repo, ["--all"]) if store.repo.head() else []
    for _, path, data in file_versions(store.repo, history, may_hold_notes):
        reader.from_file(path, data)
    committed = {name for note in reader.seen.values() for name in (note.id, wording_id(note))}
    for path, data in _memory_files(store).items():
        reader.from_file(path, data)
    named = [(note.id or wording_id(note), note) for note in reader.seen.values()]
    named += [(note.id, note) for note in store.private.notes()]
    own = [note for name, note in named if name == note_id] + store.index.notes_by_id([note_id])
    if not own:
        return {}
    hashes = {text_hash(note.text) for note in own if note.text}
    ids = {note_id}
    for name, note in named:
        if note.supersedes == note_id or (text_hash(note.text) in hashes and (note.id or note.file)):
            active = store.index.note(name)
            if not active:
                ids.add(name)
            elif text_hash(active.text) not in hashes and note.file:
                ids.add(wording_id(note))  # A copy of that note's bullet, which was then given this text.
    return {name: name in committed for name in ids}


def erase(store: Store, ids: Collection[str]) -> Eraser:
    """Each step can be repeated, so running this again finishes what a crash cut short."""
    repo, eraser = store.repo, Eraser(ids)
    _give_copies_ids(store, ids)
    store.private.put(_PURGES, dict.fromkeys(ids, False))
    moved = eraser.from_history(repo, ["--all"]) if repo.head() else {}
    written = {
        path: erased
        for path, data in _memory_files(store).items()
        if (erased := eraser.from_file(path, data)) != data
    }
    private_notes = [note for note in store.private.notes() if note.id in ids or note.supersedes in ids]
    notes = [*eraser.erased, *private_notes]
    # What quotes the texts goes first, as a second run would no longer know them.
    quotes = traces.quotes_of(notes)
    traces.scrub_files(store.settings.private, ids, quotes)
    for copy in session_copy.all_open(store.settings):
        copy.erase(lambda path, data: traces.without(eraser.from_file(path, data), quotes))
    _forget(store, ids, notes, quotes)
    take_purge(store, {*ids, *(note.id for note in notes if note.supersedes in ids)}, moved, written)
    store.private.compact()
    if repo.exists():
        traces.prune_git(repo)
    store.close_index()
    Index.delete(store.settings)
    refresh(store)
    store.private.put(_PURGES, dict.fromkeys(ids, True))
    return eraser


def publish(store: Store, ids: Collection[str]) -> None:
    """List the ids in the repo, so that each machine that syncs erases them too. The list has no text or hash."""
    listed = records.parse(store.repo.read(scan.PURGED))
    new = [{"id": name, "hash": ""} for name in sorted(set(ids) - {record["id"] for record in listed})]
    if new:
        written = {scan.PURGED: records.render([*listed, *new])}
        commit_files(store, f"Purge {', '.join(record['id'] for record in new)}", {}, written)


def still_quoting(store: Store, notes: Collection[Note]) -> list[str]:
    """The repo's files in which another note, or prose, has one of these texts."""
    quotes = traces.quotes_of(notes)
    found = paths.working_files(store.repo.folder, store.repo.tree())
    return sorted(path for path in found if any(map((store.repo.read(path) or b"").__contains__, quotes)))


def check_possible(store: Store) -> None:
    """Refuse where the old history could only be removed by destroying work of the person's."""
    repo = store.repo
    if not repo.exists():
        return
    obstacle = repo.obstacle()
    if repo.git("for-each-ref", "refs/stash"):
        obstacle = f"{repo.folder} has a git stash, which a purge would destroy. Apply or drop it first."
    elif repo.git("worktree", "list", "--porcelain").count(b"\nworktree "):
        obstacle = f"{repo.folder} has other worktrees, which would keep the note. Remove them first."
    if obstacle:
        raise StilltrueError("repo-busy", obstacle)


def _memory_files(store: Store) -> dict[str, bytes]:
    found = paths.working_files(store.repo.folder, ())
    return {path: store.repo.read(path) or b"" for path in filter(may_hold_notes, found)}


def _give_copies_ids(store: Store, ids: Collection[str]) -> None:
    """A bullet that was copied by hand and reworded is another note, though it still states the same id."""
    gate, broken = Gate(store, "Give copied notes their own ids"), store.index.problems()
    for path, data in _memory_files(store).items():
        if scan.holds_notes(path) and path not in broken:
            document = Document(path, data)
            lines = {block.line for block in document.bullets if note_of(document, block).id in ids}
            for note in store.index.notes_in_file(path) if lines else ():
                if note.line in lines and note.id not in ids:
                    gate.rewrite(note)
    follow_write(store, gate.close())


def _forget(store: Store, ids: Collection[str], notes: Collection[Note], quotes: Collection[bytes]) -> None:
    """Leave only each text's hash in private state, so that no import or extraction brings it back."""
    texts = [(each.id, each.hash, each.workspace) for each in store.tombstones() if each.id in ids]
    texts += [
        (note.id, text_hash(note.text), note.workspace) for note in notes if note.text and not note.action
    ]
    tombstones = (records.Tombstone(*text, records.PURGED, None, time.time()) for text in texts)
    by_text = {f"{each.hash} {each.workspace}": each._asdict() for each in tombstones}
    with store.private.transaction():
        store.private.forget(ids, quotes, spared=(_PURGES, records.PURGED))
        store.private.put(records.PURGED, by_text)
