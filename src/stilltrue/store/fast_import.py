"""The input of `git fast-import`, which makes any number of commits in one process and touches no index."""

import os
from collections.abc import Sequence
from typing import NamedTuple

_SCRATCH_REF = b"refs/stilltrue/scratch"


class NewCommit(NamedTuple):
    """`header` has the author and committer lines. A parent is an id, or `mark` of an earlier commit."""

    header: bytes
    message: bytes
    parents: Sequence[str]
    edits: Sequence[bytes]


def mark(position: int) -> str:
    return f":{position + 1}"


def edit(path: str, data: bytes | None, executable: bool = False) -> bytes:
    """Set or delete one file."""
    name = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    if data is None:
        return b'D "%s"\n' % name
    return b'M %s inline "%s"\n%s' % (b"100755" if executable else b"100644", name, _data(data))


def whole_tree(tree: str) -> bytes:
    """Start from this tree in place of the first parent's."""
    return b'M 040000 %s ""\n' % tree.encode()


def stream(commits: Sequence[NewCommit]) -> bytes:
    """Makes git print the id of each commit."""
    parts = []
    for position, commit in enumerate(commits):
        name = mark(position).encode()
        parts += [b"commit %s\nmark %s\n" % (_SCRATCH_REF, name), commit.header, _data(commit.message)]
        for number, parent in enumerate(commit.parents):
            parts.append(f"{'merge' if number else 'from'} {parent}\n".encode())
        # Deletions go first, as one may make way for a folder.
        parts += sorted(commit.edits, key=lambda command: command[:1] != b"D")
        # Resetting the scratch ref leaves the commit with no ref: HEAD moves only once the journal is safe.
        parts.append(b"\nget-mark %s\nreset %s\n\n" % (name, _SCRATCH_REF))
    return b"".join([*parts, b"done\n"])


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)
