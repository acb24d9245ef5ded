"""Adding records through the gate, with their statuses and their former versions."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence

from stilltrue.checks import spec
from stilltrue.checks.check import Malformed
from stilltrue.config import agent_files
from stilltrue.config.remotes import normalise_remote
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import KnownCheckouts, Workspace, locate
from stilltrue.errors import StilltrueError
from stilltrue.gate import policy
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.gate.receipt import Receipt
from stilltrue.note import Note, text_hash
from stilltrue.screen import mask, screen
from stilltrue.store.fields import FAULTS, MAX_TEXT, tidy
from stilltrue.text.off_record import without_private
from stilltrue.transfer import following
from stilltrue.transfer.formats import note_folders
from stilltrue.transfer.record import Reading, Record

# Each round of versions is a commit, as history is read from commits. Older ones are kept as retracted notes.
_VERSIONS_KEPT = 20
# Gives the workspace for a record's `scope`.
Placing = Callable[[str | None], Workspace | None]


class Importer:
    """`start` takes one gate, and `advance` one more for as long as `unfinished`.

    `receipt` has what became of each note.
    """

    def __init__(self, origin: str, place: Placing, folder: str) -> None:
        self.receipt = Receipt()
        self.problems: list[str] = []
        self.refused = 0
        self.unfinished: list[Sequence[Record]] = []
        self._origin = origin
        self._place = place
        self._folder = folder

    def start(self, gate: Gate, reading: Reading, path: str) -> None:
        """`path` is what was imported."""
        records = reading.records
        if reading.files or all(record.file for record in records):
            records = [record for record in records if not record.file] + self._follow(gate, reading, path)
        gate.expect([record.text for record in records])
        batches: dict[tuple[str, str], list[str]] = defaultdict(list)
        for record in records:
            if (workspace := self._place(record.scope)) and workspace.root:
                batches[workspace.root, record.folder_in(workspace.root)].append(record.text)
        for (root, folder), texts in batches.items():
            gate.prepare(texts, root, folder)
        for record in records:
            if record.status != "retracted":
                self._begin(gate, self._versions(gate, record))
        # These come last, so that a text which was retracted there and stored again is active. A retraction bars a
        # text for good, which is not an agent's to decide.
        coming = {text_hash(version.text) for versions in self.unfinished for version in versions}
        for record in records if self._origin == "external" else ():
            for version in (*(former for former in record.earlier if not former.reason), record):
                if version.status == "retracted" and text_hash(version.text) not in coming:
                    self._add(gate, version)

    def advance(self, gate: Gate) -> None:
        """Give each unfinished note its next version."""
        chains, self.unfinished = self.unfinished, []
        for former, version, *later in chains:
            workspace = self._place(version.scope)
            old = gate.known(former.text, workspace)
            if old and old.status == "active":
                specs = gate.rederive(old, version.text, (workspace and workspace.root) or None)
                sources = tidy([*old.sources, *version.sources])
                new = old.but(text=version.text, tags=tidy(version.tags), sources=sources, specs=specs)
                try:
                    self._record(old, gate.amend(old, new, self._origin))
                except StilltrueError as error:
                    self._report(version, error)
            else:
                self._add(gate, version)
            if later:
                self.unfinished.append([version, *later])

    def _record(self, old: Note | None, new: Note) -> None:
        # A change that waits for review is a new note, with an id of its own.
        self.receipt.record({new.id: old if old and old.id == new.id else None}, {new.id: new})

    def _follow(self, gate: Gate, reading: Reading, path: str) -> list[Record]:
        """Update the notes that came from these files before. Returns the records that are left to add."""
        # The folder's own workspace counts even with no record, as its last file may have been deleted.
        groups: dict[Workspace | None, list[Record]] = {self._place(note_folders.project_of(path)): []}
        for record in reading.records:
            if record.file:
                groups.setdefault(self._place(record.scope), []).append(record)
        read = set(reading.files)

        def covers(file: str) -> bool:
            return file in read or (not os.path.lexists(file) and agent_files.stays_inside(file, path))

        left = []
        for workspace, records in groups.items():
            step = following.Following(gate, self._origin, workspace, covers)
            left += step.apply(records)
            for old, new in step.changes:
                self._record(old, new)
        return left

    def _versions(self, gate: Gate, record: Record) -> list[Record]:
        """The versions that go into the repo's history, which is no place for a flagged text."""
        if not record.earlier or record.status != "active" or self._origin != "external":
            return [record]
        if policy.waits(gate.store.settings, self._origin) or not _is_clean(record):
            return [record]
        formers = filter(_is_clean, record.earlier[-_VERSIONS_KEPT:])
        return [*(former._replace(status="active", scope=record.scope) for former in formers), record]

    def _begin(self, gate: Gate, versions: Sequence[Record]) -> None:
        """Go on from the latest version that the store knows, so that a later import brings only what is new."""
        start = 0
        for number, version in enumerate(versions if versions[1:] else ()):
            known = gate.known(version.text, self._place(version.scope))
            if known and not _was_undone(gate, known, versions[:number]):
                start = number
        self._add(gate, versions[start])
        if versions[start + 1 :]:
            self.unfinished.append(versions[start:])

    def _add(self, gate: Gate, record: Record) -> None:
        workspace = self._place(record.scope)
        if record.status != "active" and gate.known(record.text, workspace):
            return
        # The person may have decided on this bullet before it had a heading or a label.
        earlier = (gate.known(text, workspace) for text in record.shorter)
        if any(note and _is_persons_decision(gate, note) for note in earlier):
            return
        known = gate.known(record.text, workspace) if self._origin == "external" else None
        draft = Draft(
            record.text,
            self._origin,
            workspace,
            record.folder_in(workspace.root if workspace else "") or self._folder,
            tags=record.tags,
            paths=record.paths,
            when=record.when,
            checks=[check for check in record.checks if self._is_check(record, check)],
            sources=record.sources,
            pinned=record.pinned and self._origin == "external",
            added=record.added,
            needs_review=record.status != "active",
            extra=following.marks(record, workspace),
            returns=known is not None and _may_return(gate, known),
        )
        try:
            note, is_new = gate.add(draft)
        except StilltrueError as error:
            self._report(record, error)
            return
        if is_new:
            if record.status == "retracted":
                note = gate.withdraw(note, self._origin, reason="retracted before the import")
            elif record.status == "quarantined":
                note = gate.withdraw(note, self._origin, "quarantine", record.reason or "imported")
            self._record(None, note)

    def _is_check(self, record: Record, check: str) -> bool:
        compiled = spec.compile_check(check)
        if isinstance(compiled, Malformed):
            self.problems.append(f"{record.where}: one of its checks is left out. {mask(compiled.error)}")
        return not isinstance(compiled, Malformed)

    def _report(self, record: Record, error: StilltrueError) -> None:
        """A fault of the record is noted. One of the store ends the import."""
        if error.code not in FAULTS:
            raise error
        self.refused += 1
        self.problems.append(f"{record.where}: {mask(error.detail)}")


