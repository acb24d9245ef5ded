"""Tying a new check to its checkout or its machine, so that elsewhere it cannot raise a false alarm."""

from __future__ import annotations

import os
from dataclasses import replace

from stilltrue.checks import content, generated, spec
from stilltrue.checks.check import Check
from stilltrue.checks.listing import Listing
from stilltrue.checks.machine import machine
from stilltrue.checks.result import Unrunnable
from stilltrue.config import agent_files


class Anchor:
    """For notes of the checkout `root` that are written in `folder`. It reads HEAD once: make one for each batch."""

    def __init__(self, root: str | None, folder: str) -> None:
        self._root = root
        self._folder = folder
        self._listing = Listing(root) if root else None

    def normalise(self, written: str) -> str:
        """A declared check as it is stored. Raises StilltrueError("bad-check")."""
        return spec.spell(self.anchored(spec.parse(written)))

    def anchored(self, check: Check) -> Check:
        """A check with its paths as they are stored, and its marks."""
        if check.kind == "cmd" or check.seen or check.machine:
            return check
        check = self._with_stored_paths(check)
        if self._listing is None or is_absolute(check.repo or check.path):
            return replace(check, machine=machine())
        if check.repo or not os.path.lexists(os.path.join(self._listing.root, check.path)):
            return check
        return replace(check, seen=seen_mark(self._listing, check))

    def _with_stored_paths(self, check: Check) -> Check:
        root, folder = self._root, self._folder
        if check.path and not check.repo:
            return replace(check, path=_stored(check.path, root, folder))
        repo = _stored(check.repo, root, folder) if check.repo else _stored(".", root, root or folder)
        full = os.path.join(root or "", os.path.expanduser(repo))
        path = check.path and _stored(check.path, full, full)
        return replace(check, repo="" if repo == "." else repo, path=path)


def is_absolute(path: str) -> bool:
    return path.startswith("~") or os.path.isabs(path)


def is_portable(check: Check, root: str) -> bool:
    """Whether a check looks only at the project, and so means the same in any clone."""
    if check.machine or check.repo.startswith("~") or check.path.startswith("~"):
        return False
    return agent_files.stays_inside(os.path.join(root, check.repo, check.path), root)


def seen_mark(listing: Listing, check: Check) -> str:
    """Where a check's subject is known to exist: in HEAD if that has it, or else in this checkout."""
    try:
        blob = listing.in_head(check.path)
        is_committed = bool(blob)
        if blob and check.reads_content:
            text = content.read_text(os.path.join(listing.root, check.path), check.path)
            is_committed = listing.objects.text(blob) == text
    except (OSError, Unrunnable):
        is_committed = False
    return listing.head_mark if is_committed else listing.own_mark


def _stored(path: str, root: str | None, folder: str) -> str:
    """A path relative to the checkout if it lies inside, else absolute."""
    full = os.path.expanduser(path)
    if not os.path.isabs(full):
        beside = os.path.join(folder, full)
        full = os.path.join(root, full) if root else beside
        # The checkout's root comes first; the folder serves for what the person plainly typed from there.
        if root and not os.path.lexists(full) and os.path.lexists(beside):
            full = beside
    relative = generated.inside(full, root) if root else None
    if relative is None:
        return path if path.startswith("~/") else os.path.normpath(full)
    return "./" + relative if relative.startswith("~") else relative
