"""Whether what the last session start found missing is missing still, without searching the project again. Light.

In a large project only commits are consulted, so a loss that was committed stands until its mending is.
"""

from __future__ import annotations

from stilltrue.checks.result import FAILED, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.kinds import Check
    from stilltrue.checks.last_results import LastResults
    from stilltrue.checks.result import Result
    from stilltrue.checks.worktree import Worktree

_CHANGED_FILES = 300


class KnownLosses:
    def __init__(self, tree: Worktree, last: LastResults) -> None:
        self._tree = tree
        self._last = last
        self._commit, self._differing = last.searched
        self._is_large = tree.is_large()
        self._changed: dict[bool, list[str]] = {}
        self._by_commits: set[Result] = set()

    def path(self, check: Check) -> Result | None:
        """The failure of a file check, if HEAD has not moved: to find where the file went is slow."""
        earlier = self._last.result(check) if self._is_large else None
        if earlier is None or earlier.result != FAILED or "line" in check or self._tree.exists(check["path"]):
            return None
        return earlier if self._last.stands(self._tree.checkout, exactly=True) else None

    def stands(self, check: Check, earlier: Result) -> bool:
        """Whether a search that failed would fail again, given that the files which it found are unchanged."""
        tree = self._tree
        by_commits = self._is_large and check["path"] not in self._differing
        # No other file can bear out what the note puts in this one.
        is_placed = earlier.result == FAILED and check.get("in") == check["path"]
        if not (is_placed and self._is_large):
            try:
                changed = [path for path in self._changes(by_commits) if path not in earlier.files]
            except Unrunnable:
                return False
            if len(changed) > _CHANGED_FILES or (changed and tree.search.could_answer(check, changed)):
                return False
        if by_commits:
            self._by_commits.add(earlier)
        return True

    def note_search(self, results: list[Result]) -> None:
        """Record the state of the project for which these results hold."""
        tree = self._tree
        try:
            is_known = self._commit and self._by_commits.issuperset(results)
            differing = self._differing if is_known else list(tree.listing.modified)
        except Unrunnable:
            return  # the next search is then a whole one
        if tree.checkout.git_dir and len(differing) <= _CHANGED_FILES:
            self._last.note_search(tree.checkout.head(), differing)

    def _changes(self, by_commits: bool) -> list[str]:
        """The files that may differ from those that were searched."""
        if not self._commit.isalnum():
            raise Unrunnable("the project has not been searched")
        if by_commits not in self._changed:
            tree, commit = self._tree, self._commit
            has_moved = commit != tree.checkout.head()
            if by_commits:
                options = ("-r", "-z", "--name-only", "--no-renames", commit, "HEAD")
                found = tree.listing.fields("diff-tree", *options) if has_moved else []
            else:
                tracked = tree.listing.changed_since(commit) if has_moved else tree.listing.modified
                found = list({*tracked, *self._differing, *tree.listing.untracked})
            self._changed[by_commits] = found
        return self._changed[by_commits]
