"""Taking notes out of files and out of git history.

The result depends only on the history and the ids, so two machines that purge apart still share their commits.
"""

import json
import re
from collections.abc import Collection, Sequence

from stilltrue.note import Note, derived_id
from stilltrue.store import fast_import, records, scan
from stilltrue.store.document import Block, Document, parsed
from stilltrue.store.history import commits, file_versions
from stilltrue.store.repo import Repo

# A shorter text is too likely to be found by chance.
SHORTEST_QUOTE = 8
_KEPT_HEADER = re.compile(rb"(?m)^(?:author|committer|encoding) .*\n")


def note_of(document: Document, block: Block) -> Note:
    """A line of prose counts as a note here, as the gate lists a flagged one as such."""
    return document.note(block) if block.is_note else Note(text=block.text, workspace=document.workspace)


def wording_id(stated: Note) -> str:
    """Names one wording of a bullet, which tells it from another that states the same id."""
    return derived_id(stated.scope, stated.id + stated.text)


class Eraser:
    """Removes the notes with these ids. `seen` has every note that it was shown, as its bullet states it."""

    def __init__(self, ids: Collection[str]) -> None:
        self.ids = frozenset(ids)
        self.seen: dict[tuple[str | None, ...], Note] = {}
        self.rewritten = 0
        self._matched: set[tuple[str | None, ...]] = set()

    @property
    def erased(self) -> list[Note]:
        return [self.seen[key] for key in self._matched]

    def from_file(self, path: str, data: bytes) -> bytes:
        if path.startswith(scan.RECORDS) and path != scan.PURGED and path.endswith(".jsonl"):
            return self._from_records(data)
        document = parsed(path, data)
        if not document:
            return self._from_broken(data) if scan.holds_notes(path) else data
        kept = [block for block in document.blocks if not self._is_erased(document, block)]
        if len(kept) == len(document.blocks):
            return data
        document.arrange(kept)
        return document.to_bytes()

    def from_history(self, repo: Repo, revisions: Sequence[str]) -> dict[str, str]:
        """Make clean copies of the commits that need it, and return their ids by the old ones. No ref moves."""
        history = commits(repo, revisions)
        clean = {
            (commit.id, path): erased
            for commit, path, data in file_versions(repo, history, may_hold_notes)
            if (erased := self.from_file(path, data)) != data
        }
        if not clean:
            return {}
        quotes = sorted({note.text.encode() for note in self.erased if len(note.text) >= SHORTEST_QUOTE})
        bodies = repo.blobs(commit.id for commit in history)
        # By commit, what makes its tree clean, and the name of its copy.
        edits: dict[str, dict[str, bytes]] = {}
        marks: dict[str, str] = {}
        copies: list[fast_import.NewCommit] = []
        for commit in history:
            own = edits[commit.id] = dict(edits.get(commit.parents[0], {}) if commit.parents else {})
            for path, entry in commit.changes.items():
                own.pop(path, None)
                if entry and (commit.id, path) in clean:
                    own[path] = fast_import.edit(path, clean[commit.id, path], entry.mode == "100755")
            header, _, message = bodies[commit.id].partition(b"\n\n")
            masked = message
            for quote in quotes:
                masked = masked.replace(quote, b"[purged]")
            parents = [marks.get(parent, parent) for parent in commit.parents]
            if own or masked != message or parents != commit.parents:
                header = b"".join(_KEPT_HEADER.findall(header + b"\n"))
                tree = [fast_import.whole_tree(commit.tree), *own.values()]
                marks[commit.id] = fast_import.mark(len(copies))
                copies.append(fast_import.NewCommit(header, masked, parents, tree))
        self.rewritten += len(copies)
        return dict(zip(marks, repo.import_commits(copies), strict=True))

    def _is_erased(self, document: Document, block: Block) -> bool:
        key = (document.workspace, *block.lines)
        if key not in self.seen and block.lines[0].strip():
            self.seen[key] = note = note_of(document, block)
            if note.id in self.ids or wording_id(note) in self.ids:
                self._matched.add(key)
        return key in self._matched

    def _from_records(self, data: bytes) -> bytes:
        if not any(json.dumps(name).encode() in data for name in self.ids):
            return data
        lines = data.splitlines(keepends=True)
        return b"".join(line for line in lines if all(r["id"] not in self.ids for r in records.parse(line)))

    def _from_broken(self, data: bytes) -> bytes:
        """In a file that cannot be parsed, a bullet is known by its stated id alone."""
        for name in self.ids:
            stamped = rb"^.*[\[;] ?id: %s\b.*\n?(?:[ \t]+.*\n?)*" % re.escape(name.encode())
            data = re.sub(stamped, b"", data, flags=re.M)
        return data


def may_hold_notes(path: str) -> bool:
    """Or records of them."""
    return scan.holds_notes(path) or path.startswith(scan.RECORDS)
