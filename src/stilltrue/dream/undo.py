"""Taking a dream back, note by note, so that whatever was written since stays."""

from __future__ import annotations

from stilltrue.dream import index_links, journal
from stilltrue.dream.journal import JournalEntry, Step
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.intake import objections
from stilltrue.note import Note, text_hash
from stilltrue.store import records
from stilltrue.store.document import Block, Document
from stilltrue.store.repo import Repo
from stilltrue.store.scan import SIDECAR, holds_notes

# What a merge adds to the note that stays.
_GAINS = ("sources", "tags", "specs", "extra", "paths", "when")


class _Files:
    """The files that a dream changed, as one commit had them. None stands for a file that was not there."""

    def __init__(self, repo: Repo, tree: dict[str, str], paths: set[str]) -> None:
        blobs = repo.blobs(tree[path] for path in paths if path in tree)
        data = {path: blobs.get(tree.get(path, "")) for path in paths}
        self.derived = {record["id"]: record.get("checks") for record in records.parse(data.get(SIDECAR))}
        self.documents = {
            path: Document(path, found)
            for path, found in data.items()
            if found is not None and holds_notes(path)
        }
        self._bullets: dict[tuple[str, str], list[tuple[Block, Note]]] = {}
        self.by_id: dict[str, Note] = {}
        for path, document in self.documents.items():
            for block in document.bullets:
                note = document.note(block)
                self._bullets.setdefault((path, text_hash(note.text)), []).append((block, note))
                self.by_id[note.id] = note

    def find(self, step: Step) -> tuple[Block, Note] | None:
        """A step's bullet, and its note. The line only decides between equal ones, since a purge shifts lines."""
        found = self._bullets.get((step.file, step.hash))
        if not found:
            return None
        block, note = min(found, key=lambda pair: (pair[1].id != step.id, abs(pair[0].line - step.line)))
        derived = self.derived.get(step.id)
        checks = [check for check in derived if isinstance(check, str)] if isinstance(derived, list) else []
        return block, note.but(id=step.id, specs=(*note.specs, *checks))


