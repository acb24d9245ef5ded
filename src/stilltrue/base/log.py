"""Where hooks and workers leave the cause of a failure."""

from __future__ import annotations

import os
import time

from stilltrue.base import cache, files

_MAX_BYTES = 1 << 20


def path() -> str:
    return os.path.join(cache.folder(), "stilltrue.log")


def write(where: str, message: str) -> None:
    """Add one line. Never pass a prompt or a note's text: either may hold a secret."""
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {where}: {' '.join(message.split())[:2000]}\n"
    target = path()
    try:
        if os.path.exists(target) and os.path.getsize(target) > _MAX_BYTES:
            os.replace(target, target + ".1")
        files.claim(target)  # For the owner alone.
        with open(target, "ab", buffering=0) as stream:  # One system call, so that writers do not interleave.
            stream.write(line.encode(errors="replace"))
    except OSError:
        pass  # A full disk must not become a second failure.


def last() -> str:
    return (files.read(path()) or b"").decode(errors="replace").rstrip().rpartition("\n")[2]


def failure(where: str, error: BaseException) -> None:
    """Log an exception with the places that it passed through."""
    frames, trace = [], error.__traceback__
    while trace:
        frames.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    write(where, f"{type(error).__name__}: {error} [{' > '.join(frames[-8:])}]")
