"""Serve an event once when it arrives twice, as it does where two settings files both register the hook.

Each delivery appends a line to its session's file, and then reads what came before: the order of the
lines decides, with no lock. Equal payloads are two events if anything else happened between them, or,
when they carry no id of their own, if they are seconds apart.
"""

from __future__ import annotations

import os
import time
import zlib

from stilltrue.base import files, folders

_TAIL = 4096
_SECONDS_APART = 3
# After this long, a delivery that has not finished was killed.
_SECONDS_RUNNING = 30
_SECONDS_KEPT = 7 * 86400


def _folder() -> str:
    return os.path.join(folders.hook_folder(), "deliveries")


class Delivery:
    __slots__ = ("_key", "_path")

    def __init__(self, session: str, payload: bytes) -> None:
        self._path = os.path.join(_folder(), f"{zlib.crc32(session.encode()):08x}")
        self._key = f"{zlib.crc32(payload):08x}"

    def is_repeat(self, has_id: bool) -> bool:
        """Record the arrival, and say whether another process has served it or is doing so."""
        me = self.record("arrived")
        try:
            with open(self._path, "rb") as stream:
                stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL))
                earlier = stream.read().rpartition(me)[0].decode(errors="replace").splitlines()
            return self._was_served(earlier, has_id)
        except (OSError, ValueError):
            return False  # twice beats not at all

    def record(self, step: str) -> bytes:
        """`step` is "arrived", and at the end "answered", or "open" if a repeat is to be served too."""
        line = f"{self._key} {step} {time.time():.3f} {os.getpid()}\n".encode()
        try:
            files.append(self._path, line)
        except OSError:
            pass
        return line

    def _was_served(self, earlier: list[str], has_id: bool) -> bool:
        for line in reversed(earlier):
            key, step, when, _ = line.split()
            age = time.time() - float(when)
            if key != self._key:
                # Cursor does not wait for session start, which can therefore end in the midst of a prompt.
                if step == "arrived":
                    return False
            elif step == "arrived":
                if age < (_SECONDS_RUNNING if has_id else _SECONDS_APART):
                    return True
            else:
                return step == "answered" and (has_id or age < _SECONDS_APART)
        return False


def sweep() -> None:
    """Forget the sessions that ended days ago."""
    try:
        for entry in os.scandir(_folder()):
            if time.time() - entry.stat().st_mtime > _SECONDS_KEPT:
                files.remove(entry.path)
    except OSError:
        pass
