"""Where a missing file or folder went: by a commit or a staged move."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress

from stilltrue.checks.check import Absence
from stilltrue.checks.listing import Listing, pathspecs
from stilltrue.checks.result import Unrunnable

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


def with_older_namesake(lost: list[Absence], listing: Listing) -> set[Absence]:
    """Those whose namesake was there already when the check last held, and so is not the lost file itself."""
    commits = (absence.check.written or absence.check.seen for absence in lost)
    asked = "\n".join(
        f"{commit if commit.isalnum() else 'HEAD'}:{absence.namesake}"
        for commit, absence in zip(commits, lost, strict=True)
    )
    try:
        answers = listing.run("cat-file", "--batch-check", stdin=os.fsencode(asked)) if lost else b""
    except Unrunnable:
        return set()
    paired = zip(lost, answers.splitlines(), strict=False)
    return {absence for absence, answer in paired if not answer.endswith(b"missing")}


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
