"""The repo's commits, each with what it changed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.store.repo import Repo, TreeEntry

_OPTIONS = (
    "--reverse",
    "--date-order",
    "--diff-merges=first-parent",
    "--root",
    "--raw",
    "--no-renames",
    "-z",
)


class Commit(NamedTuple):
    """`changes` are against the first parent. None stands for a path that is no longer a regular file."""

    id: str
    parents: list[str]
    tree: str
    date: str
    committer: str
    changes: dict[str, TreeEntry | None]


def commits(repo: Repo, revisions: Sequence[str]) -> list[Commit]:
    """Those that `git log` lists for these revisions, parents first."""
    layout = "--format=%H%n%P%n%T%n%cI%n%cn <%ce>"
    output = repo.git("log", *_OPTIONS, "--no-abbrev", "--no-mailmap", layout, *revisions, "--")
    parts = iter(os.fsdecode(output).split("\0"))
    found: list[Commit] = []
    for part in parts:
        if part.lstrip().startswith(":"):
            entry = TreeEntry(*part.split()[1:4:2])
            found[-1].changes[next(parts)] = entry if entry.is_file else None
        elif part.strip():
            name, parents, tree, date, committer = part.lstrip().split("\n")
            found.append(Commit(name, parents.split(), tree, date, committer, {}))
    return found
