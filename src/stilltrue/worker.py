"""The detached process that `background.spawn` starts: PROFILE FOLDER JOB..."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from stilltrue.base import log

# A harness waits for every pipe that it handed to a hook, so none may stay open in here.
_INHERITED_DESCRIPTORS = (3, 256)


def main(profile: str, folder: str, *jobs: str) -> None:
    from stilltrue.memory import Memory

    # The worker inherits the harness's variables, but it does not act for the agent.
    memory = Memory(folder or os.path.expanduser("~"), profile, agent=False)
    known: dict[str, Callable[[], object]] = {
        "dream": memory._dream,
        "learn": memory._learn,
        "refresh": memory._refresh,
        "embed": memory._embed,
        "sync": memory._sync_unattended,
    }
    for job in jobs:
        try:
            known[job]()
        except Exception as error:
            log.failure(job, error)


if __name__ == "__main__":
    os.closerange(*_INHERITED_DESCRIPTORS)
    try:
        main(*sys.argv[1:])
    except Exception as error:
        log.failure("worker", error)
