"""Where a missing file or folder went, if git shows that its content went there."""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from stilltrue.checks import file_types, generated, source
from stilltrue.checks.check import Absence
from stilltrue.checks.listing import Change, Listing
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.worktree import Worktree

_HOPS = 4
_COMMITS = 200
_COMPARED = 10  # files
# The share of a file's own lines, or of a folder's files, that a move must keep.
_KEPT, _KEPT_UNDER_NEW_NAME = 0.75, 0.9
_DIFF = ("-r", "-M", "-l2000", "--diff-filter=RD")


class Move(NamedTuple):
    path: str
    is_committed: bool


class _Hop(NamedTuple):
    """One move of a file or a folder, as git paired its files."""

    to: str
    files: list[Change]


def find(paths: set[str], tree: Worktree) -> dict[str, Move]:
    """The present path of each that was moved. If git cannot say, there is none."""
    with suppress(Unrunnable):
        trails = _trails(paths, tree.listing) if paths and tree.listing.head else {}
        return {
            path: Move(trail[-1].to, all(hop.files[0].commit for hop in trail))
            for path, trail in trails.items()
            if all(
                any(_keeps_content(f, trail[-1].to + f.moved_to[len(hop.to) :], tree) for f in hop.files)
                for hop in trail
            )
        }
    return {}


def with_unrelated_namesake(lost: list[Absence], tree: Worktree) -> set[Absence]:
    """Those whose one namesake is neither the lost file in a new place, nor a file that the text may have meant."""
    listing, unrelated = tree.listing, set()
    with suppress(Unrunnable):
        gone = _committed({each.path for each in lost if not listing.in_head(each.path)}, listing)
        last = {each.path: each.old for each in gone[::-1] if not each.moved_to}
        for each in lost:
            is_older = tree.at(each.check.written or each.check.seen).exists(each.namesake)
            blob = listing.in_head(each.path) or last.get(each.path, "")
            before = _lines(listing.objects.text(blob), each.path)
            is_alone = (
                len(listing.by_name[posixpath.basename(each.namesake)]) - (each.path in listing.tracked) == 1
            )
            is_unlike = 3 * len(before & _lines(tree.text(each.namesake), each.namesake)) < len(before)
            # A name that was the whole of a path meant that path, and no other file that had the name too.
            if each.path == each.cited_name if is_older else is_alone and is_unlike:
                unrelated.add(each)
    return unrelated


def _trails(paths: set[str], listing: Listing) -> dict[str, list[_Hop]]:
    """For each path, the moves that lead to one which exists."""
    staged = listing.changes("diff-index", "--cached", *_DIFF, "HEAD")
    trails: dict[str, list[_Hop]] = {path: [] for path in paths}
    waiting = {path: path for path in paths}
    for _ in range(_HOPS):
        committed = _committed({at for at in waiting.values() if not listing.in_head(at)}, listing)
        hops = {
            path: hop
            for path, at in waiting.items()
            if (hop := _hop(at, staged if listing.in_head(at) else committed))
        }
        waiting = {}
        for path, hop in hops.items():
            before = f"{hop.files[0].commit}^" if hop.files[0].commit else "HEAD"
            # A folder that was emptied into an existing one has not become that one.
            if not (listing.objects.entry(before, hop.to).id or _is_scaffold(hop, committed, listing)):
                trails[path].append(hop)
                if not os.path.lexists(os.path.join(listing.root, hop.to)):
                    waiting[path] = hop.to
    return {
        path: trail
        for path, trail in trails.items()
        if trail and os.path.lexists(os.path.join(listing.root, trail[-1].to))
    }


