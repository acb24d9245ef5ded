"""Whether what a check did not find was lost (stale), or was never here (unrunnable).

Git is asked a fixed number of times for any number of absences.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from stilltrue.checks import generated, renamed_names, renames
from stilltrue.checks.check import Absence
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.listing import Change, Listing
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree

NEVER_HERE = "this checkout's history never had it"
_OTHER_BRANCH = f"it may belong to another branch: {NEVER_HERE}"
_VERSIONS = 64  # of one file, latest first, in which to look for a line, a literal or a target


class _History:
    """When one absence needs an answer from git, it is fetched for them all."""

    def __init__(self, absences: list[Absence], listing: Listing, is_global: bool) -> None:
        self.absences = [each for each in absences if not generated.is_outside(each.path)]
        self._listing = listing
        self._is_global = is_global

    def excuse(self, absence: Absence) -> str:
        """Why it is no loss, or nothing if it is one."""
        listing, check = self._listing, absence.check
        # It was seen uncommitted in this very checkout, or a person declared that it should be here.
        is_expected = (
            listing.is_own_mark(check.seen) if check.seen else not (check.derived or self._is_global)
        )
        if not listing.is_git:
            return "" if is_expected else "the note was not written in this folder"
        if absence.whole and absence.path in listing.left_out:
            return "this sparse checkout leaves it out"
        if module := listing.submodule_of(absence.path):
            return f"the submodule {module} may not be checked out, or not at that commit"
        was_here = check.seen in self._ancestors or (absence.whole and absence.path in listing.tracked)
        if was_here or self._once_had(absence, "HEAD"):
            return ""
        if is_expected:
            return _OTHER_BRANCH if self._once_had(absence, "--all", "--reflog") else ""
        return listing.history_gap or (_OTHER_BRANCH if check.seen else NEVER_HERE)

    @cached_property
    def _ancestors(self) -> set[str]:
        return self._listing.ancestors(each.check.seen for each in self.absences)

    def _once_had(self, absence: Absence, *revisions: str) -> bool:
        """Whether its subject is in some commit of these revisions."""
        if not absence.path:
            return absence.check.once_held(self._listing, revisions)
        versions = self._versions(*revisions)
        if absence.whole:
            return any(f"{path}/".startswith(f"{absence.path}/") for path in versions)
        blobs = (change.new for change in versions.get(absence.path, [])[:_VERSIONS] if change.new)
        return any(map(absence.check.holds_in, map(self._listing.objects.text, blobs)))

    @memoized
    def _versions(self, *revisions: str) -> dict[str, list[Change]]:
        paths = {each.path for each in self.absences if each.path and each.check.seen not in self._ancestors}
        return self._listing.versions(paths, "--full-history", *revisions)


def judge(absences: list[Absence], tree: Worktree, *, is_global: bool) -> list[Result]:
    """A result for each absence. `is_global` checks are a global note's, which may be about any project."""
    history = _History(absences, tree.listing, is_global)
    excused, lost = dict[Absence, Result](), []
    for absence in history.absences:
        try:
            if excuse := history.excuse(absence):
                excused[absence] = absence.excused(excuse)
            else:
                lost.append(absence)
        except Unrunnable as error:
            excused[absence] = error.result(absence.check.kind)
    if tree.listing.is_git:
        _explain([absence for absence in lost if not absence.whole], tree)
        _follow([absence for absence in lost if absence.whole], tree)
    return [
        each.found_at(each.namesake) if each.namesake else excused.get(each) or each.failed()
        for each in absences
    ]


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
