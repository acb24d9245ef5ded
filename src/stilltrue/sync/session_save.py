"""A session copy's edits, put to the gate as an agent's, on top of whatever has landed since."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate import policy
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.note import Note, text_hash
from stilltrue.screen import screen
from stilltrue.store import fields, scan
from stilltrue.store.conflicts import STATED
from stilltrue.store.document import Document
from stilltrue.sync import paths
from stilltrue.sync.merge import Files, merge_file
from stilltrue.sync.merge3 import merge_sets
from stilltrue.sync.repo_version import RepoVersion, lay_out, outline, prose
from stilltrue.sync.screening import FileScreen

_BY = "agent"
_NEEDS_REVIEW = "this profile reviews what agents write, and only notes can wait for review"
_NOT_WRITABLE = "only the person may change it for now"
_FLAGGED = "the screen flags it"


class SessionSave:
    """After `run`: `notes` is what the gate made of each edit, `clashes` has the ids of the notes that had
    changed meanwhile, and `unsaved` says why a file's other content was not taken.
    """

    def __init__(self, gate: Gate, workspace_for: Callable[[str | None], Workspace | None]) -> None:
        self.notes: list[Note] = []
        self.clashes: list[str] = []
        self.unsaved: dict[str, str] = {}
        self._gate = gate
        self._workspace_for = workspace_for
        self._screen = FileScreen(gate.store.private)
        self._waits = policy.waits(gate.store.settings, _BY)

    def run(self, base: Files, edited: Files) -> None:
        changed = sorted(path for path in {*base, *edited} if base.get(path) != edited.get(path))
        before = RepoVersion(_documents(base, changed))
        after = RepoVersion(_documents(edited, changed), before)
        for key, bullet in before.notes.items():
            if key not in after.notes:
                self._remove(bullet.note)
        for key, bullet in after.notes.items():
            try:
                if screen(bullet.note.scope):
                    raise StilltrueError(
                        "bad-workspace", "The screen flags the file's workspace. Correct it."
                    )
                if key in before.notes:
                    self._edit(before.notes[key].note, bullet.note)
                else:
                    bullet.block.id = self._add(bullet.note).id
            except StilltrueError as error:
                place = f"{bullet.note.file}:{bullet.note.line}"
                raise StilltrueError(error.code, f"Nothing was saved. {place}: {error.detail}") from None
        for path in changed:
            if not scan.holds_notes(path):
                problem = self._save_file(path, base.get(path), edited.get(path))
            else:
                problem = self._save_prose(path, before, after, edited.get(path))
            if problem:
                self.unsaved[path] = problem

    def _add(self, note: Note, conflicting: Note | None = None) -> Note:
        draft = Draft(
            note.text,
            _BY,
            self._workspace_for(note.workspace),
            tags=note.tags,
            paths=note.paths,
            when=note.when,
            checks=[check for check in note.specs if not spec.is_derived(check)],
            sources=note.sources,
            file=note.file if self._is_writable(note.file) and not scan.is_main(note.file) else "",
            extra=[(STATED, conflicting.id)] if conflicting else [],
        )
        self.notes.append(self._gate.add(draft).note)
        return self.notes[-1]

    def _remove(self, was: Note) -> None:
        current = self._active(was)
        if current and current.text != was.text:
            self.clashes.append(current.id)
        elif current:
            self.notes.append(self._gate.withdraw(current, _BY))

    def _edit(self, was: Note, now: Note) -> None:
        """Only what an agent may say is taken from a bullet: not its origin, its dates, or a pin."""
        if all(
            getattr(was, name) == getattr(now, name)
            for name in ("text", "tags", "paths", "when", "specs", "sources", "scope")
        ):
            return
        current = self._active(was)
        reworded = now.text != was.text
        if not current or (reworded and text_hash(current.text) not in map(text_hash, (was.text, now.text))):
            self.clashes.append(was.id)
            if reworded:
                self._add(now, current)
            return
        new = current.but(
            text=now.text if reworded else current.text,
            tags=merge_sets(was.tags, now.tags, current.tags),
            paths=merge_sets(was.paths, now.paths, current.paths),
            when=merge_sets(was.when, now.when, current.when),
            sources=fields.tidy(current.sources + now.sources),
            specs=merge_sets(was.specs, now.specs, current.specs),
        )
        if now.scope != was.scope:
            new = new.but(workspace=now.workspace, file="")
        if (new.text, new.scope, new.specs) != (current.text, current.scope, current.specs):
            new = new.but(specs=self._checks(new, current))
        self.notes.append(self._gate.amend(current, new, _BY))

    def _checks(self, new: Note, current: Note) -> tuple[str, ...]:
        workspace = self._workspace_for(new.workspace)
        root = workspace.root if workspace else None
        if root == "":
            return new.specs  # There is no checkout of that project here to resolve them in.
        specs = [
            check if check in current.specs else Anchor(root, root or ".").normalise(check)
            for check in new.specs
            if check in current.specs or not spec.is_derived(check)
        ]
        if (new.text, new.scope) == (current.text, current.scope):
            return tuple(specs)
        if new.scope != current.scope:
            specs = [check for check in specs if not spec.is_derived(check)]
        # A check that came with this very edit is meant for the new text.
        own = [check for check in specs if check not in current.specs]
        kept = self._gate.rederive(current.but(specs=tuple(c for c in specs if c not in own)), new.text, root)
        return tuple(dict.fromkeys((*own, *kept)))

    def _active(self, note: Note) -> Note | None:
        current = self._gate.current(note.id)
        return current if current and current.status == "active" else None

    def _is_writable(self, path: str) -> bool:
        store = self._gate.store
        is_withheld = path in store.index.withheld_files()
        return not (is_withheld or paths.through_link(store.repo.folder, path) or screen(path))

    def _save_file(self, path: str, base: bytes | None, edited: bytes | None) -> str | None:
        if self._waits:
            return _NEEDS_REVIEW
        if not self._is_writable(path) or path.rpartition("/")[2].startswith("."):
            return _NOT_WRITABLE
        data, clashed = merge_file(path, base, edited, self._gate.store.repo.read(path))
        if clashed:
            return "the same lines were changed in the memory meanwhile"
        if self._screen.flags(path, data):
            return _FLAGGED
        self._gate.write_file(path, data)
        return None

    def _save_prose(
        self, path: str, before: RepoVersion, after: RepoVersion, edited: bytes | None
    ) -> str | None:
        was, now = before.outline(path), after.outline(path)
        if _words(was) == _words(now):
            return None
        if self._waits:
            return _NEEDS_REVIEW
        if not self._is_writable(path):
            return _NOT_WRITABLE
        if any(not (flag.block and flag.block.is_note) for flag in self._screen.flags(path, edited).values()):
            return _FLAGGED
        gate, mine = self._gate, after.documents.get(path)
        is_new = gate.store.repo.read(path) is None
        if not mine:
            if not is_new and gate.document(path).bullets:
                return "it still holds notes"
            gate.write_file(path, None)
            return None
        document = gate.document(path, mine.workspace)
        blocks, meaning = list(document.blocks), _meaning(document)
        lay_out(document, prose(outline(document)) if is_new else was, now, document.bullets)
        try:
            is_harmless = _meaning(document) == meaning
        except ValueError:
            is_harmless = False
        if not is_harmless:
            document.blocks = blocks
            return "it would hide a note, make one, or change whom the notes are for"
        return None


def _documents(version: Files, wanted: list[str]) -> Mapping[str, Document]:
    documents = {}
    for path in filter(scan.holds_notes, version.keys() & wanted):
        try:
            documents[path] = Document(path, version[path])
        except ValueError as error:
            raise StilltrueError("broken-file", f"Nothing was saved. {path}: {error}. Correct it.") from None
    return documents


def _words(tokens: list[str]) -> list[str]:
    return [line.rstrip() for line in prose(tokens) if line.strip()]


def _meaning(document: Document) -> object:
    """Which notes a file gives, and to whom, when it is read back."""
    read = Document(document.path, document.to_bytes())
    return read.workspace, read.aliases, sorted(map(read.fingerprint, read.bullets))
