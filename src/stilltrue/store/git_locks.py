"""The lock files that a git which was killed leaves behind, and that block every later one."""

import os
import time
from collections.abc import Iterable

from stilltrue.base import files

ABANDONED_SECONDS = 60


def blocks_commits(git_dir: str, branch: str | None) -> str | None:
    """An old lock on HEAD or the branch, if there is one."""
    locks = (os.path.join(git_dir, f"{name}.lock") for name in ("HEAD", f"refs/heads/{branch}"))
    return next((os.path.normpath(path) for path in locks if _age(path) >= ABANDONED_SECONDS), None)


def found_in(git_dir: str) -> list[str]:
    """Those that are in the way of a commit, a fetch or a purge."""
    folders = [git_dir, os.path.join(git_dir, "reftable")]
    folders += [folder for folder, _, _ in os.walk(os.path.join(git_dir, "refs"))]
    names = ((folder, name) for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))
    return sorted(os.path.join(folder, name) for folder, name in names if name.endswith(".lock"))


def remove_abandoned(repo: str, locks: Iterable[str], seconds: float) -> list[str]:
    """Delete those that are this old, unless a git is at work in the repo, such as one that waits for an editor."""
    old = [path for path in locks if _age(path) >= seconds]
    return [path for path in old if files.remove(path)] if old and not _git_runs_in(repo) else []


def _age(path: str) -> float:
    try:
        return abs(time.time() - os.stat(path).st_mtime)  # The clock may have been set back since.
    except OSError:
        return -1


def _git_runs_in(repo: str) -> bool:
    import psutil

    inside = os.path.realpath(repo) + os.sep
    for process in psutil.process_iter():
        try:
            # By its command line, as Wine tells no process's name.
            program = os.path.basename(next(iter(process.cmdline()), ""))
            is_git = program.lower() in ("git", "git.exe")
            if is_git and (os.path.realpath(process.cwd()) + os.sep).startswith(inside):
                return True
        except (psutil.Error, OSError):
            continue
    return False
