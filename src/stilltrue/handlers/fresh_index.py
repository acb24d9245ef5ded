"""Bringing the index up to date at session start, if that is quick. A worker does the rest."""

from __future__ import annotations

import os
import sqlite3

from stilltrue.base import background, log, notices
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.store import branch, git_locks, scan
from stilltrue.store.index_lag import index_lag
from stilltrue.store.index_read import Catalog

# For each second of `start_timeout`: the lag that is made up in under half of it.
_LAG_A_SECOND = 100_000
# Long enough for one ordinary write by another process to end.
HOOK_LOCK_SECONDS = 0.25


def fresh_catalog(settings: Settings) -> Catalog | None:
    _warn_if_writes_fail(settings)
    catalog = None
    try:
        catalog = Catalog.open(settings)
        work = index_lag(settings, catalog)
    except sqlite3.DatabaseError as error:
        log.failure("index", error)
        work = index_lag(settings, None) or 1
    if not work:
        return catalog
    if catalog:
        catalog.close()
    is_blocked = os.path.exists(scan.blocked_path(settings.private))
    if is_blocked or work > _LAG_A_SECOND * settings["start_timeout"] or not _refresh(settings):
        background.spawn(settings, "refresh")
    try:
        return Catalog.open(settings)
    except sqlite3.DatabaseError:
        return None  # The worker is to rebuild it.


def _warn_if_writes_fail(settings: Settings) -> None:
    """A worker that cannot save has only the log to say so."""
    git_dir = os.path.join(settings.repo, ".git")
    if lock := git_locks.blocks_commits(git_dir, branch.in_head_file(git_dir)):
        notices.post(settings.private, f"stilltrue: {git_locks.advice(lock)}", important=True)
    if not branch.may_be_away(settings.repo):
        return
    from stilltrue.store.repo import Repo

    try:
        if obstacle := Repo(settings.repo, settings.private).obstacle():
            notices.post(settings.private, f"stilltrue: {obstacle}", important=True)
    except StilltrueError as error:
        notices.post(settings.private, f"stilltrue: no note can be saved: {error.detail}", important=True)


def _refresh(settings: Settings) -> bool:
    """False if another process is writing."""
    from stilltrue.memory.context import Context, refresh_index

    try:
        context = Context(settings.folder or os.path.expanduser("~"), settings.profile)
        context.lock_seconds = HOOK_LOCK_SECONDS
        refresh_index(context)
    except StilltrueError as error:
        if error.code == "newer-format":
            raise
        if error.code == "busy":
            return False
        if error.data.get("pending"):
            notices.post(settings.private, f"stilltrue: {error.detail}", important=True)
        log.failure("refresh", error)
    return True
