"""The lock files that a git which was killed leaves behind, and that block every later one."""

import os
import time

_ABANDONED_SECONDS = 60


def blocks_commits(git_dir: str, branch: str | None) -> str | None:
    """An old lock on HEAD or the branch, if there is one."""
    locks = (os.path.join(git_dir, f"{name}.lock") for name in ("HEAD", f"refs/heads/{branch}"))
    return next((os.path.normpath(path) for path in locks if _age(path) >= _ABANDONED_SECONDS), None)


def found_in(git_dir: str) -> list[str]:
    """Those that are in the way of a commit, a fetch or a purge."""
    folders = [git_dir, os.path.join(git_dir, "reftable")]
    folders += [folder for folder, _, _ in os.walk(os.path.join(git_dir, "refs"))]
    names = ((folder, name) for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))
    return sorted(os.path.join(folder, name) for folder, name in names if name.endswith(".lock"))


def advice(lock: str) -> str:
    return f"{lock} keeps notes from being saved. If no git is running in the memory repo, delete that file."


def _age(path: str) -> float:
    try:
        return abs(time.time() - os.stat(path).st_mtime)  # The clock may have been set back since.
    except OSError:
        return -1
