"""A project's own agent files: auditing and correcting them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from stilltrue.checks.checker import Checker
from stilltrue.errors import explain
from stilltrue.memory.context import UseCases
from stilltrue.transfer import audit, mends
from stilltrue.transfer.findings import Finding
from stilltrue.transfer.mends import Mend


class AgentFileCases(UseCases):
    @staticmethod
    def audit(
        *paths: str | os.PathLike[str], since: str | None = None, exclude: Sequence[str] = ()
    ) -> list[Finding]:
        """Check agent files or memory folders in place; by default this project's. It needs no instance.

        With `since`, a git ref, a line is stale only if it has become so since this branch left that ref.
        `exclude` has globs of files to leave out.
        """
        names = [os.fspath(path) for path in paths]
        try:
            return audit.audit(names, os.path.realpath(os.getcwd()), since, exclude)
        except OSError as error:
            raise explain(error) from error

    @staticmethod
    def fix_audited(
        *paths: str | os.PathLike[str],
        since: str | None = None,
        exclude: Sequence[str] = (),
        confirm: Callable[[Mend, str], bool] | None = None,
    ) -> list[Mend]:
        """Write the moves and renames that git and the parser prove into the files. Returns the changed lines.

        A new value or version is written only if `confirm(mend, reason)` agrees to it.
        """
        names = [os.fspath(path) for path in paths]
        try:
            return audit.fix(names, os.path.realpath(os.getcwd()), since, exclude, confirm)
        except OSError as error:
            raise explain(error) from error

    def line_corrections(self, finding: Finding) -> list[Mend]:
        """What `audit --fix` would write for one of `stale_lines()`. Nothing changes."""
        checker = self._line_checker()
        return mends.planned(os.path.join(checker.root, finding.file), finding, checker)

    def line_suggestions(self, finding: Finding) -> list[Mend]:
        """One of `stale_lines()` with a value or version of the code, for a person to take or leave."""
        checker = self._line_checker()
        return list(mends.suggested(os.path.join(checker.root, finding.file), finding, checker))

    def correct_lines(self, corrections: Sequence[Mend]) -> None:
        """Write these, or fail with `stale-revision` if a line has changed. Nothing is committed."""
        self._context.person_only("Correcting an agent file")
        mends.write(corrections)
        if self._context.receipt:
            self._context.receipt.lines += corrections

    def stale_lines(self, *, with_doubts: bool = False) -> list[Finding]:
        """The stale lines of this project's agent files, which are named from its root.

        `with_doubts` adds those that cite what was not found, could not be judged or have a remark.
        """
        workspace = self._context.default_workspace
        return [
            each
            for each in (audit.audit([], workspace.root) if workspace else ())
            if each.verdict == "stale"
            or (with_doubts and (each.not_found or each.needs_history or each.remark))
        ]

    def _line_checker(self) -> Checker:
        workspace = self._context.default_workspace
        return Checker(workspace.root if workspace else self._context.folder, [])
