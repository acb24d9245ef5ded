"""Keeping imported notes in step with their files: a reworded bullet rewords its note, a deleted one retires it."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.derive.coverage import is_cited
from stilltrue.config import agent_files
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate import policy
from stilltrue.gate.gate import Gate
from stilltrue.note import Note, digest, text_hash
from stilltrue.recall.loaded import decoded
from stilltrue.store.bullet import encode_value
from stilltrue.store.fields import FAULTS, tidy
from stilltrue.store.index_read import FROM
from stilltrue.text import rewording
from stilltrue.transfer.record import Record

# Why a note was retracted, where nobody judged its text: an import may bring such a note back.
LEFT_FILE, UNDONE, SHARED = "removed from its file", "import undone", "shared"
# The metadata that records what the file last said of a note besides its text, so that only a change is applied.
_SETTINGS = "from-settings"


def marks(record: Record, workspace: Workspace | None) -> list[tuple[str, str]]:
    """The metadata by which a new note follows its file."""
    return [(FROM, _name(record.file, workspace)), *_settings(record)] if record.file else []


def may_return(note: Note) -> bool:
    """Whether a note was retracted by its file, an undone import or a share, and not rejected."""
    return note.status == "retracted" and any(r.startswith((LEFT_FILE, UNDONE, SHARED)) for r in note.reasons)


def follows(note: Note) -> bool:
    """A note that the person has reworded is their own."""
    return note.origin not in ("user", "quoted") and any(key == FROM for key, _ in note.extra)


class Following:
    """One workspace's part of an import. `changes` has each note that was changed, as it was and as it is.

    `covers(file)` says whether this import read that file whole, or found it deleted.
    """

    def __init__(
        self, gate: Gate, origin: str, workspace: Workspace | None, covers: Callable[[str], bool]
    ) -> None:
        self.changes: list[tuple[Note, Note]] = []
        self._gate = gate
        self._origin = origin
        self._workspace = workspace
        self._root = workspace.root if workspace else ""
        self._covers = cache(covers)

    def apply(self, records: Sequence[Record]) -> list[Record]:
        """Bring the notes of these files up to date. Returns the records that match no note."""
        scopes = self._workspace.keys if self._workspace else ("",)
        notes = [note for status in ("active", "proposed") for note in self._gate.store.notes(status, scopes)]
        notes = [note for note in notes if note.origin not in ("user", "quoted") and not note.supersedes]
        by_hash: dict[str, list[Record]] = {}
        for record in records:
            by_hash.setdefault(text_hash(record.text), []).append(record)
        outdated = []
        for note in notes:
            if same := by_hash.pop(text_hash(note.text), None):
                self._update(note, same)
            elif any(map(self._covers, self._files_of(note))):
                if all(map(self._covers, self._files_of(note))):
                    outdated.append(note)
                else:
                    self._update(note, [])
        fresh = [same[0] for same in by_hash.values()]
        for note, record in _pairs(outdated, fresh).items():
            known = self._gate.known(record.text, self._workspace)
            if (known is None or known.id == note.id) and self._update(note, by_hash[text_hash(record.text)]):
                del by_hash[text_hash(record.text)]
        reworded = {old.id for old, _ in self.changes}
        for note in outdated:
            if note.id not in reworded and self._may_change(note):
                self.changes.append((note, self._gate.withdraw(note, self._origin, reason=LEFT_FILE)))
        return [record for same in by_hash.values() for record in same]

    def _update(self, old: Note, records: Sequence[Record]) -> bool:
        """Give a note the text and settings of the records that match it."""
        if not self._may_change(old):
            return False
        kept = [_name(file, self._workspace) for file in self._files_of(old) if not self._covers(file)]
        names = dict.fromkeys([*kept, *(_name(record.file, self._workspace) for record in records)])
        settings = _settings(records[0]) if records else [pair for pair in old.extra if pair[0] == _SETTINGS]
        others = [pair for pair in old.extra if pair[0] not in (FROM, _SETTINGS)]
        new = old.but(extra=(*others, *((FROM, name) for name in names), *settings))
        if records:
            settings_changed = settings != [pair for pair in old.extra if pair[0] == _SETTINGS]
            new = self._as_recorded(new, records[0], settings_changed and self._origin == "external")
        is_changed = new.but(extra=old.extra) != old
        try:
            stored = self._gate.amend(old, new, self._origin if is_changed else policy.UPKEEP)
        except StilltrueError as error:
            if error.code not in FAULTS:
                raise
            return False  # Taken as a new note, the record is reported with its fault.
        if is_changed:
            self.changes.append((old, stored))
        return True

    def _as_recorded(self, note: Note, record: Record, settings_changed: bool) -> Note:
        reworded = record.text != note.text
        if reworded or settings_changed:
            own = [check for check in note.specs if not spec.is_derived(check)]
            if reworded or record.checks:
                own = [check for check in own if not record.checks and is_cited(check, record.text)]
            root = self._root or None
            declared = map(Anchor(root, root or ".").normalise, record.checks)
            folder = record.folder_in(self._root) or None
            derived = note.but(specs=tuple(filter(spec.is_derived, note.specs)))
            specs = tidy([*declared, *own, *self._gate.rederive(derived, record.text, root, folder)])
            note = note.but(text=record.text, specs=specs)
        return note.but(paths=tuple(record.paths), pinned=record.pinned) if settings_changed else note

    def _may_change(self, note: Note) -> bool:
        """An agent may change no proposal but an agent's."""
        return note.status == "active" or self._origin in ("external", note.origin)

    def _files_of(self, note: Note) -> list[str]:
        names = (os.path.expanduser(decoded(value)) for key, value in note.extra if key == FROM)
        return [os.path.normpath(os.path.join(self._root, name)) for name in names]


def _pairs(notes: Sequence[Note], records: Sequence[Record]) -> dict[Note, Record]:
    """Each note with the record that rewords it, if any does."""
    by_text = {text: record for record in records for text in record.shorter}
    relabelled = {by_text[note.text].text: note for note in reversed(notes) if note.text in by_text}
    found = {note: by_text[note.text] for note in relabelled.values()}
    old = [note for note in notes if note not in found]
    new = [record for record in records if record.text not in relabelled]
    # All the bullets of a section start with its heading, which would make any two of them look alike.
    bare = [min(record.shorter, key=len, default=record.text) for record in new]
    labels = {record.text.removesuffix(text) for record, text in zip(new, bare, strict=True)}
    old_bare = [min(map(note.text.removeprefix, labels), key=len, default="") for note in old]
    return found | {old[was]: new[now] for was, now in rewording.pairs(old_bare, bare).items()}


def _settings(record: Record) -> list[tuple[str, str]]:
    said = (list(record.paths), record.pinned, list(record.checks))
    return [(_SETTINGS, digest(*said)[:8])] if any(said) else []


def _name(file: str, workspace: Workspace | None) -> str:
    """From the project's root, so that it holds in every clone; a file elsewhere, from the home folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    if workspace and workspace.root and agent_files.stays_inside(file, workspace.root):
        return encode_value(agent_files.relative(file, workspace.root))
    at_home = agent_files.stays_inside(file, home)
    return encode_value(f"~/{agent_files.relative(file, home)}" if at_home else file.replace(os.sep, "/"))
