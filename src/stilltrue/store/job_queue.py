"""Keeping workers from piling up behind the writers' lock: for each job, one waits and serves all who asked."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from stilltrue.base import files
from stilltrue.store import scan
from stilltrue.store.store import LOCK_SECONDS
from stilltrue.store.write_lock import write_lock

# A wait beyond this is not for an ordinary write.
_USUAL_SECONDS = 0.3


def wait_for_turn(private: str, jobs: Sequence[str]) -> list[str]:
    """Wait until no one is writing, and return the jobs to run: those that no other worker was waiting to do."""
    files.make_folder(private)
    with ExitStack() as places:
        mine = []
        for job in jobs:
            with suppress(Timeout):
                places.enter_context(FileLock(os.path.join(private, f"{job}-waiting.lock"), 0, 0o600))
                mine.append(job)
        if mine and not _is_freed(private, _USUAL_SECONDS):
            files.claim(scan.blocked_path(private))
            if not _is_freed(private, LOCK_SECONDS):
                return []  # The next stop or session start asks again.
        if mine:
            files.remove(scan.blocked_path(private))
    return mine


def _is_freed(private: str, seconds: float) -> bool:
    try:
        with write_lock(private, seconds):
            return True
    except TimeoutError:
        return False
