"""The repair that no git command can make, since git refuses to open the repo."""

from __future__ import annotations

import re
from contextlib import suppress

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.store import branch
from stilltrue.store.checkpoint import Checkpoint
from stilltrue.store.store import Store


def mend_git(store: Store) -> None:
    """Write again the three small files that a power cut can leave empty: HEAD, the branch and git's index."""
    repo, git_dir = store.repo, store.repo.path(".git")
    own, last = branch.recorded(git_dir), Checkpoint.load(store.settings)
    if not own:
        return
    # The files are committed afresh, so a commit made by hand since the last that we saw loses only its message.
    known = {
        "HEAD": f"ref: {branch.HEADS}{own}",
        branch.HEADS + own: last.repo == repo.folder and last.commit,
    }
    for name, content in known.items():
        found = repo.read(f".git/{name}")
        if content and found is not None and not re.match(rb"ref: |[0-9a-f]{40}", found):
            files.write(repo.path(f".git/{name}"), f"{content}\n".encode())
            last._replace(is_settled=False).save(store.settings)
    with suppress(StilltrueError):
        repo.git("rev-parse", "HEAD")
        try:
            repo.git("ls-files")
        except StilltrueError:
            files.remove(repo.path(".git/index"))
            repo.reset_git_index()
