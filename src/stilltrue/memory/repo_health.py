"""`doctor`'s look at the memory repo: whether a write would succeed, and whether every note is read."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from stilltrue.base.shell import to_paste
from stilltrue.gate.copies import COPY_OF
from stilltrue.gate.outside_edits import refresh
from stilltrue.memory.context import Context
from stilltrue.memory.sync import last_sync_failure
from stilltrue.store import git_locks, health, layout, scan
from stilltrue.store.document import Document
from stilltrue.store.store import Store

HealthLines = Iterator[tuple[Literal["ok", "info", "fixed", "problem"], str]]
RUN_FIX = "Run `stilltrue doctor --fix`."
_COPY_ADVICE = ". Move the notes that only it has into that file, then delete it."
_WRITER_SECONDS = 15
# A git that is running frees its lock within this.
_GIT_SECONDS = 1.5


def examine(context: Context) -> HealthLines:
    folder = context.settings.repo
    with closing(Store(context.settings, _WRITER_SECONDS)) as store:
        if health.database_damage(context.settings.index) or health.database_damage(store.private.path):
            yield "info", f"{folder} can be examined once the damage above is mended."
            return
        if fault := health.unwritable(folder) or health.repo_fault(store):
            yield "problem", fault
        elif not os.path.isdir(folder):
            yield "ok", f"No notes yet, in {folder}."
        else:
            with store.locked():
                found = [*_writes(store), *_reads(store)]
                count = store.index.count()
            yield "ok", f"Active notes: {count}, in {folder}." if count else f"No notes yet, in {folder}."
            yield from found
            if failure := last_sync_failure(store):
                is_passing = failure.code in ("remote-unreachable", "busy", "git-timeout", "repo-busy")
                yield "info" if is_passing else "problem", f"The last sync stopped. {failure.detail}"


def _writes(store: Store) -> HealthLines:
    repo = store.repo
    folders = {os.path.dirname(repo.path(path)) for path in scan.signatures(repo.folder)}
    if repo.exists():
        git_dir = repo.git_dir()
        folders |= {os.path.join(git_dir, *names) for names in ((), ("objects",), ("refs", "heads"))}
    for fault in filter(None, map(health.unwritable, sorted(filter(os.path.isdir, folders)))):
        yield "problem", fault
    if not repo.exists():
        return
    if locks := git_locks.found_in(repo.git_dir()):
        time.sleep(_GIT_SECONDS)
        for path in filter(os.path.exists, locks):
            yield "problem", git_locks.advice(path)
    if obstacle := repo.obstacle():
        yield "problem", obstacle


def _reads(store: Store) -> HealthLines:
    repo = store.repo
    refresh(store)
    for path, problem in store.index.problems().items():
        advice = _COPY_ADVICE if problem.startswith(COPY_OF) else ""
        yield "problem", f"{repo.path(path)} is not read: {problem}{advice}"
    for path in sorted(
        filter(scan.holds_notes, store.index.signatures().keys() - store.index.problems().keys())
    ):
        document = Document(path, repo.read(path) or b"")
        if unread := document.unread():
            yield "problem", f"In {repo.path(path)}, {unread}. {_way_out(store, document)}"
        elif _is_misnamed(store, document):
            yield (
                "problem",
                f"{repo.path(path)} is in this project's folder, but names the workspace {document.named}, so its"
                " notes are not read here. Correct its `workspace` line, or move it to another folder.",
            )
    for path in health.linked_folders(repo.folder):
        yield "problem", f"{path} is a link, so the files in it are not read. Move them into the repo."
    for path in sorted({note.file for note in store.private.withheld()}):
        yield "info", f"{repo.path(path)} holds a withheld line. See `stilltrue review`."


def _way_out(store: Store, document: Document) -> str:
    """For a file with an unclosed fence, or without its front matter."""
    history = to_paste("git", "-C", store.repo.folder, "log", "-p", "--", document.path)
    return f"Correct it in an editor. `{history}` shows how it was."


def _is_misnamed(store: Store, document: Document) -> bool:
    workspace = store.settings.workspace
    return bool(
        workspace
        and document.bullets
        and document.path.startswith(layout.folder_for(workspace.id) + "/")
        and not {document.workspace, *document.aliases} & {*workspace.keys, *store.settings.scopes}
    )
