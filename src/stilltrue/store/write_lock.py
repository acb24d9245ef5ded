"""The lock that a profile's writers share. The system frees it when its process dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from stilltrue.base import files
from stilltrue.store.scan import lock_path

_POLL_SECONDS = 0.02


@contextmanager
def write_lock(private: str, seconds: float) -> Iterator[None]:
    """Entering it raises TimeoutError after `seconds`."""
    files.make_folder(private)
    path, deadline = lock_path(private), time.monotonic() + seconds
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path, timeout=seconds, mode=0o600):
            yield
        return
    import fcntl  # The same `flock` as filelock's, whose import is a tenth of the time of a write.

    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as stream:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() >= deadline:
                raise TimeoutError(path)
            time.sleep(_POLL_SECONDS)
        yield
