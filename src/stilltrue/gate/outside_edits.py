"""From the repo's files to the index: edits made outside stilltrue are screened on their way in."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from typing import NamedTuple

from stilltrue.base import files, log
from stilltrue.checks.spec import is_cited, is_derived
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.errors import StilltrueError
from stilltrue.gate import announcements, policy
from stilltrue.note import Note, derived_id, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields, index_write, records, scan
from stilltrue.store.change import Change
from stilltrue.store.document import Block, Document
from stilltrue.store.index_write import IndexEntry
from stilltrue.store.repo import Contents
from stilltrue.store.store import Store

_MAX_FILE_BYTES = 64 << 20
_SHORT_ID = 16  # characters: too few for a token or an order


class _Bullet(NamedTuple):
    note: Note
    block: Block
    fingerprint: str
    admitted: bool


class Intake:
    """Indexes some files of the repo again. The caller holds the lock.

    Afterwards `clean` has the contents of those that may be committed.
    """

    def __init__(self, store: Store) -> None:
        self.clean: dict[str, bytes | None] = {}
        self._store = store
        self._index = store.index
        self._leaving: set[str] = set()
        self._bullets: list[_Bullet] = []
        self._withheld: list[Note] = []
        self._admitted: list[str] = []
        self._arrived: list[Note] = []
        self._taken: set[str] = set()
        self._rederived: set[str] = set()

    def read(self, paths: Iterable[str]) -> None:
        private, wanted = self._store.private, set(paths)
        with self._index.transaction():
            if scan.FORMAT in wanted:
                records.check_format(self._load(scan.FORMAT), self._store.settings.repo)
            if scan.SIDECAR in wanted:
                wanted |= self._read_sidecar()
            wanted = {path for path in wanted if scan.holds_notes(path)}
            earlier = {note.id for note in private.withheld() if note.file in wanted}
            for path in sorted(wanted, key=lambda path: (len(path), path)):
                self._read_file(path)
            # Of two bullets with one id, the one that we wrote keeps it.
            self._bullets.sort(key=lambda bullet: not bullet.admitted)
            entries = [entry for bullet in self._bullets if (entry := self._enter(bullet))]
            self._index.exchange(self._leaving, index_write.oldest_first(entries, self._index, private))
            for path in {note.file for note in self._withheld}:
                self._index.hold_file(path)
                del self.clean[path]
            with private.transaction():
                private.drop_held(earlier)
                private.admit(self._admitted)
                index_write.save_order(self._index, private)
                for note in self._withheld:
                    private.hold(note, text_hash(note.text))
        self._index.adopt_aliases(self._store.settings)
        announcements.announce(self._store.settings.private, "external", self._arrived)
        announcements.announce_withheld(
            self._store.settings.private, [n for n in self._withheld if n.id not in earlier]
        )

    def _load(self, path: str) -> bytes | None:
        # The signature is taken first: an edit made during the read is then found by the next scan.
        self._index.set_file(path, files.signature(self._store.repo.path(path)))
        return self._store.repo.read(path)

    def _read_sidecar(self) -> set[str]:
        """Returns the files whose notes gain or lose derived checks."""
        self._rederived = self._index.set_sidecar(records.parse(self._load(scan.SIDECAR)))
        return {path for note_id in self._rederived if (path := self._index.file_of(note_id))}

    def _read_file(self, path: str) -> None:
        where = self._store.repo.path(path)
        signature = files.signature(where)
        before: dict[tuple[str, str], list[tuple[str, int]]] = {}
        for placed in self._index.placed(path):
            self._leaving.add(placed.id)
            if placed.id not in self._rederived:
                before.setdefault((placed.fingerprint, placed.heading), []).append((placed.id, placed.line))
        try:
            data = _contents(where) if signature else None
            document = Document(path, data or b"")
        except (OSError, ValueError) as error:
            problem = (error.strerror if isinstance(error, OSError) else None) or str(error)
            self._index.set_file(path, signature, problem=problem, held=True)
            announcements.announce_broken(self._store.settings.private, path, problem)
            return
        self._index.set_file(path, signature, document.workspace or "", document.aliases)
        self.clean[path] = data
        prose_is_clean = self._screen_prose(document)
        moved, fresh = [], []
        for block in document.bullets:
            fingerprint = document.fingerprint(block)
            block.heading = block.heading if prose_is_clean else ""
            if same := before.get((fingerprint, block.heading)):
                note_id, line = same.pop(0)
                self._leaving.discard(note_id)
                if line != block.line:
                    moved.append((block.line, note_id))
            else:
                fresh.append((block, fingerprint))
        admitted = self._store.private.admitted_among([fingerprint for _, fingerprint in fresh])
        self._bullets += [
            _Bullet(document.note(block), block, mark, mark in admitted) for block, mark in fresh
        ]
        self._index.move(moved)

    def _screen_prose(self, document: Document) -> bool:
        """Prose is never injected, but it would be pushed, and other agents read these files as they are."""
        withheld = len(self._withheld)
        for block in document.blocks:
            if not block.is_note and block.lines[0].strip() and (reasons := screen(block.lines[0])):
                if self._store.private.is_admitted(document.fingerprint(block)):
                    continue
                note = Note(
                    text=block.lines[0],
                    origin="external",
                    workspace=document.workspace,
                    file=document.path,
                    line=block.line,
                )
                self._withheld.append(
                    self._identified(note).but(status="quarantined", reasons=tuple(reasons))
                )
        return len(self._withheld) == withheld

    def _enter(self, bullet: _Bullet) -> IndexEntry | None:
        note = self._identified(bullet.note.but(id="") if _has_flagged_id(bullet.note) else bullet.note)
        # A copy is admitted under another mark, so that a rebuild still knows which bullet owns the id.
        mark = bullet.fingerprint if bullet.note.id in ("", note.id) else f"copy:{bullet.fingerprint}"
        if not (bullet.admitted or (mark != bullet.fingerprint and self._store.private.is_admitted(mark))):
            reasons = objections(note.but(id=bullet.note.id), bullet.block)
            if reasons or policy.waits(self._store.settings, "external"):
                self._withheld.append(
                    note.but(
                        status="quarantined" if reasons else "proposed", reasons=reasons, origin="external"
                    )
                )
                return None
            self._admitted.append(mark)
            self._arrived.append(note)
        specs = tuple(check for check in note.specs if not is_derived(check) or is_cited(check, note.text))
        untouched = not (bullet.admitted and bullet.note.id and specs == note.specs)
        derived = self._sidecar_checks(note)
        if derived or specs != note.specs:
            note = note.but(specs=fields.tidy((*specs, *(derived or ()))))
        underived = untouched and derived is None and not any(map(is_derived, specs))
        return IndexEntry(note, bullet.block.heading, bullet.fingerprint, underived)

    def _sidecar_checks(self, note: Note) -> list[str] | None:
        record = self._index.sidecar_record(note.id)
        if not isinstance(record.get("checks"), list) or record["hash"] != text_hash(note.text):
            return None
        checks = [check for check in record["checks"][: fields.MAX_CHECKS] if isinstance(check, str)]
        return [check for check in checks if is_derived(check) and not screen(check)]

    def _identified(self, note: Note) -> Note:
        """A bullet with no id, or with a copy of another's, gets one from its scope and text."""
        note_id, attempts = note.id, count()
        while (
            not note_id
            or note_id in self._taken
            or (note_id not in self._leaving and self._index.file_of(note_id))
        ):
            note_id = derived_id(note.scope, note.text, next(attempts))
        self._taken.add(note_id)
        return note if note_id == note.id else note.but(id=note_id)


