"""A checkout's edits, put to the gate as an agent's, on top of whatever has landed since."""

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.config.workspace import KnownCheckouts, Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate import policy
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.memory.agent_writes import refuse_private, refuse_private_change
from stilltrue.memory.context import Context
from stilltrue.memory.notes import moved, place_of, reworded
from stilltrue.note import Note, text_hash
from stilltrue.screen import screen
from stilltrue.store import scan
from stilltrue.store.conflicts import STATED
from stilltrue.store.document import Document, parsed
from stilltrue.store.fields import tidy
from stilltrue.sync import paths
from stilltrue.sync.merge import Files, merge_file
from stilltrue.sync.merge3 import merge_sets
from stilltrue.sync.repo_version import RepoVersion, lay_out, outline, prose
from stilltrue.sync.screening import FileScreen

_BY = "agent"
# Besides its text, scope and checks, only these are taken from a bullet: not its origin, its dates, or a pin.
_LISTS = ("tags", "paths", "when", "sources")
_FLAGGED = "the screen flags it"


class CheckoutSave:
    """After `run`: `notes` is what the gate made of each edit, `clashes` has the ids of the notes that had
    changed meanwhile, and `unsaved` says why a file's other content was not taken.
    """

    def __init__(self, context: Context, gate: Gate) -> None:
        self.notes: list[Note] = []
        self.clashes: list[str] = []
        self.unsaved: dict[str, str] = {}
        self._context, self._gate = context, gate
        self._screen = FileScreen(gate.store.private)

    def run(self, base: Files, edited: Files) -> None:
        changed = sorted(path for path in {*base, *edited} if base.get(path) != edited.get(path))
        before = RepoVersion(_documents(base, changed))
        after = RepoVersion(_documents(edited, changed), before)
        for key in {**before.notes, **after.notes}:
            if key not in after.notes:
                self._remove(before.notes[key].note)
                continue
            note, block, _ = after.notes[key]
            try:
                if key in before.notes:
                    self._edit(before.notes[key].note, note)
                else:
                    block.id = self._add(note).id
            except StilltrueError as error:
                detail = f"Nothing was saved. {note.file}:{note.line}: {error.detail}"
                raise StilltrueError(error.code, detail) from None
        for path in changed:
            if scan.holds_notes(path) and _words(before.outline(path)) == _words(after.outline(path)):
                continue
            if policy.waits(self._context.settings, _BY):
                problem = "this profile reviews what agents write, and only notes can wait for review"
            elif not self._is_writable(path):
                problem = "only the person may change it for now"
            elif scan.holds_notes(path):
                problem = self._save_prose(path, before.outline(path), after.documents.get(path))
            else:
                problem = self._save_file(path, base.get(path), edited.get(path))
            if problem:
                self.unsaved[path] = problem

    def _add(self, note: Note, conflicting: Note | None = None) -> Note:
        draft = Draft(
            note.text,
            _BY,
            self._workspace(note.scope),
            checks=[check for check in note.specs if not spec.is_derived(check)],
            file=note.file if self._is_writable(note.file) and not scan.is_main(note.file) else "",
            extra=[(STATED, conflicting.id)] if conflicting else [],
            **{name: getattr(note, name) for name in _LISTS},
        )
        refuse_private(self._context, [note.text, *note.tags, *note.paths, *note.when, *draft.checks])
        self.notes.append(self._gate.add(draft).note)
        return self.notes[-1]

    def _remove(self, was: Note) -> None:
        current = self._active(was)
        if current and current.text != was.text:
            self.clashes.append(current.id)
        elif current:
            self.notes.append(self._gate.withdraw(current, _BY))

    def _edit(self, was: Note, now: Note) -> None:
        if all(getattr(was, name) == getattr(now, name) for name in ("text", "scope", "specs", *_LISTS)):
            return
        refuse_private_change(self._context, was, now)
        current, is_reworded = self._active(was), now.text != was.text
        expected = (text_hash(was.text), text_hash(now.text))
        if not current or (is_reworded and text_hash(current.text) not in expected):
            self.clashes.append(was.id)
            if is_reworded:
                self._add(now, current)
            return
        new = reworded(self._context, self._gate, current, now.text) if is_reworded else current
        if now.scope != was.scope:
            new = moved(self._gate, new, self._workspace(now.scope))
        anchor = Anchor(*place_of(self._context, new))
        added = [
            anchor.normalise(each)
            for each in now.specs
            if each not in was.specs and not spec.is_derived(each)
        ]
        kept = [each for each in new.specs if each in now.specs or each not in was.specs]
        lists = {name: merge_sets(*(getattr(each, name) for each in (was, now, new))) for name in _LISTS}
        self.notes.append(self._gate.amend(current, new.but(specs=tidy([*kept, *added]), **lists), _BY))

    def _active(self, note: Note) -> Note | None:
        current = self._gate.current(note.id)
        return current if current and current.status == "active" else None

    def _workspace(self, scope: str) -> Workspace | None:
        """The workspace that a file's notes belong to, under that file's own name for it."""
        here = self._context.settings.workspace
        if screen(scope):
            raise StilltrueError("bad-workspace", "The screen flags the file's workspace. Correct it.")
        if here and scope in here.keys:
            workspace = Workspace(here.root, here.main, scope, here.git_dir)
            workspace.adopt(list(here.keys))
            return workspace
        root = next(iter(KnownCheckouts(self._context.settings.private).folders(scope)), "")
        return Workspace(root, root, scope, None) if scope else None

    def _is_writable(self, path: str) -> bool:
        store = self._gate.store
        is_barred = path in store.index.withheld_files() or path.rpartition("/")[2].startswith(".")
        return not (is_barred or paths.through_link(store.repo.folder, path) or screen(path))

    def _save_file(self, path: str, base: bytes | None, edited: bytes | None) -> str:
        data, clashed = merge_file(path, base, edited, self._gate.store.repo.read(path))
        if clashed:
            return "the same lines were changed in the memory meanwhile"
        if self._screen.flags(path, data):
            return _FLAGGED
        self._gate.write_file(path, data)
        return ""

    def _save_prose(self, path: str, was: list[str], edited: Document | None) -> str:
        gate, is_new = self._gate, self._gate.store.repo.read(path) is None
        if not edited:
            if not is_new and gate.document(path).bullets:
                return "it still holds notes"
            gate.write_file(path, None)
            return ""
        if any(
            flag.block and not flag.block.is_note
            for flag in self._screen.flags(path, edited.to_bytes()).values()
        ):
            return _FLAGGED
        document = gate.document(path, edited.workspace)
        blocks, meaning = list(document.blocks), _meaning(document)
        lay_out(document, prose(outline(document)) if is_new else was, outline(edited), document.bullets)
        if _meaning(document) != meaning:
            document.blocks = blocks
            return "it would hide a note, make one, or change whom the notes are for"
        return ""


def _documents(version: Files, wanted: list[str]) -> dict[str, Document]:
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
    read = parsed(document.path, document.to_bytes())
    return read and (read.workspace, read.aliases, sorted(map(read.fingerprint, read.bullets)))
