"""Where a missing file or folder went: by a commit or a staged move."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress

from stilltrue.checks.check import Absence
from stilltrue.checks.listing import LOG, Listing, pathspecs
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.worktree import Worktree

_HOPS = 4
_COMMITS = 200
_DIFF = ("-r", "-z", "-M", "-l2000", "--name-status", "--diff-filter=RD", "--no-ext-diff", "--no-textconv")


def find(paths: set[str], listing: Listing) -> dict[str, str]:
    """The present path of each that was renamed. If git cannot say, there is none."""
    found: dict[str, str] = {}
    trail = {path: path for path in paths}
    if not paths or not listing.head:
        return found
    with suppress(Unrunnable):
        staged = _pairs(listing.fields("diff-index", "--cached", *_DIFF, "HEAD"))
        for _ in range(_HOPS):
            if not trail:
                break
            moves = _committed(set(trail.values()), listing) | staged
            trail = {path: new for path, old in trail.items() if (new := _follow(old, moves))}
            for path, new in list(trail.items()):
                if os.path.lexists(os.path.join(listing.root, new)):
                    found[path] = trail.pop(path)
    return found


def may_be_meant(lost: list[Absence], moved: dict[str, str], tree: Worktree) -> set[Absence]:
    """Those whose namesake the note may mean: it was there too at the writing, or it took the lost file's place."""
    if not lost:
        return set()
    listing = tree.listing
    try:
        asked = "\n".join(f"{_written(absence)}:{absence.namesake}" for absence in lost)
        then = listing.run("cat-file", "--batch-check", stdin=os.fsencode(asked)).splitlines()
        paths = {path for absence in lost for path in (absence.path, absence.namesake)}
        changes = listing.changes(*LOG, "HEAD", "--stdin", stdin=pathspecs(paths))
        deleted = {change.path: change for change in reversed(changes) if not change.new}
        added = {change.path: change.commit for change in reversed(changes) if not change.old}
        last = listing.texts({deleted[absence.path].old for absence in lost if absence.path in deleted})
    except Unrunnable:
        return set(lost)
    meant = set()
    for absence, answer in zip(lost, then, strict=False):
        deletion = deleted.get(absence.path)
        if not answer.endswith(b"missing"):
            # A name that was the whole of a path meant that path.
            is_meant = absence.path != absence.cited_name
        elif absence.path in listing.committed and absence.path not in moved:
            is_meant = True  # it may have been moved without telling git
        elif os.path.isdir(tree.locate(absence.namesake)):
            is_meant = False
        elif absence.path in moved:
            # Among files with the same content, git pairs the old with any of the new.
            is_meant = bool(deletion and listing.blobs.get(absence.namesake) == deletion.old)
        elif deletion is None:
            is_meant = True
        else:
            old, new = (
                set(text.split()) for text in (last.get(deletion.old, ""), tree.own_text(absence.namesake))
            )
            is_meant = added.get(absence.namesake) == deletion.commit or 2 * len(old & new) > len(old)
        if is_meant:
            meant.add(absence)
    return meant


def _written(absence: Absence) -> str:
    """The commit at which a check held, as far as that is known."""
    commit = absence.check.written or absence.check.seen
    return commit if commit.isalnum() else "HEAD"


def _follow(path: str, moves: dict[str, str]) -> str:
    """A file's new path, or the folder that most of a folder's files went to."""
    if path in moves:
        return moves[path]
    inside = [(old[len(path) :].count("/"), new) for old, new in moves.items() if old.startswith(path + "/")]
    votes = Counter("/".join(new.split("/")[:-depth]) for depth, new in inside)
    return next((folder for folder, count in votes.most_common(1) if 2 * count > len(inside)), "")


def _committed(paths: set[str], listing: Listing) -> dict[str, str]:
    commits = listing.run(
        "rev-list", f"-n{_COMMITS}", "--ignore-missing", "HEAD", "--stdin", stdin=pathspecs(paths)
    )
    if not commits:
        return {}
    return _pairs(listing.fields("diff-tree", "--stdin", "--no-commit-id", *_DIFF, stdin=commits))


def _pairs(fields: list[str]) -> dict[str, str]:
    """Old path to new, or to nothing if it was deleted. Git lists the latest commit first, and that one counts."""
    moves: dict[str, str] = {}
    rest = iter(fields)
    for status in rest:
        moves.setdefault(next(rest), next(rest) if status.startswith("R") else "")
    return moves