def objections(note: Note, block: Block) -> tuple[str, ...]:
    """Why a bullet that was written outside the gate must be withheld."""
    if fields.excess(note):
        return ("limit:size",)
    nested = screen("\n".join(block.lines[1:])) if len(block.lines) > 1 + len(note.specs) else []
    # An id is read in lower case, in which a token may no longer be known for one.
    stated = screen(block.lines[0]) if len(note.id) > _SHORT_ID else []
    return tuple(sorted({*fields.reasons_against(note), *nested, *stated}))


def _has_flagged_id(note: Note) -> bool:
    return len(note.id) > _SHORT_ID and bool(screen(note.id) or screen(note.id.upper()))


def _contents(path: str) -> bytes | None:
    if os.path.islink(path) or not os.path.isfile(path):
        raise ValueError("it is not a regular file")
    if os.path.getsize(path) > _MAX_FILE_BYTES:
        raise ValueError(f"it is over {_MAX_FILE_BYTES >> 20} MiB")
    return files.read(path)


def refresh(store: Store) -> None:
    """Bring the index up to date, and commit the outside edits that pass. The caller holds the lock."""
    known, found = store.index.signatures(), scan.signatures(store.settings.repo)
    changed = {path for path, _ in known.items() ^ found.items()}
    if not known:
        # With the index lost, only private state and git still know of the files that are gone.
        changed |= {note.file for note in store.private.withheld()}
        changed |= set(filter(scan.holds_notes, store.repo.tree())) if found else set()
    intake = Intake(store)
    if changed:
        intake.read(changed)
    sidecar = _derive(store)
    try:
        _commit(store, intake.clean, sidecar)
        _follow_checkout(store)
    except (OSError, StilltrueError) as error:
        # The notes are indexed and can be read, though the repo cannot be written just now.
        log.failure("refresh", error)


