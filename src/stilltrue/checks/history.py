"""Whether what a check did not find was lost (stale), or was never here (unrunnable).

Git is asked a fixed number of times for any number of absences.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from stilltrue.checks import generated, renames
from stilltrue.checks.check import Absence
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree

NEVER_HERE = "this checkout's history never had it"
_OTHER_BRANCH = f"it may belong to another branch: {NEVER_HERE}"
_VERSIONS = 64  # of one file, latest first, in which to look for a line, a literal or a target


def judge(absences: list[Absence], tree: Worktree, *, is_global: bool) -> list[Result]:
    """A result for each absence. `is_global` checks are a global note's, which may be about any project."""
    results = {absence: absence.failed() for absence in absences if generated.is_outside(absence.path)}
    inside = [absence for absence in absences if absence not in results]
    if tree.listing.is_git:
        results |= _by_history(inside, tree, is_global)
    else:
        results |= {absence: _in_plain_folder(absence, is_global) for absence in inside}
    return [results[absence] for absence in absences]


def _in_plain_folder(absence: Absence, is_global: bool) -> Result:
    if absence.namesake:
        return absence.found_at(absence.namesake)
    if _is_expected(absence, is_global):
        return absence.failed()
    return absence.excused("the note was not written in this folder")


def _is_expected(absence: Absence, is_global: bool) -> bool:
    """Whether it was seen uncommitted in this very checkout, or a person declared that it should be here."""
    check = absence.check
    if check.seen:
        return absence.tree.listing.is_own_mark(check.seen)
    return not check.derived and not is_global


def _by_history(absences: list[Absence], tree: Worktree, is_global: bool) -> dict[Absence, Result]:
    results, lost = {}, []
    try:
        for absence, excuse in _excuses(absences, tree.listing, is_global):
            if excuse:
                results[absence] = absence.excused(excuse)
            else:
                lost.append(absence)
    except Unrunnable as error:
        decided = {*results, *lost}
        results |= {each: error.result(each.check.kind) for each in absences if each not in decided}
    results |= {absence: absence.found_at(absence.namesake) for absence in results if absence.namesake}
    results |= _lost_paths([absence for absence in lost if absence.whole], tree)
    return results | _lost_contents([absence for absence in lost if not absence.whole], tree)


def _excuses(absences: list[Absence], listing: Listing, is_global: bool) -> Iterator[tuple[Absence, str]]:
    """Each absence with the reason why it is no loss, or with nothing if it is one. The cheap tests come first."""
    ancestors = listing.ancestors(absence.check.seen for absence in absences)
    undecided = []
    for absence in absences:
        if absence.whole and absence.path in listing.left_out:
            yield absence, "this sparse checkout leaves it out"
        elif module := listing.submodule_of(absence.path):
            yield absence, f"the submodule {module} may not be checked out, or not at that commit"
        elif absence.check.seen in ancestors or (absence.whole and absence.path in listing.tracked):
            yield absence, ""
        else:
            undecided.append(absence)
    on_this_branch = _once_had(undecided, listing, ["HEAD"])
    expected = []
    for absence in undecided:
        if absence in on_this_branch:
            yield absence, ""
        elif _is_expected(absence, is_global):
            expected.append(absence)
        elif listing.history_gap:
            yield absence, listing.history_gap
        else:
            yield absence, _OTHER_BRANCH if absence.check.seen else NEVER_HERE
    on_any_branch = _once_had(expected, listing, ["--all", "--reflog"])
    for absence in expected:
        yield absence, _OTHER_BRANCH if absence in on_any_branch else ""


def _lost_paths(lost: list[Absence], tree: Worktree) -> dict[Absence, Result]:
    ignored = tree.listing.would_ignore({absence.path for absence in lost if absence.check.derived})
    moved = renames.find({absence.path for absence in lost}, tree)
    unrelated = renames.with_unrelated_namesake([absence for absence in lost if absence.namesake], tree)
    results = {}
    for absence in lost:
        name = absence.cited_name
        new, absence.is_proven = moved.get(absence.path, ("", False))
        if name and f"/{new}".endswith(f"/{name}"):
            results[absence] = absence.found_at(new)
        elif absence.namesake and absence not in unrelated:
            results[absence] = absence.found_at(absence.namesake)
        elif absence.path in ignored and absence.check.derived:
            results[absence] = absence.excused("git now ignores it, so it may be generated or local")
        else:
            results[absence] = absence.failed(new)
    return results


def _lost_contents(lost: list[Absence], tree: Worktree) -> dict[Absence, Result]:
    unexplained = [absence for absence in lost if not absence.now or absence.lines]
    for kind in {type(absence.check) for absence in unexplained}:
        with suppress(Unrunnable):
            kind.explain([absence for absence in unexplained if type(absence.check) is kind], tree)
    return {absence: absence.failed() for absence in lost}


def _once_had(absences: list[Absence], listing: Listing, revisions: Sequence[str]) -> set[Absence]:
    """Those whose subject is in some commit of these revisions."""
    found = {each for each in absences if not each.path and each.check.once_held(listing, revisions)}
    absences = [absence for absence in absences if absence.path]
    if not absences:
        return found
    versions = listing.versions({absence.path for absence in absences}, "--full-history", *revisions)
    paths = generated.with_folders(versions)
    found |= {absence for absence in absences if absence.whole and absence.path in paths}
    for absence in absences:
        changes = [] if absence.whole else versions.get(absence.path, [])[:_VERSIONS]
        if any(absence.check.holds_in(listing.objects.text(change.new)) for change in changes if change.new):
            found.add(absence)
    return found