def _may_return(gate: Gate, known: Note) -> bool:
    """Whether an import, and not the person, retracted or reworded this text."""
    holder = gate.current(known.id) if known.reasons == ("superseded",) else None
    return following.may_return(known) or (holder is not None and following.follows(holder))


def _was_undone(gate: Gate, known: Note, earlier: Sequence[Record]) -> bool:
    """Whether a note had this text, and an undo has since given it back one of the `earlier` ones."""
    holder = gate.current(known.id) if known.reasons == ("superseded",) else None
    if not holder or (holder.status, holder.origin) != ("active", "external"):
        return False
    return any(holder.text == version.text for version in earlier)


def _is_persons_decision(gate: Gate, known: Note) -> bool:
    """Whether the person wrote or retracted this note."""
    return not _may_return(gate, known) and (known.status == "retracted" or not following.follows(known))


def _is_clean(record: Record) -> bool:
    flagged_there = record.reason and record.status != "active"
    fits = bool(record.text.strip()) and len(record.text) <= MAX_TEXT
    fields = (record.text, *record.tags, *record.sources, *record.paths, *record.when)
    return fits and not flagged_there and not any(map(screen, fields))


def workspace_named(settings: Settings, default: Workspace | None, scope: str | None) -> Workspace | None:
    """The one that a record's `scope` stands for on this machine."""
    if not scope:
        return default if scope is None else None
    scope = without_private(scope).strip()
    is_path = scope.startswith(("/", "~")) or scope[1:2] == ":"
    scope = scope.replace("\\", "/").rstrip("/") if is_path else normalise_remote(scope).lower()
    # The name is written into the repo, so it passes the screen like any other field.
    if not scope or not scope.isprintable() or screen(scope):
        return default
    here = settings.workspace
    if here and scope in here.keys:
        return here
    if is_path and os.path.isdir(os.path.expanduser(scope)):
        found = locate(os.path.expanduser(scope))
        return here if found and here and found.id == here.id else found
    known = filter(None, map(locate, KnownCheckouts(settings.private).folders(scope)))
    return next((found for found in known if found.id == scope), Workspace("", "", scope, None))
