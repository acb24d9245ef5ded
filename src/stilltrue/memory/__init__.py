"""`Memory` holds every use case. Each job's share of them is in a module of its own."""

from __future__ import annotations

from stilltrue.memory.admin import Configuring, Health
from stilltrue.memory.checks import Verifying
from stilltrue.memory.dream import Dreaming
from stilltrue.memory.learn import Learning
from stilltrue.memory.notes import Browsing, Writing
from stilltrue.memory.overview import Overseeing
from stilltrue.memory.review import Deciding, Reviewing
from stilltrue.memory.search import Recalling
from stilltrue.memory.share import Transfer
from stilltrue.memory.sync import Purging, Syncing


class Memory(
    Deciding,
    Writing,
    Recalling,
    Reviewing,
    Verifying,
    Dreaming,
    Learning,
    Transfer,
    Syncing,
    Purging,
    Configuring,
    Health,
    Overseeing,
    Browsing,
):
    """One profile's memory, as seen from one folder.

    `workspace` is that folder, by default the working directory; naming a plain folder makes it a workspace.
    `agent` says whether an agent is the caller; by default the environment tells. Failures are
    `StilltrueError`. An instance keeps nothing open between calls, and reads the config once.
    """
