"""The lock that a profile's writers share. The system frees it when its process dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from stilltrue.base import files
from stilltrue.store.scan import lock_path

_POLL_SECONDS = 0.02


def write_lock(private: str, seconds: float) -> AbstractContextManager[object]:
    """Entering it raises TimeoutError after `seconds`."""
    files.make_folder(private)
    return _locked(lock_path(private), seconds)


if sys.platform == "win32":
    from filelock import FileLock

    def _locked(path: str, seconds: float) -> AbstractContextManager[object]:
        return FileLock(path, timeout=seconds, mode=0o600)

else:
    import fcntl

    @contextmanager
    def _locked(path: str, seconds: float) -> Iterator[None]:
        """The same `flock` as filelock's, whose import is a tenth of the time of a write."""
        deadline = time.monotonic() + seconds
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as stream:
            while True:
                try:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() >= deadline:
                        raise TimeoutError(path) from None
                    time.sleep(_POLL_SECONDS)
            yield
