"""`doctor`'s look at the memory repo: whether a write would succeed, and whether every note is read."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from stilltrue.gate.copies import COPY_OF
from stilltrue.gate.outside_edits import refresh
from stilltrue.memory.context import Context
from stilltrue.memory.sync import last_sync_failure
from stilltrue.store import git_locks, health, scan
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
        if unread := Document(path, repo.read(path) or b"").unread():
            yield "problem", f"In {repo.path(path)}, {unread}. Correct it in an editor."
