"""A project's own agent files: auditing and correcting them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from stilltrue.errors import explain
from stilltrue.memory.context import UseCases, use_case
from stilltrue.transfer import audit, mends
from stilltrue.transfer.audit import Finding
from stilltrue.transfer.mends import Mend


class AgentFileCases(UseCases):
    @staticmethod
    def audit(*paths: str | os.PathLike[str], since: str | None = None) -> list[Finding]:
        """Check agent files or memory folders in place; by default this project's. It needs no instance.

        With `since`, a git ref, a line is stale only if it has become so since this branch left that ref.
        """
        try:
            return audit.audit([os.fspath(path) for path in paths], os.path.realpath(os.getcwd()), since)
        except OSError as error:
            raise explain(error) from error

    @staticmethod
    def fix_audited(*paths: str | os.PathLike[str], since: str | None = None) -> list[Mend]:
        """Write the certain corrections of what `audit` finds stale into its files. Returns the changed lines."""
        try:
            return audit.fix([os.fspath(path) for path in paths], os.path.realpath(os.getcwd()), since)
        except OSError as error:
            raise explain(error) from error

    @use_case
    def line_corrections(self, finding: Finding) -> list[Mend]:
        """What `audit --fix` would write for one of `stale_lines()`. Nothing changes."""
        workspace = self._context.default_workspace
        root = workspace.root if workspace else self._context.folder
        return mends.planned(os.path.join(root, finding.file), finding.checks, root)

    @use_case
    def correct_lines(self, corrections: Sequence[Mend]) -> None:
        """Write these, or fail with `stale-revision` if a line has changed. Nothing is committed."""
        self._context.person_only("Correcting an agent file")
        mends.write(corrections)
        if self._context.receipt:
            self._context.receipt.lines += corrections

    @use_case
    def stale_lines(self) -> list[Finding]:
        """The stale lines of this project's agent files, which are named from its root."""
        workspace = self._context.default_workspace
        return (
            [each for each in audit.audit([], workspace.root) if each.verdict == "stale"] if workspace else []
        )
