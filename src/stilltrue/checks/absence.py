"""Whether something that is not there was lost (stale), or was never here (unrunnable). Light."""

from __future__ import annotations

import os

from stilltrue.checks.generated import is_outside
from stilltrue.checks.git_files import LEFT_OUT, TRACKED
from stilltrue.checks.result import FAILED, PASSED, UNRUNNABLE, Result, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.last_results import LastResults
    from stilltrue.checks.result import Absence
    from stilltrue.checks.worktree import Worktree

NEVER_HERE = "this checkout's history never had it"
OTHER_BRANCH = f"it may belong to another branch: {NEVER_HERE}"


def judge(
    absences: list[Absence], tree: Worktree, last: LastResults | None, *, is_global: bool
) -> list[Result]:
    """A result for each absence. `is_global` checks are a global note's, which may be about any project."""
    results = [_evident(absence, tree, last, is_global) for absence in absences]
    if tree.processes and tree.checkout.git_dir:
        from stilltrue.checks.history import settle

        return settle(absences, results, tree, is_global=is_global)
    return [
        result or _unsettled(absence, tree, last, is_global)
        for absence, result in zip(absences, results, strict=True)
    ]


def _evident(absence: Absence, tree: Worktree, last: LastResults | None, is_global: bool) -> Result | None:
    """The result, where it is plain without reading history."""
    checkout, path, seen = tree.checkout, absence.path, absence.check.get("seen", "")
    if is_outside(path):
        return absence.failed()
    if absence.namesake and not (tree.processes and checkout.git_dir):
        # Only history can tell a file that moved from another of its name.
        earlier = last.result(absence.check) if last and last.stands(checkout) else None
        return earlier if earlier and earlier.result != PASSED else absence.moved(absence.namesake)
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
    earlier = last.result(absence.check) if last else None
    if not tree.processes and absence.whole and state != TRACKED and checkout.is_sparse():
        # A sparse index names only the folders that it leaves out.
        return earlier if earlier and earlier.result == FAILED else absence.excused("the checkout is sparse")
    if last and earlier and earlier.result != PASSED:
        # With git at hand, only the long search for what was never here is spared: a rename may be news.
        spared = earlier.detail.endswith(NEVER_HERE) and not (absence.whole and state == TRACKED)
        is_reusable = spared or not (tree.processes or absence.files)
        if is_reusable and last.stands(checkout, exactly=tree.processes):
            earlier.in_doubt = earlier.result == UNRUNNABLE and "derived" in absence.check
            return earlier
    passed_here = last and earlier and earlier.result == PASSED and last.stands(checkout)
    if passed_here or checkout.descends_from(seen) or (absence.whole and state == TRACKED):
        return absence.failed()
    return None


def _unsettled(absence: Absence, tree: Worktree, last: LastResults | None, is_global: bool) -> Result:
    """Without history to read, only a check that is tied to no commit or checkout can fail."""
    check = absence.check
    switched = last is not None and last.result(check) is not None and not last.stands(tree.checkout)
    if "seen" in check or "derived" in check or is_global or switched:
        return absence.excused("it may belong to another branch")
    return absence.failed()
