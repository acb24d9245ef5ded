"""The public class, which has the use cases of every job."""

import os

from stilltrue.memory.agent_files import AgentFileCases
from stilltrue.memory.checkouts import CheckoutCases
from stilltrue.memory.checks import CheckCases
from stilltrue.memory.context import Context
from stilltrue.memory.dream import DreamCases
from stilltrue.memory.health import HealthCases
from stilltrue.memory.learn import LearnCases
from stilltrue.memory.overview import OverviewCases
from stilltrue.memory.prime import PrimeCases
from stilltrue.memory.purge import PurgeCases
from stilltrue.memory.review import ReviewCases
from stilltrue.memory.search import SearchCases
from stilltrue.memory.settings import SettingCases
from stilltrue.memory.sharing import ShareCases
from stilltrue.memory.sync import SyncCases
from stilltrue.memory.transfer import TransferCases
from stilltrue.memory.undo import UndoCases


class Memory(
    AgentFileCases,
    ShareCases,
    CheckoutCases,
    CheckCases,
    DreamCases,
    HealthCases,
    LearnCases,
    OverviewCases,
    PrimeCases,
    PurgeCases,
    ReviewCases,
    SearchCases,
    SettingCases,
    SyncCases,
    TransferCases,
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
