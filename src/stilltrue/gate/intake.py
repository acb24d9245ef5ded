"""From the repo's files to the index. A line that did not come through the gate is screened on the way."""

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.coverage import is_cited, uncovered
from stilltrue.checks.spec import CHOSEN, compile_check, is_derived
from stilltrue.gate import announcements, copies, policy
from stilltrue.note import Note, derived_id, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields, records, scan
from stilltrue.store.document import Block, Document
from stilltrue.store.indexer import IndexEntry, exchange
from stilltrue.store.store import Store
from stilltrue.text.off_record import PRIVATE, has_private

# Private state: the notes that we wrote and have yet to derive checks for.
LACKS_CHECKS = "lacks-checks"
_MAX_FILE_BYTES = 64 << 20
_SHORT_ID = 16  # characters: too few for a token or an order


class _Bullet(NamedTuple):
    note: Note
    block: Block
    fingerprint: str
    admitted: bool


class Intake:
    """Indexes some files of the repo again. The caller holds the lock.

    Afterwards `left` and `entered` have the notes whose bullets went or changed, as they were and as they are,
    and `new_lines` the ids of those never seen before.
    """

    def __init__(self, store: Store) -> None:
        self.left: list[Note] = []
        self.entered: list[Note] = []
        self.new_lines: set[str] = set()
        self._store = store
        self._index = store.index
        self._leaving: set[str] = set()
        self._bullets: list[_Bullet] = []
        self._withheld: list[Note] = []
        self._admitted: list[str] = []
        self._unchanged: set[str] = set()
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
            # What a file is a copy of may have changed.
            wanted |= {path for path, why in self._index.problems().items() if why.startswith(copies.COPY_OF)}
            earlier = {note.id for note in private.withheld() if note.file in wanted}
            self._read_files(wanted)
            self.left = [note for note_id in self._leaving if (note := self._index.note(note_id))]
            self.left.sort(key=lambda note: (note.file, note.line))
            self._unchanged = {_content(note) for note in self.left}
            # Of two bullets with one id, the one that we wrote keeps it.
            self._bullets.sort(key=lambda bullet: not bullet.admitted)
            entries = [entry for bullet in self._bullets if (entry := self._enter(bullet))]
            self.entered = [*(entry.note for entry in entries), *self._withheld]
            # Of two notes with one date the later in the index is the newer, so reworded ones go last.
            by_age = sorted(entries, key=lambda entry: entry.note.updated)
            exchange(self._index, self._store.lookahead, self._leaving, by_age)
            for path in {note.file for note in self._withheld}:
                self._index.withhold_file(path)
            with private.transaction():
                private.delete_notes(earlier)
                private.admit(self._admitted)
                private.save_notes(self._withheld)
        self._index.adopt_aliases(self._store.settings)
        arrived = [entry.note for entry in entries if entry.note.id in self.new_lines]
        announcements.announce_new(self._store, "external", arrived)
        newly_withheld = [note for note in self._withheld if note.id not in earlier]
        announcements.announce_withheld(self._store, newly_withheld)

    def _load(self, path: str) -> bytes | None:
        # The signature is taken first: an edit made during the read is then found by the next scan.
        self._index.set_file(path, files.signature(self._store.repo.path(path)))
        return self._store.repo.read(path)

    def _read_sidecar(self) -> set[str]:
        """Returns the files whose notes gain or lose derived checks."""
        self._rederived = self._index.set_sidecar(records.parse(self._load(scan.SIDECAR)))
        return {path for note_id in self._rederived if (path := self._index.file_of(note_id))}

    def _read_files(self, wanted: set[str]) -> None:
        repo, known_problems = self._store.repo, self._index.problems()
        signatures = {path: repo.signature(path) for path in wanted}
        documents, problems = {}, {}
        for path, signature in signatures.items():
            try:
                documents[path] = Document(path, _contents(repo.path(path)) if signature else b"")
            except (OSError, ValueError) as error:
                problems[path] = (error.strerror if isinstance(error, OSError) else None) or str(error)
        present = {path: document for path, document in documents.items() if signatures[path]}
        for path, original in copies.originals(self._store, present, wanted).items():
            problems[path] = copies.COPY_OF + original
        for path in sorted(wanted, key=lambda path: (len(path), path)):
            if problem := problems.get(path):
                self._leaving.update(each.id for each in self._index.positions(path))
                if problem != known_problems.get(path) or signatures[path] != self._index.signature_of(path):
                    self._warn_unread(path, problem)
                self._index.set_file(path, signatures[path], problem=problem)
            else:
                self._read_document(documents[path], signatures[path])

    def _warn_unread(self, path: str, problem: str) -> None:
        message = f"{path} has notes that are not read: {problem}. See `stilltrue doctor`."
        announcements.warn(self._store, message)

    def _read_document(self, document: Document, signature: str) -> None:
        path = document.path
        before: dict[tuple[str, str], list[tuple[str, int]]] = {}
        for old in self._index.positions(path):
            self._leaving.add(old.id)
            if old.id not in self._rederived:
                before.setdefault((old.fingerprint, old.heading), []).append((old.id, old.line))
        if problem := document.unread():
            self._warn_unread(path, problem)
        self._index.set_file(path, signature, document.workspace or "", document.aliases)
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
        for block, mark in fresh:
            self._bullets.append(_Bullet(document.note(block), block, mark, mark in admitted))
        self._index.move(moved)

    def _screen_prose(self, document: Document) -> bool:
        """Prose is never injected, but it would be pushed, and other agents read these files as they are."""
        withheld = len(self._withheld)
        for block in document.blocks:
            reasons = () if block.is_note else objections_to_prose(block.text)
            if reasons and not self._store.private.is_admitted(document.fingerprint(block)):
                note = Note(block.text, workspace=document.workspace, file=document.path, line=block.line)
                self._withhold(self._identified(note), reasons)
        return len(self._withheld) == withheld

    def _enter(self, bullet: _Bullet) -> IndexEntry | None:
        note = self._identified(bullet.note.but(id="") if _has_flagged_id(bullet.note) else bullet.note)
        if not (bullet.admitted or self._admit(bullet, note)):
            return None
        specs = tuple(check for check in note.specs if not is_derived(check) or is_cited(check, note.text))
        was_derived_on_write = bullet.admitted and bullet.note.id and specs == note.specs
        record = self._index.sidecar_record(note.id)
        # Once the person has dropped a derived check, the bullet's own are all that the note has.
        is_chosen = CHOSEN in note.extra
        is_current = isinstance(record.get("checks"), list) and record["hash"] == text_hash(note.text)
        derived = _sidecar_checks(record["checks"]) if is_current and not is_chosen else []
        if derived or specs != note.specs:
            note = note.but(specs=fields.tidy((*specs, *derived)))
        is_done = is_chosen or (is_current and "names" in record)
        underived = not is_done and (not was_derived_on_write or note.id in self._lacking_checks)
        stated = self._store.lookahead.call(claims, note.text)
        unchecked = uncovered(note.text, stated, [*map(compile_check, note.specs)])
        return IndexEntry(note, bullet.block.heading, bullet.fingerprint, unchecked, underived)

    def _admit(self, bullet: _Bullet, note: Note) -> bool:
        """Screen a bullet that we did not write. False if it is withheld."""
        # A copy is admitted under another fingerprint, so that a rebuild still knows which bullet owns the id.
        is_copy = bullet.note.id not in ("", note.id)
        fingerprint = f"copy:{bullet.fingerprint}" if is_copy else bullet.fingerprint
        if is_copy and self._store.private.is_admitted(fingerprint):
            return True
        reasons = objections(note.but(id=bullet.note.id), bullet.block)
        # A formatter changes a bullet's lines and not what it says.
        is_news = not (self._unchanged and _content(note) in self._unchanged)
        if reasons or (is_news and policy.waits(self._store.settings, "external")):
            self._withhold(note, reasons)
            return False
        self._admitted.append(fingerprint)
        if is_news:
            self.new_lines.add(note.id)
        return True

    def _withhold(self, note: Note, reasons: tuple[str, ...]) -> None:
        status = "quarantined" if reasons else "proposed"
        self._withheld.append(note.but(status=status, reasons=reasons, origin="external"))

    @cached_property
    def _lacking_checks(self) -> set[str]:
        return set(self._store.private.all(LACKS_CHECKS))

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