class Undo:
    def __init__(self, gate: Gate, entry: JournalEntry) -> None:
        self._gate, self._layout, self._store = gate, gate.layout, gate.store
        self._entry = entry
        repo = gate.store.repo
        commit = _commit_of(repo, entry.id)
        old, new = repo.tree(f"{commit}^"), repo.tree(commit)
        self._paths = {path for path, _ in old.items() ^ new.items()}
        self._before, self._after = _Files(repo, old, self._paths), _Files(repo, new, self._paths)
        # By file: the bullets that return, each under the bullet that it was before the dream.
        self._returning: dict[str, dict[Block, Block]] = {}
        self._by_id: dict[str, dict[str, Block]] = {}

    def run(self) -> None:
        undo = {"keep": self._unmerge, "move": self._move_back, "merge": self._revive, "retire": self._revive}
        for action, reverse in undo.items():
            for step in self._entry.steps:
                if step.action == action:
                    reverse(step)
        documents = {
            path for path in self._paths if holds_notes(path)
        } & self._store.index.signatures().keys()
        documents -= self._store.index.held_files()
        made = documents - self._before.documents.keys()
        gone = {path for path in made if _says(self._layout.document(path)) <= self._frame(path)}
        for path in documents - made:
            self._mend(path, {path.removesuffix(".md") for path in made - gone})
        for path in gone:
            self._layout.write(path, None)

    def _unmerge(self, step: Step) -> None:
        note, merged = self._store.index.note(step.id), self._after.by_id.get(step.id)
        found = self._before.find(step)
        if not (note and merged and found):
            return
        block, old = found
        own = {}
        for name in _GAINS:
            gained = {*getattr(merged, name)} - {*getattr(old, name)}
            own[name] = tuple(value for value in getattr(note, name) if value not in gained)
        path = self._layout.rewrite(note.but(**own)).file
        is_untouched = all(getattr(note, name) == getattr(merged, name) for name in ("revision", *_GAINS))
        if is_untouched and step.id not in self._before.derived and step.id in self._blocks(path):
            self._blocks(path)[step.id].lines = block.lines

    def _move_back(self, step: Step) -> None:
        document, topic = self._before.documents.get(step.file), self._after.documents.get(step.into)
        if not (
            document and topic and self._is_open(step.file, document) and self._is_open(step.into, topic)
        ):
            return
        stated = {document.note(block).id: block for block in document.bullets}
        for note_id in step.moved:
            if block := self._blocks(step.into).pop(note_id, None):
                self._layout.document(step.into).remove(block)
                self._returning.setdefault(step.file, {})[stated.get(note_id) or block] = block

    def _revive(self, step: Step) -> None:
        found = self._before.find(step)
        if not found or not self._is_still_the_dreams(step, found[1]):
            return
        block, note = found
        document = self._before.documents[step.file]
        if objections(note, block) and not self._store.private.is_admitted(document.fingerprint(block)):
            return
        in_place = self._is_open(step.file, document)
        self._gate.reinstate(note, in_place=in_place)
        if not in_place:
            return
        copy = Block(block.lines, block.ends, is_note=True)
        if step.id in self._before.derived:
            self._layout.document(step.file).rewrite(copy, note)
        self._returning.setdefault(step.file, {})[block] = copy

    def _is_still_the_dreams(self, step: Step, note: Note) -> bool:
        """False if the person has since restored the note, or taken its text back themselves."""
        now = self._store.get(step.id)
        if now and not (
            now.status == "retracted" and now.reasons and now.reasons[0].startswith(records.DREAMT)
        ):
            return False
        tombstones = [
            tombstone
            for tombstone in self._gate.tombstones(step.hash)
            if tombstone.workspace == note.workspace
        ]
        return all(tombstone.reason.startswith(records.DREAMT) for tombstone in tombstones)

    def _is_open(self, path: str, earlier: Document) -> bool:
        """Whether a file is still there, for the same workspace."""
        index = self._store.index
        return index.scope_and_size(path)[0] == (earlier.workspace or "") and path not in index.held_files()

    def _blocks(self, path: str) -> dict[str, Block]:
        if path not in self._by_id:
            self._by_id[path] = {block.id: block for block in self._layout.document(path).bullets}
        return self._by_id[path]

    def _frame(self, path: str) -> set[str]:
        """The lines that a file made by the dream has without its notes."""
        document = self._after.documents[path]
        return {block.lines[0] for block in document.blocks if not block.is_note}

    def _mend(self, path: str, needed: set[str]) -> None:
        """Put a file's bullets and links back where they stood. `needed` files keep their links."""
        document, before, after = (
            self._layout.document(path),
            self._before.documents[path],
            self._after.documents.get(path),
        )
        added = _says(after) - _says(before) if after else set()
        dropped = {
            block
            for block, target in index_links.index_lines(document)
            if block.lines[0] in added and target not in needed
        }
        blocks = [block for block in document.blocks if block not in dropped]
        last = next((block for block in reversed(blocks) if block.lines[0].strip()), None)
        if last and last.lines[0].startswith("#") and last.lines[0] in added:
            blocks.remove(last)  # The heading of an index that is empty again.
        returning = self._returning.get(path, {})
        lost = {step.line for step in self._entry.steps if step.action == "relink" and step.file == path}
        returning |= {block: block for block, _ in index_links.index_lines(before) if block.line in lost}
        document.arrange(_with_returning(blocks, before, returning))
        if _content(document) == _content(before):
            self._layout.write(path, before.to_bytes())


def _with_returning(blocks: list[Block], before: Document, returning: dict[Block, Block]) -> list[Block]:
    """`blocks` with each returning one after the nearest line that stood above it and is still there."""
    places: dict[str, list[int]] = {}
    for position, block in reversed(list(enumerate(blocks))):
        places.setdefault(block.lines[0], []).append(position)
    inserts: dict[int, list[Block]] = {}
    position = 0
    for block in before.blocks:
        if block in returning:
            inserts.setdefault(position, []).append(returning.pop(block))
        elif not block.lines[0].strip():
            position += position < len(blocks) and not blocks[position].lines[0].strip()
        elif places.get(block.lines[0]):
            position = places[block.lines[0]].pop() + 1
    last_note = max((number + 1 for number, block in enumerate(blocks) if block.is_note), default=position)
    inserts.setdefault(last_note, []).extend(returning.values())
    return [
        block
        for number in range(len(blocks) + 1)
        for block in (*inserts.get(number, ()), *blocks[number : number + 1])
    ]


def _says(document: Document) -> set[str]:
    return {block.lines[0] for block in document.blocks if block.lines[0].strip()}


def _content(document: Document) -> list[str]:
    return [line for block in document.blocks for line in block.lines if line.strip()]


def _commit_of(repo: Repo, dream: str) -> str:
    found = repo.git("log", "--format=%H", "-F", f"--grep={journal.subject(dream)}", "HEAD", "--").split()
    if not found:
        detail = (
            f"The repo's history no longer has dream {dream}. Bring notes back with `stilltrue restore ID`."
        )
        raise StilltrueError("not-found", detail)
    return found[-1].decode()
