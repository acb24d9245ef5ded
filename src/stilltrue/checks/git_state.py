"""Cheap signs that a checkout has changed, for deciding whether a saved verdict is still valid."""

from __future__ import annotations

import os
import time
import zlib

from stilltrue.base import files
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import Unrunnable


def fingerprint(root: str, seconds: float) -> str:
    """A value that changes with any uncommitted edit. It is empty if git cannot say."""
    listing = Listing(root, time.monotonic() + seconds)
    if not listing.is_git:
        return ""
    try:
        paths = sorted({*listing.modified, *listing.untracked})
    except Unrunnable:
        return ""
    signatures = "".join(f"{path} {files.signature(os.path.join(root, path))}\n" for path in paths)
    return str(zlib.crc32(os.fsencode(signatures)))