def _hop(path: str, departures: list[Change]) -> _Hop | None:
    left = [each for each in departures if f"{each.path}/".startswith(f"{path}/")]
    if not left:
        return None
    last = [each for each in left if each.commit == left[0].commit]
    homes = {
        each: "/".join(each.moved_to.split("/")[: -each.path[len(path) :].count("/") or None])
        for each in last
    }
    [(to, _)] = Counter(homes.values()).most_common(1)
    moved = [each for each in last if homes[each] == to]
    # A folder that was split, emptied by degrees or merged with others has no one successor.
    gone = [each for each in left if not each.moved_to.startswith(f"{path}/")]
    arrived = [
        each for each in departures if each.commit == last[0].commit and each.moved_to.startswith(f"{to}/")
    ]
    is_most = len(moved) >= _KEPT * max(len(last), len(arrived)) and 2 * len(moved) > len(gone)
    is_whole = last[0].path == path or is_most
    return _Hop(to, moved[:_COMPARED]) if to and is_whole and not _is_set_aside(path, to) else None


def _is_set_aside(old: str, new: str) -> bool:
    """`a.js` may become `a.ts`, but as `a.txt` or `a.js.bak` it no longer does what it did."""
    if old.endswith(file_types.ending(new)):
        return False
    return new.endswith(generated.GENERATED_ENDINGS) or file_types.of(old) != file_types.of(new)


def _is_scaffold(hop: _Hop, departures: list[Change], listing: Listing) -> bool:
    """Whether a deleted folder and a new one have little but this file in common, as with an `index.ts`."""
    file, size = hop.files[0], listing.objects.size
    (old, name), (new, new_name) = map(posixpath.split, (file.path, file.moved_to))
    if not (file.commit and old and new and name == new_name) or file.moved_to != hop.to:
        return False
    if size(file.commit, old) or size(f"{file.commit}^", new):
        return False
    left = [each for each in departures if each.commit == file.commit and each.path.startswith(f"{old}/")]
    deleted = sum(not each.moved_to for each in left)
    carried = sum(each.moved_to.startswith(f"{new}/") for each in left)
    return carried <= min(deleted, size(file.commit, new) - carried)


def _keeps_content(file: Change, now: str, tree: Worktree) -> bool:
    """Git also pairs files that are empty, or alike only in a licence or a scaffold. So comments do not count, nor
    do the lines that similar files have too. `now` is where the file has ended up.
    """
    old, new = map(tree.listing.objects.text, (file.old, file.new))
    if not old:  # it is empty, or not text
        return (
            file.old == file.new
            and os.path.isfile(tree.locate(now))
            and os.path.getsize(tree.locate(now)) > 0
        )
    before, after = _lines(old, file.path), _lines(new, file.moved_to)
    if tree.exists(now) and after.isdisjoint(_lines(tree.text(now), now)):  # another file has taken its place
        return False
    if len(before & after) < len(before) * _KEPT:  # it was split or rewritten
        return False
    own = set(before)
    for path in _similar_files(now, tree):
        own -= _lines(tree.text(path), path)
    has_same_name = posixpath.basename(file.path) == posixpath.basename(file.moved_to)
    return bool(own) and len(own & after) >= len(own) * (_KEPT if has_same_name else _KEPT_UNDER_NEW_NAME)


def _similar_files(path: str, tree: Worktree) -> list[str]:
    """Some others of its name, and some of its type in its folder."""
    folder, name = posixpath.split(path)
    beside = sorted(os.listdir(tree.locate(folder))) if tree.exists(path) else []
    same_type = [posixpath.join(folder, n) for n in beside if file_types.ending(n) == file_types.ending(name)]
    same_name = sorted(tree.listing.by_name.get(name, []))
    return [other for other in (*same_type[:_COMPARED], *same_name[:_COMPARED]) if other != path]


def _lines(text: str, path: str) -> set[str]:
    code = source.read(text, path).code if file_types.of(path) else text
    return {"".join(line.split()) for line in code.split("\n") if any(map(str.isalnum, line))}


def _committed(paths: set[str], listing: Listing) -> list[Change]:
    """All that left in the commits which took one of these paths away, latest first."""
    if not paths:
        return []
    removals = listing.log(paths, "--diff-filter=D", "HEAD")
    commits = list(dict.fromkeys(f"{change.commit}\n" for change in removals))[:_COMMITS]
    return listing.changes("diff-tree", "--stdin", *_DIFF, stdin="".join(commits).encode())
