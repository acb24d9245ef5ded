"""Tying a new check to its checkout or its machine, so that elsewhere it cannot raise a false alarm."""

from __future__ import annotations

import os
from functools import lru_cache

from stilltrue.checks import generated
from stilltrue.checks.git_files import Checkout, machine
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Unrunnable


def anchored(check: dict[str, str], root: str | None, folder: str) -> dict[str, str]:
    """A declared check with its paths as they are stored, and its marks."""
    if check["kind"] == "cmd" or "seen" in check or "machine" in check:
        return check
    check = dict(check)
    key = "repo" if "repo" in check or check["kind"] == "codegraph" else "path"
    place = _stored(check.get(key, "."), root, folder if key in check else root or folder)
    if key == "repo" and "path" in check:
        repo = os.path.join(root or "", os.path.expanduser(place))
        check["path"] = _stored(check["path"], repo, repo)
    check[key] = place
    if check.get("repo") == ".":
        del check["repo"]
    if root is None or is_absolute(place):
        check["machine"] = machine()
    elif "symbol" in check and "repo" not in check:
        check["seen"] = Checkout(root).position()
    elif "repo" not in check and os.path.lexists(os.path.join(root, check["path"])):
        checkout = Checkout(root)
        check["seen"] = seen_mark(_listing(root, checkout.head(), checkout.position()), check)
    return check


def is_absolute(path: str) -> bool:
    return path.startswith("~") or os.path.isabs(path)


def seen_mark(listing: Listing, check: dict[str, str]) -> str:
    """The point at which what a check looks for is known to exist: HEAD if that holds it, or else now."""
    path = check["path"]
    try:
        if check["kind"] not in ("file", "git") or "line" in check:
            blob = listing.blobs.get(path)
            committed = blob is not None and listing.blob_of(path, blob) == blob
        else:
            committed = path in listing.committed
    except Unrunnable:
        committed = False
    return listing.marks[committed]


@lru_cache(maxsize=1)
def _listing(root: str, head: str, position: str) -> Listing:
    """An import brings thousands of checks; HEAD's files are listed once for them all."""
    return Listing(Checkout(root))


def _stored(path: str, root: str | None, folder: str) -> str:
    """A path relative to the checkout if it lies inside, else absolute."""
    full = os.path.expanduser(path)
    if not os.path.isabs(full):
        beside = os.path.join(folder, full)
        full = os.path.join(root, full) if root else beside
        # The checkout comes first; the folder serves for what the person plainly typed from there.
        if root and not os.path.lexists(full) and os.path.lexists(beside):
            full = beside
    relative = generated.inside(full, root) if root else None
    if relative is None:
        return path if path.startswith("~/") else os.path.normpath(full)
    return "./" + relative if relative.startswith("~") else relative
