"""A note on its way in, in no tool's format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.config.agent_files import stays_inside

# What stands in a file's text for bytes that could not be decoded.
UNDECODED = "\ufffd"
NOT_UTF8 = "it is not UTF-8 text"


class Record(NamedTuple):
    """`where` names its place in the source, such as `FILE:LINE`."""

    where: str
    text: str
    tags: Sequence[str] = ()
    checks: Sequence[str] = ()
    sources: Sequence[str] = ()
    added: str = ""
    pinned: bool = False
    status: str = "active"
    # Why the other tool quarantined it.
    reason: str = ""
    # A workspace's id, name or folder. Empty is global, and None says that the source does not tell.
    scope: str | None = None
    # The folder that its relative paths start from, if that lies in the workspace.
    folder: str | None = None
    # Its former versions, oldest first.
    earlier: Sequence[Record] = ()
    paths: Sequence[str] = ()
    when: Sequence[str] = ()
    # The markdown file that it is to follow, and its text with fewer and fewer of the labels that stand over it.
    file: str = ""
    shorter: Sequence[str] = ()

    def folder_in(self, root: str) -> str:
        """Where its relative paths start from in the checkout at `root`."""
        return self.folder if root and self.folder and stays_inside(self.folder, root) else root


class Reading(NamedTuple):
    """All that a path holds. `files` are the markdown files that were read whole, though they may say nothing.

    A problem says what was left out, and why. It never quotes the record, which may hold a secret.
    """

    records: list[Record]
    problems: list[str]
    files: list[str]
    # How many files were taken for sources.
    chosen: int
