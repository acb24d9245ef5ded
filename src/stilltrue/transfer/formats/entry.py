"""A note as another tool's file holds it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from stilltrue.base import decoding, files
from stilltrue.errors import StilltrueError

MAX_BYTES = 256 << 20


@dataclass(eq=False)
class MarkdownEntry:
    """`form` is "bullet", "paragraph", "row" (of a table), "heading", "block" (of code) or "note" (a whole file)."""

    file: str
    line: int
    text: str
    form: str
    # The last line of its own text, and the last of all that is nested in it.
    last: int = 0
    end: int = 0
    # Where in the text each further line begins.
    breaks: list[int] = field(default_factory=list)
    # The headings over it, outermost first, and the bullet that it is nested in.
    headings: tuple[MarkdownEntry, ...] = ()
    parent: MarkdownEntry | None = None
    # The paragraph that stands before its list or block.
    lead: str = ""
    # A bullet's marker, a heading's `#` signs, or a block's language.
    markup: str = ""
    tags: list[str] = field(default_factory=list)
    # One-line specs, not yet validated.
    checks: list[str] = field(default_factory=list)
    # The lines that an ignore comment silences.
    ignored: set[int] = field(default_factory=set)

    @property
    def parents(self) -> list[MarkdownEntry]:
        """The bullets that it is nested in, outermost first."""
        return [*self.parent.parents, self.parent] if self.parent else []


def read_text(path: str) -> str:
    """A text file as people save it, with LF line ends. Raises StilltrueError("bad-file")."""
    if not os.path.isfile(path):
        raise StilltrueError("bad-file", f"{path} is not a file that can be read. Check the path.")
    if os.path.getsize(path) > MAX_BYTES:
        raise StilltrueError("bad-file", f"{path} is over {MAX_BYTES >> 20} MiB. Split it and try again.")
    text = decoding.decode(files.read(path) or b"", "replace")
    if "\0" in text:
        raise StilltrueError("bad-file", f"{path} is not text. Save it as UTF-8 and try again.")
    return text
