"""`Memory` holds every use case. Each job's share of them is in a module of its own."""

from __future__ import annotations

from stilltrue.memory.browsing import Browsing
from stilltrue.memory.configuring import Configuring
from stilltrue.memory.deciding import Deciding
from stilltrue.memory.dreaming import Dreaming
from stilltrue.memory.health import Health
from stilltrue.memory.learning import Learning
from stilltrue.memory.overseeing import Overseeing
from stilltrue.memory.purging import Purging
from stilltrue.memory.recalling import Recalling
from stilltrue.memory.reviewing import Reviewing
from stilltrue.memory.syncing import Syncing
from stilltrue.memory.transfer import Transfer
from stilltrue.memory.verifying import Verifying
from stilltrue.memory.writing import Writing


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
