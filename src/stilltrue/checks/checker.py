"""Runs checks against one checkout. The hooks, the CLI and audit all come through here."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress

from stilltrue.checks.check import Absence, Check, Malformed
from stilltrue.checks.machine import machine
from stilltrue.checks.result import PASSED, Deferred, Reason, Result, Unrunnable, Untrusted
from stilltrue.checks.trust import Trust
from stilltrue.checks.worktree import Worktree
from stilltrue.config.routing import Settings

Subject = tuple[Sequence[Check], str, str]  # a note's checks, scope and id


def checker_for(settings: Settings, *, seconds: float = math.inf, commands: bool = True) -> Checker:
    """A checker for the checkout in use. Without `commands`, no cmd check is started."""
    workspace = settings.workspace
    scopes = list(workspace.keys) if workspace else []
    checker = Checker(workspace.root if workspace else None, scopes, seconds=seconds)
    checker.trust = Trust(settings.private, scopes or [""])
    checker.tree.command_seconds = settings["command_timeout"]
    checker.commands = commands
    return checker


class _Job:
    """One check of one note."""

    def __init__(self, check: Check, scope: str, note: str) -> None:
        self.check = check
        self.scope = scope
        self.note = note
        self.is_deferred = False


class Checker:
    """What it has not done within `seconds` is unrunnable. It caches what it reads: make a new one to see a change."""

    def __init__(self, root: str | None, scopes: list[str], seconds: float = math.inf) -> None:
        self.root = root or os.path.expanduser("~")
        self.scopes = scopes
        self.tree = Worktree(self.root, time.monotonic() + seconds)
        self.trust: Trust | None = None
        self.commands = True
        self._has_project = root is not None
        self._machine = machine()

    def run(self, checks: Sequence[Check], scope: str, note: str = "") -> list[Result]:
        """One result for each check. Trust is given note by note, so it needs the note's id."""
        return self.run_all([(checks, scope, note)])[0]

    def run_all(self, notes: Sequence[Subject]) -> list[list[Result]]:
        """As `run`, for many notes with no more git processes than for one."""
        jobs = [[_Job(check, scope, note) for check in checks] for checks, scope, note in notes]
        # Commands and codegraph checks go last, so that a deadline costs only them.
        results = self._results([job for own in jobs for job in own if not job.check.needs_trust])
        results |= self._results([job for own in jobs for job in own if job.check.needs_trust])
        self.tree.listing.objects.close()
        for job, result in results.items():
            result.check, result.files = job.check, result.files or job.check.files
            if result.result != PASSED:
                result.subject = job.check.subject
        return [[results[job] for job in own] for own in jobs]

    def obstacle(self, check: Check, scope: str, note: str) -> Unrunnable | None:
        """Why a check will not be run here."""
        place = check.repo or check.path
        if isinstance(check, Malformed):
            return Unrunnable(check.error)
        if scope and scope not in self.scopes:
            return Unrunnable("the note belongs to another workspace")
        if check.machine not in ("", self._machine):
            return Unrunnable(f"{place or 'it'} is a path on another machine")
        try:
            if check.confined and not self.tree.is_listed(os.path.join(check.repo, check.path)):
                return Unrunnable(f"{place} leads out of the checkout, into .git or to what git ignores")
        except Unrunnable as error:
            return error
        if not (self._has_project or check.kind == "cmd" or place.startswith("~") or os.path.isabs(place)):
            return Unrunnable(f"there is no project here in which to look for {check.subject}")
        if check.needs_trust and not (self.trust and self.trust.allows(check, note)):
            return Untrusted()
        if check.kind == "cmd" and not self.commands:
            return Unrunnable("not run yet: a command is never run just to show a note", Reason.NOT_RUN)
        return None

    def allow(self, check: Check, note: str) -> None:
        """Trust one note's check in this workspace."""
        if self.trust:
            self.trust.allow(check, note)

    def _results(self, jobs: list[_Job]) -> dict[_Job, Result]:
        results, marks = {}, {job.check.seen for job in jobs}
        absences: dict[tuple[Worktree, bool], dict[_Job, Absence]] = {}
        for job, found in self.tree.answer_all(jobs, lambda job: self._look(job, marks)).items():
            if isinstance(found, Absence):
                is_global = not (job.scope or job.check.repo or job.check.machine)
                absences.setdefault((found.tree, is_global), {})[job] = found
            else:
                results[job] = found or Unrunnable(f"{job.check.subject} cannot be read").result(
                    job.check.kind
                )
        for (tree, is_global), group in absences.items():
            from stilltrue.checks import history  # It loads the parsers, and most checks pass.

            judged = history.judge(list(group.values()), tree, is_global=is_global)
            results.update(zip(group, judged, strict=True))
        return results

    def _look(self, job: _Job, marks: set[str]) -> Result | Absence:
        if obstacle := self.obstacle(job.check, job.scope, job.note):
            return obstacle.result(job.check.kind)
        try:
            # After a search that used up the time, a check's own file may still decide it.
            if not job.is_deferred:
                self.tree.listing.check_deadline()
            return job.check.run(self.tree)
        except Unrunnable as error:
            return error.result(job.check.kind)
        except Deferred:
            job.is_deferred = True
            with suppress(Unrunnable):  # History needs this, and the search may leave it no time.
                self.tree.listing.ancestors(marks)
            raise
