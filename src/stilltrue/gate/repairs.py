"""What `doctor --fix` does to the repo so that its notes are read and written. None of it loses a line."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.gate.outside_edits import refresh
from stilltrue.note import text_hash
from stilltrue.store import branch, layout
from stilltrue.store.checkpoint import Checkpoint
from stilltrue.store.document import Document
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


def merge_copy(store: Store, path: str, original: str) -> tuple[int, str]:
    """Move a copied file's own notes to its original, and the file to private state.

    Returns how many notes it had of its own, and where it is now.
    """
    data = store.repo.read(path) or b""
    copy = Document(path, data)
    known = {each.hash for each in store.tombstones()} | set(store.private.held_keys().values())
    own = [
        block
        for block, note in zip(copy.bullets, map(copy.note, copy.bullets), strict=True)
        if (hashed := text_hash(note.text)) not in known
        and not store.index.notes_with_hash(hashed, [note.scope])
    ]
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{path.replace('/', '-')}"
    aside = os.path.join(store.settings.private, "copies", name)
    files.write(aside, data)
    if own:
        if original in store.index.problems():
            raise StilltrueError("broken-file", f"Correct {store.repo.path(original)} first.")
        document = Document(original, store.repo.read(original) or b"")
        for block in own:
            document.add_as_written(block)
        # As if pasted by hand, so that each is screened before it is served or committed.
        files.write(store.repo.path(original), document.to_bytes())
    files.remove(store.repo.path(path))
    refresh(store)
    return len(own), aside


def make_readable(store: Store, document: Document) -> bool:
    """Close an open fence, and put lost front matter back. False if the file's workspace is not known here."""
    document.close_fence()
    if document.lacks_header():
        scopes = {
            *store.index.scopes_in_use(),
            *store.settings.scopes,
            *(note.scope for note in store.private.held()),
        }
        scope = next(
            (each for each in scopes if document.path.startswith(layout.folder_for(each) + "/")), None
        )
        if not scope:
            return False
        document.add_header(scope)
    files.write(store.repo.path(document.path), document.to_bytes())
    refresh(store)
    return True
