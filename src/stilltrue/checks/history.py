"""Whether what a check did not find was lost (stale), or was never here (unrunnable).

Git is asked a fixed number of times for any number of absences.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from stilltrue.checks import generated, renamed_names, renames
from stilltrue.checks.check import Absence
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree

NEVER_HERE = "this checkout's history never had it"
_OTHER_BRANCH = f"it may belong to another branch: {NEVER_HERE}"
_VERSIONS = 64  # of one file, latest first, in which to look for a line, a literal or a target


def judge(absences: list[Absence], tree: Worktree, *, is_global: bool) -> list[Result]:
    """A result for each absence. `is_global` checks are a global note's, which may be about any project."""
    inside = [absence for absence in absences if not generated.is_outside(absence.path)]
    results, lost = dict[Absence, Result](), []
    try:
        for absence, excuse in _excuses(inside, tree.listing, is_global):
            if excuse:
                results[absence] = absence.excused(excuse)
            else:
                lost.append(absence)
    except Unrunnable as error:
        decided = {*results, *lost}
        results |= {each: error.result(each.check.kind) for each in inside if each not in decided}
    if tree.listing.is_git:
        _explain([absence for absence in lost if not absence.whole], tree)
        _follow([absence for absence in lost if absence.whole], tree)
    return [
        each.found_at(each.namesake) if each.namesake else results.get(each) or each.failed()
        for each in absences
    ]


def _is_expected(absence: Absence, is_global: bool) -> bool:
    """Whether it was seen uncommitted in this very checkout, or a person declared that it should be here."""
    check = absence.check
    if check.seen:
        return absence.tree.listing.is_own_mark(check.seen)
    return not check.derived and not is_global


def _excuses(absences: list[Absence], listing: Listing, is_global: bool) -> Iterator[tuple[Absence, str]]:
    """Each absence with the reason why it is no loss, or with nothing if it is one. The cheap tests come first."""
    ancestors = listing.ancestors(absence.check.seen for absence in absences)
    undecided = []
    for absence in absences:
        if not listing.is_git:
            yield (
                absence,
                "" if _is_expected(absence, is_global) else "the note was not written in this folder",
            )
        elif absence.whole and absence.path in listing.left_out:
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


def _follow(lost: list[Absence], tree: Worktree) -> None:
    """Notes where each path went, and keeps only the namesakes that may be the file that the text meant."""
    ignored = tree.listing.would_ignore({absence.path for absence in lost if absence.check.derived})
    moved = renames.find({absence.path for absence in lost}, tree)
    for absence in renames.with_unrelated_namesake([absence for absence in lost if absence.namesake], tree):
        absence.namesake = ""
    for absence in lost:
        absence.moved_to, absence.is_proven = moved.get(absence.path, ("", False))
        if absence.cited_name and f"/{absence.moved_to}".endswith(f"/{absence.cited_name}"):
            absence.namesake = absence.moved_to
        elif absence.path in ignored and absence.check.derived:
            absence.doubt = "git now ignores it, so it may be generated or local"


def _explain(lost: list[Absence], tree: Worktree) -> None:
    """Adds what history shows of these losses to their details."""
    with suppress(Unrunnable):
        for absence in lost:
            if isinstance(absence.check, FileCheck):
                absence.check.follow_line(absence, tree)
    with suppress(Unrunnable):
        if named := [each for each in lost if each.check.kind in ("name", "value") and not each.now]:
            renamed_names.explain(named, tree)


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
