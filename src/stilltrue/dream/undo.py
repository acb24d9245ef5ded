"""Taking a dream back. Its receipt is read from its commit, so any machine that has the repo can do it."""

from stilltrue.dream import journal
from stilltrue.dream.journal import JournalEntry, Step
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.intake import objections
from stilltrue.gate.receipt import NoteChange, Receipt
from stilltrue.note import Note, text_hash
from stilltrue.store import records
from stilltrue.store.document import Block, Document
from stilltrue.store.repo import Repo
from stilltrue.store.scan import SIDECAR, holds_notes


class _CommittedFiles:
    """The files that a dream changed, as one commit has them."""

    def __init__(self, repo: Repo, tree: dict[str, str], paths: set[str]) -> None:
        self.data = repo.read_files(tree, paths)
        self.documents = {path: Document(path, data) for path, data in self.data.items() if holds_notes(path)}
        self.by_id: dict[str, Note] = {}
        sidecar = records.parse(self.data.get(SIDECAR))
        self.derived = {record["id"]: record.get("checks") for record in sidecar}
        self._bullets: dict[tuple[str, str], list[tuple[Block, Note]]] = {}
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


def take_back(gate: Gate, entry: JournalEntry) -> None:
    repo = gate.store.repo
    commit = _commit_of(repo, entry.id)
    old, new = repo.tree(f"{commit}^"), repo.tree(commit)
    paths = {path for path, _ in old.items() ^ new.items()}
    before, after = _CommittedFiles(repo, old, paths), _CommittedFiles(repo, new, paths)

    changes = {step.id: change for step in entry.steps if (change := _change(gate, step, before, after))}
    reverted = {note.id: note for note in Receipt(changes).revert(gate)}

    writable = gate.store.index.signatures().keys() - gate.store.index.withheld_files()
    for path in before.documents.keys() & writable:
        steps = [step for step in entry.steps if step.file == path and step.id in reverted]
        document = gate.document(path)
        _restore_layout(document, before, steps, reverted)
        if document.to_bytes().split() == before.data[path].split():
            gate.write_file(path, before.data[path])  # Only blank lines and line ends differ.


def _change(gate: Gate, step: Step, before: _CommittedFiles, after: _CommittedFiles) -> NoteChange | None:
    """What a step did to its note, if that may be taken back."""
    if not (found := before.find(step)):
        return None
    block, note = found
    # The commit may have come by sync, with a line that this machine's screen never saw.
    fingerprint = before.documents[step.file].fingerprint(block)
    if objections(note, block) and not gate.store.private.is_admitted(fingerprint):
        return None
    if step.action == "keep":
        return NoteChange(note, after.by_id[note.id]) if note.id in after.by_id else None
    return NoteChange(note, gate.current(note.id)) if _is_gone_by_dream(gate, note) else None


def _is_gone_by_dream(gate: Gate, note: Note) -> bool:
    """False if the note has since been restored, or its text taken back by someone."""
    now = gate.current(note.id)
    tombstones = gate.tombstones(text_hash(note.text))
    reasons = [each.reason for each in tombstones if each.workspace == note.workspace]
    reasons += ["".join(now.reasons)] if now else []
    return all(reason.startswith(records.DREAMT) for reason in reasons)


def _restore_layout(
    document: Document, before: _CommittedFiles, steps: list[Step], reverted: dict[str, Note]
) -> None:
    """The gate appends a note that returns, but its meaning may depend on the heading that it stood under."""
    current = {block.id: block for block in document.bullets}
    returning = {}
    for step in steps:
        if step.id in current and (found := before.find(step)):
            block, note = found
            # Checks that the sidecar had are only in the bullet that the gate wrote.
            is_exact = reverted[step.id].but(line=note.line) == note and step.id not in before.derived
            returning[block] = block if is_exact else current[step.id]
    leaving = {current.get(step.id) for step in steps}
    others = [block for block in document.blocks if block not in leaving]
    document.arrange(_in_place(others, before.documents[document.path], returning))


def _in_place(blocks: list[Block], earlier: Document, returning: dict[Block, Block]) -> list[Block]:
    """`blocks` with each returning one after the nearest line that stood above it and is still there."""
    places: dict[str, list[int]] = {}
    for position, block in reversed(list(enumerate(blocks))):
        places.setdefault(block.lines[0], []).append(position)
    inserts: dict[int, list[Block]] = {}
    position = 0
    for block in earlier.blocks:
        if block in returning:
            inserts.setdefault(position, []).append(returning[block])
        elif not block.lines[0].strip():
            position += position < len(blocks) and not blocks[position].lines[0].strip()
        elif places.get(block.lines[0]):
            position = places[block.lines[0]].pop() + 1
    arranged = list(blocks)
    for position in sorted(inserts, reverse=True):
        arranged[position:position] = inserts[position]
    return arranged


def _commit_of(repo: Repo, dream: str) -> str:
    found = repo.git("log", "--format=%H", "-F", f"--grep={journal.subject(dream)}", "HEAD", "--").split()
    if not found:
        detail = f"The repo's history has lost dream {dream}. Bring notes back with `stilltrue restore ID`."
        raise StilltrueError("not-found", detail)
    return found[-1].decode()
