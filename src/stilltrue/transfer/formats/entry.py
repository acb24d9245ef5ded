"""A note as another tool's file holds it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from stilltrue.base import files
from stilltrue.errors import StilltrueError

MAX_BYTES = 256 << 20


@dataclass
class Entry:
    file: str
    line: int
    text: str
    form: str  # "bullet", "paragraph", "row" (of a table), "code" (a line of shell), or "note" (a whole file)
    heading: str = ""
    lead: str = ""  # what introduces it: the parent bullet, or the line before its list or code block
    name: str = ""
    tags: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)  # one-line specs, not yet validated
    fenced: list[str] = field(default_factory=list)  # the lines of the code blocks under a bullet, fences too


def read_text(path: str) -> str:
    """A text file as people save it, with LF line ends. Raises StilltrueError("bad-file")."""
    if not os.path.isfile(path):
        raise StilltrueError("bad-file", f"{path} is not a file that can be read. Check the path.")
    if os.path.getsize(path) > MAX_BYTES:
        raise StilltrueError("bad-file", f"{path} is over {MAX_BYTES >> 20} MiB. Split it and try again.")
    text = files.decode(files.read(path) or b"", "replace")
    if "\0" in text:
        raise StilltrueError("bad-file", f"{path} is not text. Save it as UTF-8 and try again.")
    return text
