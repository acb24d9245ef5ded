"""The repo's commits, each with what it changed, and a note's earlier versions as they hold them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from stilltrue.note import Note, derived_id
from stilltrue.store.document import parsed
from stilltrue.store.repo import Repo
from stilltrue.store.repo_reader import TreeEntry
from stilltrue.store.scan import holds_notes
from stilltrue.text.off_record import without_private

_BATCH = 200
_OPTIONS = ("--reverse", "--date-order", "--diff-merges=first-parent", "--root", "--raw", "--no-renames")


class LoggedCommit(NamedTuple):
    """`changes` are against the first parent. None stands for a path that is no longer a regular file."""

    id: str
    parents: list[str]
    tree: str
    date: str
    committer: str
    changes: dict[str, TreeEntry | None]


def commits(repo: Repo, revisions: Sequence[str]) -> list[LoggedCommit]:
    """Those that `git log` lists for these revisions, parents first."""
    layout = "--format=%H%n%P%n%T%n%cI%n%cn <%ce>"
    output = repo.git("log", *_OPTIONS, "-z", "--no-abbrev", "--no-mailmap", layout, *revisions, "--")
    parts = iter(os.fsdecode(output).split("\0"))
    found: list[LoggedCommit] = []
    for part in parts:
        if part.lstrip().startswith(":"):
            entry = TreeEntry(*part.split()[1:4:2])
            found[-1].changes[next(parts)] = entry if entry.is_file else None
        elif part.strip():
            name, parents, tree, date, committer = part.lstrip().split("\n")
            found.append(LoggedCommit(name, parents.split(), tree, date, committer, {}))
    return found


def file_versions(
    repo: Repo, history: Iterable[LoggedCommit], wanted: Callable[[str], bool]
) -> Iterator[tuple[LoggedCommit, str, bytes]]:
    """Each new state that these commits gave to a `wanted` path."""
    changes = [(each, path, entry.blob) for each in history for path, entry in each.changes.items() if entry]
    changes = [(commit, path, blob) for commit, path, blob in changes if wanted(path)]
    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        blobs = repo.blobs(blob for *_, blob in batch)
        yield from ((commit, path, blobs.get(blob, b"")) for commit, path, blob in batch)


class Version(NamedTuple):
    """A note as a commit left it. A note that was never active has one version, with no commit."""

    note: Note
    commit: str | None
    date: str

    def to_json(self) -> dict[str, object]:
        return {**self.note.to_json(), "commit": self.commit, "date": self.date}


def versions(repo: Repo, ids: Collection[str]) -> dict[str, list[Version]]:
    """The versions of each of these notes, oldest first."""
    found: dict[str, list[Version]] = {note_id: [] for note_id in ids}
    if not ids or not repo.head():
        return found
    # Nearly all bullets are stamped as other notes, and parsing them would be the whole cost.
    wanted = "|".join(map(re.escape, ids)).encode()
    others = re.compile(
        rb"(?m)(?:^(?!.* \[id: (?:%s))[-*+] .* \[id: [a-z0-9]+(?:;.*)?\]\r?\n(?:  .*\n)*)+" % wanted
    )
    # Most bullets stand unchanged in many versions of their file, and are parsed once.
    seen: set[str] = set()
    before: dict[str, set[str]] = {}
    for commit, path, data in file_versions(repo, commits(repo, ["HEAD"]), holds_notes):
        if not (document := parsed(path, others.sub(b"\n", data))):
            continue
        blocks = {document.fingerprint(block): block for block in document.bullets}
        for fingerprint in blocks.keys() - before.get(path, set()) - seen:
            note = document.note(blocks[fingerprint])
            note_id = note.id or derived_id(note.scope, note.text)
            # Private text may have been committed by hand.
            note = note.but(id=note_id, text=without_private(note.text))
            if note_id not in found:
                seen.add(fingerprint)
            elif not found[note_id] or _content(found[note_id][-1].note) != _content(note):
                found[note_id].append(Version(note, commit.id, commit.date))
        before[path] = set(blocks)
    return found


def _content(note: Note) -> tuple[object, ...]:
    return note.revision, note.paths, note.when
