"""The memory's own branch, the only one that we write on and push. Its name is kept in git's folder."""

import os

from stilltrue.base import files

HEADS = "refs/heads/"
# What the HEAD file names in a repo that keeps its refs in a reftable.
IN_REFTABLE = ".invalid"
_RECORD = "stilltrue-branch"


def may_be_away(folder: str) -> bool:
    """A test that starts no git, for session start. `Repo.obstacle` decides."""
    git_dir = os.path.join(folder, ".git")
    return os.path.isdir(git_dir) and in_head_file(git_dir) not in (IN_REFTABLE, recorded(git_dir))


def in_head_file(git_dir: str) -> str | None:
    """None if HEAD is detached."""
    head = os.fsdecode(files.read(os.path.join(git_dir, "HEAD")) or b"").strip()
    return head.removeprefix(f"ref: {HEADS}") if head.startswith(f"ref: {HEADS}") else None


def recorded(git_dir: str) -> str | None:
    return os.fsdecode(files.read(os.path.join(git_dir, _RECORD)) or b"").strip() or None


def record(git_dir: str, name: str) -> None:
    files.write(os.path.join(git_dir, _RECORD), os.fsencode(name))
