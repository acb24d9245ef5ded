"""The locks in a profile's private folder. The system frees one when its holder dies."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.store.scan import blocked_path

WRITE = "write"
_POLL_SECONDS = 0.02
# A worker's wait for the writers' lock: for an ordinary write, and then for any.
_USUAL_SECONDS, _LONGEST_SECONDS = 0.3, 120


def acquire(private: str, name: str, seconds: float) -> AbstractContextManager[object]:
    """Take a lock now, or fail with `busy`. The end of the result's `with` block frees it."""
    files.make_folder(private)
    try:
        return _lock_file(os.path.join(private, f"{name}.lock"), seconds)
    except TimeoutError:
        detail = f"Another stilltrue has been writing for over {seconds:g} s. Try again."
        raise StilltrueError("busy", detail) from None


def wait_for_turn(private: str, jobs: Sequence[str]) -> list[str]:
    """Wait until no one is writing, and return the jobs to run: those that no other worker was waiting to do."""
    with ExitStack() as places:
        mine = []
        for job in jobs:
            with suppress(StilltrueError):
                places.enter_context(acquire(private, f"{job}-waiting", 0))
                mine.append(job)
        for seconds in (_USUAL_SECONDS, _LONGEST_SECONDS) if mine else ():
            with suppress(StilltrueError), acquire(private, WRITE, seconds):
                files.remove(blocked_path(private))
                return mine
            files.claim(blocked_path(private))
    return []  # The next stop or session start asks again.


def _lock_file(path: str, seconds: float) -> AbstractContextManager[object]:
    if sys.platform == "win32":
        from filelock import FileLock

        return FileLock(path, mode=0o600).acquire(timeout=seconds)
    import fcntl  # The same `flock` as filelock's, whose import is a tenth of the time of a write.

    deadline = time.monotonic() + seconds
    with ExitStack() as opened:
        stream = opened.enter_context(open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb"))
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return opened.pop_all()
            if time.monotonic() >= deadline:
                raise TimeoutError(path)
            time.sleep(_POLL_SECONDS)
