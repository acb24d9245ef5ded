"""Starting a job that outlives the hook or command that asked for it. Light."""

from __future__ import annotations

import os
import sys

from stilltrue import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings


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
        try:
            _spawn_quickly(argv)
        except (AttributeError, NotImplementedError):
            _spawn_portably(argv)
    except OSError as error:
        log.failure("background", error)


def sync(settings: Settings) -> None:
    if settings["remote"] and settings["auto_sync"]:
        spawn(settings, "sync")


def _spawn_quickly(argv: list[str]) -> None:
    """Without importing subprocess, which alone takes a third of the stop hook's budget."""
    if sys.platform == "win32":
        raise NotImplementedError
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
    os.posix_spawn(argv[0], argv, os.environ, file_actions=silence, setsid=True)


def _spawn_portably(argv: list[str]) -> None:
    import subprocess

    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    null = subprocess.DEVNULL
    subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags)
