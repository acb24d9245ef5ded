"""The detached process that `background.spawn` starts: PROFILE FOLDER JOB..."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial

from stilltrue.base import log


def main(profile: str, folder: str, *jobs: str) -> None:
    # Imported here, so that a failure to load is logged too.
    from stilltrue.memory import dream, learn, search, sync
    from stilltrue.memory.context import Context, refresh_index
    from stilltrue.store.locks import wait_for_turn
    from stilltrue.transfer import agent_lines

    # The worker inherits the harness's variables, but it does not act for the agent.
    context = Context(folder or os.path.expanduser("~"), profile, agent=False)
    known: dict[str, Callable[[Context], object]] = {
        "agent-files": lambda context: agent_lines.read_in_background(context.settings),
        "built-in-memory": learn.offer_built_in,
        "dream": dream.dream_daily,
        "learn": learn.learn_new_turns,
        "model": learn.read_in_background,
        "model-paced": partial(learn.read_in_background, paced=True),
        "refresh": refresh_index,
        "embed": search.embed_backlog,
        "sync": sync.sync_unattended,
    }
    for job in wait_for_turn(context.settings.private, jobs):
        try:
            known[job](context)
        except Exception as error:
            log.failure(job, error)


if __name__ == "__main__":
    os.closerange(3, 256)  # Whoever handed the hook another pipe or lock would wait for this process too.
    try:
        main(*sys.argv[1:])
    except Exception as error:
        log.failure("worker", error)
