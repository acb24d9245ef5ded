"""Starting a job that outlives the hook or command that asked for it."""

from __future__ import annotations

import os
import sys

from stilltrue.base import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings

# -E and -P keep the project's folder and its Python variables out of the worker's imports.
_WORKER = (sys.executable, "-E", "-P", "-Xutf8", "-m", "stilltrue.worker")


def spawn(settings: Settings, *jobs: str) -> None:
    """Run the worker's jobs of these names, in order, in one detached process."""
    command = [*_WORKER, settings.profile, settings.folder or "", *jobs]
    # A harness waits for every pipe that it handed to a hook, and may end its process group.
    try:
        if sys.platform == "win32":
            import subprocess

            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            null = subprocess.DEVNULL
            worker = subprocess.Popen(command, stdin=null, stdout=null, stderr=null, creationflags=flags)
            worker.returncode = 0  # Nobody waits for it, which Popen would otherwise warn of.
        else:  # Loading `subprocess` would take a stop hook longer than all its work.
            silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
            os.posix_spawn(command[0], command, os.environ, file_actions=silence, setpgroup=0)
    except OSError as error:
        log.failure("background", error)


def sync(settings: Settings) -> None:
    if settings["remote"] and settings["auto_sync"]:
        spawn(settings, "sync")