def follow_write(store: Store, paths: Collection[str]) -> None:
    """Index the files that a write changed, and commit those whose last withheld line it settled."""
    held, intake = store.index.held_files(), Intake(store)
    intake.read(paths)
    _commit(store, {path: data for path, data in intake.clean.items() if path in held}, {})


def commit_files(store: Store, message: str, committed: Contents, written: Contents) -> None:
    """Commit files that the screen has passed, or our own records. `written` goes in the folder too."""
    written = {**records.missing_marks(store.repo), **written}
    store.repo.commit(message, {**committed, **written}, written)


def take_commit(
    store: Store, old: str | None, new: str, written: Contents, executable: Collection[str]
) -> None:
    """Move to a commit that a sync brought. Its notes are screened before any is served."""
    store.repo.advance(old, new, written, executable)
    refresh(store)
    # What we keep of a note that was retracted here is out of date once another machine restores it.
    kept = [note for note in store.private.held() if note.status != "proposed" and not note.file]
    store.private.drop_held(note.id for note in kept if store.index.file_of(note.id))


def take_purge(store: Store, ids: Collection[str], moved: Mapping[str, str], written: Contents) -> None:
    """Drop these notes from private state, and move every ref to the clean copy of its commit that `moved` names."""
    repo = store.repo
    store.private.drop_held(ids)
    if repo.exists():
        head = repo.head()
        repo.advance(head, moved.get(head or "", head), written)
        repo.move_refs({name: moved[commit] for name, commit in repo.refs().items() if commit in moved})


def _derive(store: Store) -> dict[str, bytes]:
    """The sidecar with checks for the hand-written notes that this checkout can speak for, if any are new."""
    rows = store.index.awaits_checks()
    if not rows:
        return {}
    from stilltrue.checks.derive import Deriver

    workspace = store.settings.workspace
    here, anywhere = Deriver(workspace.root if workspace else None), Deriver(None)
    derived = {
        row.id: {"id": row.id, "hash": text_hash(row.text), "checks": checks}
        for row in rows
        if (checks := (here if row.scope else anywhere).derive(row.text))
    }
    store.index.mark_derived(rows)
    if not derived:
        return {}
    kept = [record for record in records.parse(store.repo.read(scan.SIDECAR)) if record["id"] not in derived]
    return {scan.SIDECAR: records.render([*kept, *derived.values()])}


def _commit(store: Store, edited: Mapping[str, bytes | None], written: dict[str, bytes]) -> None:
    changed = store.repo.uncommitted(edited) if edited else {}
    if changed or written:
        written = {**records.missing_marks(store.repo), **written}
        message = "Take in edits made by hand" if changed else "Derive checks for hand-written notes"
        commit_files(store, message, changed, written)
        Intake(store).read(written)


def _follow_checkout(store: Store) -> None:
    """Make the files under a checkout's earlier ids list its present one, so that other clones find them."""
    workspace, checkouts = store.settings.workspace, KnownCheckouts(store.settings.private)
    if not workspace or checkouts.is_current(workspace):
        return
    change = Change(store)
    earlier = set(checkouts.ids(workspace)) - {workspace.id}
    for path, scope in store.index.file_scopes().items():
        if scope in earlier:
            change.document(path).add_alias(workspace.id)
    follow_write(store, change.commit(f"Follow a workspace to {workspace.id}"))
    checkouts.record(workspace)
