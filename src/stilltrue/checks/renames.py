"""Where a missing file or folder went: by a commit, by a staged move, or by a plain `mv`."""

from __future__ import annotations

import os
from collections import Counter

from stilltrue.checks.listing import Listing, pathspecs
from stilltrue.checks.result import Unrunnable

_HOPS = 4
_COMMITS = 200
_HASHED = 200
_DIFF = ("-r", "-z", "-M", "-l2000", "--name-status", "--diff-filter=RD", "--no-ext-diff", "--no-textconv")


def find(paths: set[str], listing: Listing) -> dict[str, str]:
    """The present path of each that was renamed. The hint is a courtesy: if git cannot say, there is none."""
    found: dict[str, str] = {}
    trail = {path: path for path in paths}
    try:
        for _ in range(_HOPS):
            if not trail:
                break
            sought = set(trail.values())
            moves = _committed(sought, listing) | _uncommitted(sought, listing)
            trail = {path: new for path, old in trail.items() if (new := _follow(old, moves))}
            for path, new in list(trail.items()):
                if os.path.lexists(os.path.join(listing.checkout.root, new)):
                    found[path] = trail.pop(path)
    except Unrunnable:
        pass
    return found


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


def _uncommitted(paths: set[str], listing: Listing) -> dict[str, str]:
    if not listing.checkout.head():
        return {}
    moves = _pairs(listing.fields("diff-index", "--cached", *_DIFF, "HEAD"))
    if listing.tracked.isdisjoint(paths):
        return moves
    # Moved without telling git: an untracked file has the very content of one that is gone.
    prefixes = tuple(path + "/" for path in paths)
    gone = {path: blob for path, blob in listing.blobs.items() if path in paths or path.startswith(prefixes)}
    if gone:
        like = next(iter(gone.values()))
        names = {os.path.basename(path) for path in gone}
        likely = sorted(listing.untracked, key=lambda path: os.path.basename(path) not in names)[:_HASHED]
        sized = (path for path in likely if _size(os.path.join(listing.checkout.root, path)))
        homes = {listing.blob_of(path, like): path for path in sized}
        moves |= {path: homes[blob] for path, blob in gone.items() if blob in homes}
    return moves


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _pairs(fields: list[str]) -> dict[str, str]:
    """Old path to new, or to nothing if it was deleted. Git lists the latest commit first, and that stands."""
    moves: dict[str, str] = {}
    rest = iter(fields)
    for status in rest:
        moves.setdefault(next(rest), next(rest) if status.startswith("R") else "")
    return moves
