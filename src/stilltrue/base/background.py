"""Starting a job that outlives the hook or command that asked for it."""

from __future__ import annotations

import sys

from stilltrue.base import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.config.routing import Settings

# -E and -P keep the project's folder and its Python variables out of the worker's imports.
_WORKER = (sys.executable, "-E", "-P", "-Xutf8", "-m", "stilltrue.worker")


def spawn(settings: Settings, *jobs: str) -> None:
    """Run the worker's jobs of these names, in order, in one detached process."""
    import subprocess  # Most hooks that could start a job have none to start.

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # A harness waits for every pipe that it handed to a hook, so the worker inherits none.
    null = subprocess.DEVNULL
    try:
        worker = subprocess.Popen(
            [*_WORKER, settings.profile, settings.folder or "", *jobs],
            stdin=null,
            stdout=null,
            stderr=null,
            start_new_session=True,
            creationflags=flags,
        )
        worker.returncode = 0  # Nobody waits for it, which Popen would otherwise warn of.
    except OSError as error:
        log.failure("background", error)


def sync(settings: Settings) -> None:
    if settings["remote"] and settings["auto_sync"]:
        spawn(settings, "sync")
