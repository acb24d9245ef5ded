"""Whether something that is not there was lost (stale), or was never here (unrunnable). Light."""

from __future__ import annotations

import os

from stilltrue.checks.git_files import LEFT_OUT, TRACKED
from stilltrue.checks.result import FAILED, PASSED, UNRUNNABLE, Result, Unrunnable
from stilltrue.checks.worktree import is_outside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.last_results import Ledger
    from stilltrue.checks.result import Absence
    from stilltrue.checks.worktree import Site

NEVER_HERE = "this checkout's history never had it"


def judge(absences: list[Absence], site: Site, ledger: Ledger | None, *, roaming: bool) -> list[Result]:
    """A result for each absence. `roaming` checks are a global note's, which may be about any project."""
    results = [_evident(absence, site, ledger, roaming) for absence in absences]
    if site.processes and site.checkout.git_dir:
        from stilltrue.checks.history import settle

        return settle(absences, results, site.listing, roaming=roaming)
    return [
        result or _unsettled(absence, site, ledger, roaming)
        for absence, result in zip(absences, results, strict=True)
    ]


def _evident(absence: Absence, site: Site, ledger: Ledger | None, roaming: bool) -> Result | None:
    """The result, where it is plain without reading history."""
    checkout, path, seen = site.checkout, absence.path, absence.check.get("seen", "")
    if is_outside(path):
        return absence.failed()
    if not checkout.git_dir:
        elsewhere = not checkout.owns(seen) if seen else roaming or "derived" in absence.check
        return absence.excused("the note was not written in this folder") if elsewhere else absence.failed()
    try:
        state = site.tracking(path) if path else ""
    except Unrunnable as error:
        return Result(absence.check["kind"], UNRUNNABLE, str(error))
    if state == LEFT_OUT and absence.whole:
        return absence.excused("this sparse checkout leaves it out")
    module = checkout.submodule_of(path)
    if module and not (checkout.descends_from(seen) and os.path.exists(site.locate(module + "/.git"))):
        return absence.excused(f"the submodule {module} may not be checked out, or not at that commit")
    earlier = ledger.result(absence.check) if ledger else None
    if not site.processes and absence.whole and state != TRACKED and checkout.is_sparse():
        # A sparse index names only the folders that it leaves out.
        return earlier if earlier and earlier.result == FAILED else absence.excused("the checkout is sparse")
    if ledger and earlier and earlier.result != PASSED:
        # With git at hand, only the long search for what was never here is spared: a rename may be news.
        spared = earlier.detail.endswith(NEVER_HERE) and not (absence.whole and state == TRACKED)
        if (spared or not site.processes) and ledger.stands(checkout, exactly=site.processes):
            return earlier
    passed_here = ledger and earlier and earlier.result == PASSED and ledger.stands(checkout)
    if passed_here or checkout.descends_from(seen) or (absence.whole and state == TRACKED):
        return absence.failed()
    return None


def _unsettled(absence: Absence, site: Site, ledger: Ledger | None, roaming: bool) -> Result:
    """Without history to read, only a check that is tied to no commit or checkout can fail."""
    check = absence.check
    switched = ledger is not None and ledger.result(check) is not None and not ledger.stands(site.checkout)
    if "seen" in check or "derived" in check or roaming or switched:
        return absence.excused("it may belong to another branch")
    return absence.failed()
