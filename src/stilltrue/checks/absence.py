"""Whether something that is not there was lost (stale), or was never here (unrunnable). Light."""

from __future__ import annotations

import os

from stilltrue.checks.generated import is_outside
from stilltrue.checks.git_files import LEFT_OUT, TRACKED
from stilltrue.checks.result import Result, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.result import Absence
    from stilltrue.checks.worktree import Worktree

NEVER_HERE = "this checkout's history never had it"
OTHER_BRANCH = f"it may belong to another branch: {NEVER_HERE}"


def judge(absences: list[Absence], tree: Worktree, *, is_global: bool) -> list[Result]:
    """A result for each absence. `is_global` checks are a global note's, which may be about any project."""
    results = [_evident(absence, tree, is_global) for absence in absences]
    if tree.processes and tree.checkout.git_dir:
        from stilltrue.checks.history import settle

        return settle(absences, results, tree, is_global=is_global)
    return [
        result or _unsettled(absence, tree, is_global)
        for absence, result in zip(absences, results, strict=True)
    ]


def _evident(absence: Absence, tree: Worktree, is_global: bool) -> Result | None:
    """The result, where it is plain without reading history."""
    checkout, path, seen = tree.checkout, absence.path, absence.check.get("seen", "")
    if is_outside(path):
        return absence.failed()
    if absence.namesake and not (tree.processes and checkout.git_dir):
        # Only history can tell a file that moved from another of its name.
        return absence.moved(absence.namesake)
    if not checkout.git_dir:
        elsewhere = not checkout.owns(seen) if seen else is_global or "derived" in absence.check
        return absence.excused("the note was not written in this folder") if elsewhere else absence.failed()
    try:
        state = tree.tracking(path) if path else ""
    except Unrunnable as error:
        return error.result(absence.check["kind"])
    if state == LEFT_OUT and absence.whole:
        return absence.excused("this sparse checkout leaves it out")
    module = checkout.submodule_of(path)
    if module and not (checkout.descends_from(seen) and os.path.exists(tree.locate(module + "/.git"))):
        return absence.excused(f"the submodule {module} may not be checked out, or not at that commit")
    if not tree.processes and absence.whole and state != TRACKED and checkout.is_sparse():
        # A sparse index names only the folders that it leaves out.
        return absence.excused("the checkout is sparse")
    if checkout.descends_from(seen) or (absence.whole and state == TRACKED):
        return absence.failed()
    return None


def _unsettled(absence: Absence, tree: Worktree, is_global: bool) -> Result:
    """Without history to read, only a check that is tied to no commit or checkout can fail."""
    check = absence.check
    if "seen" in check or "derived" in check or is_global:
        return absence.excused("it may belong to another branch")
    return absence.failed()