def _sidecar_checks(checks: list[object]) -> list[str]:
    written = [check for check in checks[: fields.MAX_CHECKS] if isinstance(check, str)]
    return [check for check in written if is_derived(check) and not screen(check)]


def objections(note: Note, block: Block) -> tuple[str, ...]:
    """Why a bullet that was written outside the gate must be withheld."""
    if fields.excess(note):
        return ("limit:size",)
    nested = screen("\n".join(block.lines[1:])) if len(block.lines) > 1 + len(note.specs) else []
    # An id is read in lower case, in which a token may no longer be known for one.
    stated = screen(block.lines[0]) if len(note.id) > _SHORT_ID else []
    private = [PRIVATE] if has_private(block.text) else []
    return tuple(sorted({*fields.reasons_against(note), *nested, *stated, *private}))


def objections_to_prose(text: str) -> tuple[str, ...]:
    reasons = tuple(screen(text)) if text.strip() else ()
    return (*reasons, PRIVATE) if has_private(text) else reasons


def _content(note: Note) -> str:
    """The index adds derived checks to a note, and those are no part of what its bullet says."""
    declared = tuple(check for check in note.specs if not is_derived(check))
    return repr(note.but(specs=declared, conflicts_with=(), line=0))


def _has_flagged_id(note: Note) -> bool:
    return len(note.id) > _SHORT_ID and bool(screen(note.id) or screen(note.id.upper()))


def _contents(path: str) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        raise ValueError("it is not a regular file")
    if os.path.getsize(path) > _MAX_FILE_BYTES:
        raise ValueError(f"it is over {_MAX_FILE_BYTES >> 20} MiB")
    return files.read(path) or b""
