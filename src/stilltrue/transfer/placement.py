"""Where in a markdown file a shared note goes, and how that file writes its bullets."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilltrue.errors import StilltrueError
from stilltrue.recall.loaded import Wording
from stilltrue.transfer.formats import blocks, context
from stilltrue.transfer.formats.entry import MarkdownEntry
from stilltrue.transfer.project_file import ProjectFile

_HEADING = "Notes"


def add_bullet(file: ProjectFile, lines: Sequence[str]) -> str:
    """Put a bullet's lines under our own heading, and return its first line.

    Under one of the file's, such as "Never do this" or "On Windows", a note could mean something else.
    """
    entries = blocks.parse(file.text, file.path)
    sibling = _last_plain_bullet(entries)
    new = _in_style(file, lines, sibling, entries)
    if sibling:
        after, opening = sibling.end, [""] * _is_spaced(file, sibling)
    else:
        after = _last_line(file)
        heading = [f"{_heading_level(entries)} {_HEADING}", ""] if entries else []
        opening = ["", *heading] if after else []
    file.insert(after, [*opening, *new])
    _confirm(file, after + len(opening) + 1, lines[0])
    return new[0]


def _last_plain_bullet(entries: Sequence[MarkdownEntry]) -> MarkdownEntry | None:
    """The end of a list under our heading, or under none but the title."""
    title = context.title_of(entries)
    for entry in reversed(entries):
        over = [each.text.casefold() for each in entry.headings if each is not title]
        # A list with a line before it, such as "On Fridays:", is about that line.
        if (
            _is_top_bullet(entry)
            and over in ([], [_HEADING.casefold()])
            and not context.governing_part(entry.lead)
        ):
            return entry
    return None


def _is_top_bullet(entry: MarkdownEntry) -> bool:
    """A numbered list is a procedure, which a note does not join."""
    return entry.form == "bullet" and entry.markup in "-*+" and not entry.parent


def _heading_level(entries: Sequence[MarkdownEntry]) -> str:
    """That of the outermost sections, so that ours is part of none."""
    title = context.title_of(entries)
    levels = (entry.markup for entry in entries if entry.form == "heading" and entry is not title)
    return min(levels, key=len, default="##")


def _in_style(
    file: ProjectFile, lines: Sequence[str], sibling: MarkdownEntry | None, entries: Sequence[MarkdownEntry]
) -> list[str]:
    model = sibling or next(filter(_is_top_bullet, entries), None)
    found = re.match(r" {0,3}[-*+](?: {1,3}|\t)", file.lines[model.line - 1]) if model else None
    marker = found[0] if found else "- "
    indent = " " * len(marker.expandtabs(4))
    return [marker + lines[0], *(indent + line if line else "" for line in lines[1:])]


def _is_spaced(file: ProjectFile, bullet: MarkdownEntry) -> bool:
    """Whether a list has blank lines between its items."""
    before = file.lines[max(0, bullet.line - 3) : bullet.line - 1]
    return len(before) == 2 and not before[1].strip() and before[0].startswith((f"{bullet.markup} ", "  "))


def _last_line(file: ProjectFile) -> int:
    return next((number for number in range(len(file.lines), 0, -1) if file.lines[number - 1].strip()), 0)


def _confirm(file: ProjectFile, line: int, text: str) -> None:
    landed = any(e.line == line and e.form == "bullet" for e in blocks.parse(file.text, file.path))
    if not landed or not Wording(file.text).says(text):
        detail = f"{file.name} has a code block or a comment that is never closed. Close it and try again."
        raise StilltrueError("bad-file", detail)
