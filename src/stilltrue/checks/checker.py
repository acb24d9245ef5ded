"""Runs checks against one checkout. The hooks, the CLI and audit all come through here. Light."""

from __future__ import annotations

import os
import time

from stilltrue.checks import trust
from stilltrue.checks.generated import inside, is_outside
from stilltrue.checks.git_files import machine
from stilltrue.checks.kinds import NEED_TRUST, NeedsProcess, probe, subject_of
from stilltrue.checks.result import (
    PASSED,
    UNRUNNABLE,
    UNTRUSTED,
    Absence,
    Deferred,
    OutOfTime,
    Reason,
    Result,
    Unrunnable,
    verdict,
)
from stilltrue.checks.worktree import Worktree
from stilltrue.config.workspace import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from stilltrue.config.routing import Settings

    Subject = tuple[list[dict[str, str]], str, str]  # a note's compiled checks, scope and id

__all__ = ["Checker", "Result", "checker_for", "verdict"]

_NOT_RUN = "not run yet: a command is never run just to show a note"
_NEVER = float("inf")


def checker_for(settings: Settings, *, processes: bool, seconds: float = _NEVER) -> Checker:
    """A checker for the checkout in use. What it has not done within `seconds` is unrunnable."""
    workspace = settings.workspace
    checker = Checker(
        workspace.root if workspace else None, list(workspace.keys) if workspace else [], processes, seconds
    )
    checker.trust = trust.Trust(settings.private, checker.scopes or [""])
    checker.command_seconds = settings["command_timeout"]
    return checker


class Checker:
    """Without `processes` nothing is started: what needs one gets this session's result, if there is one.

    It remembers what it has read, so make a new one to see a change.
    """

    def __init__(self, root: str | None, scopes: list[str], processes: bool, seconds: float = _NEVER) -> None:
        self.root = root or os.path.expanduser("~")
        self.scopes = scopes
        self.trust: trust.Trust | None = None
        self.command_seconds = _NEVER
        self.commands = True
        self._rooted = root is not None
        self._processes = processes
        self._deadline = time.monotonic() + seconds
        self._machine = machine()
        self._trees: dict[str, Worktree] = {}
        self._commands: dict[str, Result] = {}

    def run(self, checks: list[dict[str, str]], scope: str, note: str = "") -> list[Result]:
        """One result for each check. Trust is given note by note, so it needs the note's id."""
        return self.run_all([(checks, scope, note)])[0]

    def run_all(self, notes: Sequence[Subject]) -> list[list[Result]]:
        """As `run`, for many notes with no more git processes than for one."""
        entries = [(check, scope, note) for checks, scope, note in notes for check in checks]
        results: dict[int, Result] = {}
        # The slow kinds go last, so that a deadline costs only them.
        for slow in (False, True):
            absent: dict[tuple[str, bool], dict[int, Absence]] = {}
            waiting = [at for at, entry in enumerate(entries) if (entry[0]["kind"] in NEED_TRUST) == slow]
            is_retry = False
            while waiting:
                batch, waiting = waiting, []
                for position in batch:
                    check, scope, note = entries[position]
                    try:
                        found = self._look(check, scope, note, is_retry)
                    except Deferred:
                        waiting.append(position)
                        continue
                    if isinstance(found, Result):
                        results[position] = found
                    else:
                        is_global = not scope and "repo" not in check and "machine" not in check
                        absent.setdefault((found.root, is_global), {})[position] = found
                if waiting:
                    self.worktree(self.root).search.run()
                    is_retry = True
            for (root, is_global), group in absent.items():
                from stilltrue.checks.absence import judge

                judged = judge(list(group.values()), self.worktree(root), is_global=is_global)
                results.update(zip(group, judged, strict=True))
        for position, result in results.items():
            if result.result != PASSED:
                result.subject = subject_of(entries[position][0])
        ordered = (results[position] for position in range(len(entries)))
        return [[next(ordered) for _ in checks] for checks, _, _ in notes]

    def obstacle(self, check: dict[str, str], scope: str, note: str) -> str:
        """Why a check will not be run here, or nothing if it will."""
        if "error" in check:
            return check["error"]
        if scope and scope not in self.scopes:
            return "the note belongs to another workspace"
        if check.get("machine", self._machine) != self._machine:
            return f"{check.get('repo') or check.get('path', 'it')} is a path on another machine"
        if "confined" in check and not self.worktree(self.root).is_own(check.get("path", ".")):
            return f"{check['path']} leads out of the checkout"
        if not self._rooted and check["kind"] != "cmd":
            place = check.get("repo") or check.get("path", ".")
            if not (place.startswith("~") or os.path.isabs(place)):
                return f"there is no project here in which to look for {check.get('symbol', place)}"
        if check["kind"] in NEED_TRUST and not (self.trust and self.trust.allows(check, note)):
            return UNTRUSTED
        return ""

    def allow(self, check: dict[str, str], note: str) -> None:
        """Trust one note's check in this workspace."""
        if self.trust:
            self.trust.allow(check, note)

    def worktree(self, root: str) -> Worktree:
        if root not in self._trees:
            self._trees[root] = Worktree(root, self._processes, self._deadline)
        return self._trees[root]

    def _look(self, check: dict[str, str], scope: str, note: str, is_retry: bool) -> Result | Absence:
        kind = check["kind"]
        if reason := self.obstacle(check, scope, note):
            return Result(kind, UNRUNNABLE, reason, reason=Reason.UNTRUSTED if reason is UNTRUSTED else None)
        # What a note puts in one file is decided by that file, even if the search has used up the time.
        if time.monotonic() > self._deadline and not (is_retry and "in" in check):
            return OutOfTime().result(kind)
        if kind in NEED_TRUST and not self._processes:
            return Result(kind, UNRUNNABLE, _NOT_RUN, reason=Reason.NOT_RUN)
        if kind == "cmd":
            return (
                self._command(check["run"])
                if self.commands
                else Result(kind, UNRUNNABLE, _NOT_RUN, reason=Reason.NOT_RUN)
            )
        try:
            found = probe(*self._placed(check))
        except NeedsProcess:
            return Result(kind, UNRUNNABLE, _NOT_RUN, reason=Reason.NOT_RUN)
        except Unrunnable as error:
            return error.result(kind)
        return Result(kind, PASSED, found) if isinstance(found, str) else found

    def _placed(self, check: dict[str, str]) -> tuple[dict[str, str], Worktree]:
        """The checkout that a check is about, and the check with its path as that checkout spells it."""
        here = self.worktree(self.root)
        if "repo" not in check and not (check["kind"] == "git" and is_outside(check["path"])):
            return check, here
        folder = here.locate(check.get("repo") or os.path.dirname(check["path"]))
        if "repo" in check and not os.path.isdir(folder):
            raise Unrunnable(f"there is no repository at {check['repo']}")
        if check["kind"] == "codegraph":
            return check, self.worktree(os.path.realpath(folder))
        workspace = locate(folder)
        root = workspace.root if workspace else folder
        path = os.path.join(folder, check["path"]) if "repo" in check else here.locate(check["path"])
        return {**check, "path": inside(path, root) or path}, self.worktree(root)

    def _command(self, command: str) -> Result:
        if command not in self._commands:
            from stilltrue.checks.command import run

            seconds = min(self.command_seconds, self._deadline - time.monotonic())
            result = run(command, self.root, seconds)
            if result.result == UNRUNNABLE and time.monotonic() >= self._deadline:
                result = OutOfTime().result("cmd")
            self._commands[command] = result
        return self._commands[command]
