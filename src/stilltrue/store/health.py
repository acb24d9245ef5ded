"""What can be wrong with a store's three parts. Each test changes nothing, and gives the cause or None."""

import glob
import os
import sqlite3
import time
from contextlib import closing

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.store.store import Store


def database_damage(path: str) -> str | None:
    if not os.path.exists(path):
        return None
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        raise StilltrueError("io", f"{path} cannot be used: {error}. Put that right.") from error
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def move_away(path: str) -> str:
    """Move a damaged database out of the way, keeping it."""
    moved = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    for suffix in ("-journal", ""):
        if os.path.exists(path + suffix):
            os.replace(path + suffix, moved + suffix)
    return moved


def is_exposed(folder: str) -> bool:
    """Whether other users of the machine can enter a folder."""
    return os.name != "nt" and os.path.isdir(folder) and bool(os.stat(folder).st_mode & 0o077)


def unwritable(folder: str) -> str | None:
    """Tried with a real write, which also shows a full disk. A folder that is yet to be made needs the one above."""
    nearest = os.path.abspath(folder)
    while not os.path.lexists(nearest) and os.path.dirname(nearest) != nearest:
        nearest = os.path.dirname(nearest)
    try:
        files.remove(files.stage(os.path.join(nearest, "probe"), b"probe", durable=False))
    except OSError as error:
        if not os.path.lexists(folder):
            advice = "Put that right, or set STILLTRUE_HOME to another folder."
            return f"{folder} cannot be made, as {nearest} cannot be written: {error.strerror}. {advice}"
        return f"{folder} cannot be written: {error.strerror}. Put that right."
    return None


def repo_fault(store: Store) -> str | None:
    folder = store.settings.repo
    if not os.path.isdir(folder) and (store.private.has_admitted() or store.index.signatures()):
        return (
            f"The memory repo {folder} is missing. Put it back from a backup or clone its remote there. "
            "Saving a note starts an empty one."
        )
    if not store.repo.exists():
        return None
    try:
        store.repo.git("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
    except StilltrueError as error:
        cause = error.detail.removesuffix(" Run `stilltrue doctor`.")
        return (
            f"{cause} The notes' files are intact. Repair the repo with git, or move {store.repo.path('.git')}"
            " away: the next write then starts a new history."
        )
    return None


def linked_folders(repo: str) -> list[str]:
    """Links to folders of markdown, which are never entered."""
    found = []
    for folder, folders, _ in os.walk(repo):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (os.path.join(folder, name) for name in folders)
        found += [path for path in paths if os.path.islink(path) and glob.glob("*.md", root_dir=path)]
    return found
