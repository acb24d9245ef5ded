"""`Memory` holds every use case. Each job's share of them is in a module of its own.

Every command loads all of these modules, so a method imports a package that only its job needs when it runs.
Longer work is in modules that are loaded so, such as `dreaming`, `learning` and `health`.
"""

from __future__ import annotations

import os

from stilltrue.memory.admin import AdminCases
from stilltrue.memory.checks import CheckCases
from stilltrue.memory.context import Context
from stilltrue.memory.dream import DreamCases
from stilltrue.memory.learn import LearnCases
from stilltrue.memory.notes import NoteCases
from stilltrue.memory.overview import OverviewCases
from stilltrue.memory.review import ReviewCases
from stilltrue.memory.search import SearchCases
from stilltrue.memory.share import ShareCases
from stilltrue.memory.sync import SyncCases
from stilltrue.memory.undo import UndoCases


class Memory(
    AdminCases,
    CheckCases,
    DreamCases,
    LearnCases,
    NoteCases,
    OverviewCases,
    ReviewCases,
    SearchCases,
    ShareCases,
    SyncCases,
    UndoCases,
):
    """One profile's memory, as seen from one folder.

    `workspace` is that folder, by default the working directory; naming a plain folder makes it a workspace.
    `agent` says whether an agent is the caller; by default the environment tells. Failures are
    `StilltrueError`. An instance keeps nothing open between calls, and reads the config once.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        *,
        agent: bool | None = None,
    ) -> None:
        super().__init__(Context(workspace, profile, agent=agent))
