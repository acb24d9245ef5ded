"""Starting a job that outlives the hook or command that asked for it."""

from __future__ import annotations

import os
import sys

from stilltrue.base import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings

_STREAMS = (0, 1, 2)


def spawn(settings: Settings, *jobs: str) -> None:
    """Run the worker's jobs of these names, in order, in one detached process."""
    # -E and -P keep the project's folder and its Python variables out of the worker's imports.
    argv = [
        sys.executable,
        "-E",
        "-P",
        "-Xutf8",
        "-m",
        "stilltrue.worker",
        settings.profile,
        settings.folder or "",
        *jobs,
    ]
    try:
        _detach(argv)
    except OSError as error:
        log.failure("background", error)


def sync(settings: Settings) -> None:
    if settings["remote"] and settings["auto_sync"]:
        spawn(settings, "sync")


def _detach(argv: list[str]) -> None:
    """Where it can, without importing subprocess, which alone takes a third of the stop hook's budget."""
    if sys.platform == "win32":
        import subprocess

        flags, null = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP, subprocess.DEVNULL
        subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, creationflags=flags)
        return
    try:
        silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in _STREAMS]
        os.posix_spawn(argv[0], argv, os.environ, file_actions=silence, setsid=True)
    except NotImplementedError:  # A Python built for an old C library, as conda's is, has no `setsid` there.
        if os.fork() == 0:
            try:
                os.setsid()
                null = os.open(os.devnull, os.O_RDWR)
                for stream in _STREAMS:
                    os.dup2(null, stream)
                os.execv(argv[0], argv)
            finally:
                os._exit(1)
