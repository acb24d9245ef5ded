"""Short names for this machine and its checkouts. They are stored in notes, so they give nothing away."""

from __future__ import annotations

import os
import sys
import zlib


def machine() -> str:
    """A name for this account on this machine."""
    home = os.path.expanduser("~")
    if sys.platform == "win32":
        host = os.environ.get("COMPUTERNAME", "")
    elif sys.platform == "darwin" and os.path.exists(home):
        host = str(os.stat(home).st_birthtime)  # a Mac's host name follows the network
    else:
        host = os.uname().nodename
    return _digest(f"{host}\n{home}\n{os.environ.get('STILLTRUE_HOME', '')}")


def checkout_id(root: str) -> str:
    return _digest(f"{machine()}\n{root}")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
