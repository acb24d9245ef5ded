"""Where in a markdown file a shared note goes, and how that file writes its bullets."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilltrue.errors import StilltrueError
from stilltrue.recall.loaded import Wording
from stilltrue.transfer.formats import blocks, context
from stilltrue.transfer.formats.entry import Entry
from stilltrue.transfer.project_file import ProjectFile

_HEADING = "Notes"


def add_bullet(file: ProjectFile, lines: Sequence[str]) -> str:
    """Put a bullet's lines under our own heading, and return its first line.

    Under one of the file's, such as "Never do this" or "On Windows", a note could mean something else.
    """
    entries = blocks.parse(file.text, file.path)
    title = context.title_of(entries)
    sections: dict[Entry | None, list[Entry]] = {}
    for entry in entries:
        over = entry if entry.form == "heading" else next(reversed(entry.headings), None)
        sections.setdefault(over, []).append(entry)
    headings = [heading for heading in sections if heading and heading is not title]
    outermost = (each for each in headings if set(each.headings) <= {title})
    heading = next((each for each in outermost if each.text.casefold() == _HEADING.casefold()), None)
    opening: list[str] = []
    if heading or not headings:
        after, sibling = _end_of(sections.get(heading or title, []), len(file.lines))
    else:
        level = min((each.markup for each in headings), key=len)
        after, sibling, opening = _last_line(file), None, [f"{level} {_HEADING}", ""]
    new = [*opening, *_in_style(file, lines, sibling, entries)]
    follows_on = sibling is not None and not _is_spaced(file, sibling)
    gap = [""] * (after > 0 and not follows_on)
    closing = [""] * (sibling is None and after < len(file.lines) and bool(file.lines[after].strip()))
    file.insert(after, [*gap, *new, *closing])
    line = after + len(gap) + len(opening) + 1
    _confirm(file, line, lines[0])
    return file.lines[line - 1]


def _end_of(section: Sequence[Entry], length: int) -> tuple[int, Entry | None]:
    """The line after which a bullet goes, and the last bullet of the list that it then joins."""
    top = [entry for entry in section if not entry.parent]
    # A numbered list is a procedure, and one with a line before it is about that line.
    plain = [
        e for e in top if e.form == "bullet" and e.markup in "-*+" and not context.governing_part(e.lead)
    ]
    if plain:
        return plain[-1].end, plain[-1]
    if not top:
        return length, None
    prose = []
    for entry in top:
        if entry.form not in ("heading", "paragraph") or (
            entry.form == "paragraph" and context.governing_part(entry.text)
        ):
            break
        prose.append(entry)
    return (prose[-1].end if prose else top[0].line - 1 - (top[0].form == "block")), None


def _in_style(
    file: ProjectFile, lines: Sequence[str], sibling: Entry | None, entries: Sequence[Entry]
) -> list[str]:
    model = sibling or next(
        (e for e in entries if e.form == "bullet" and e.markup in "-*+" and not e.parent), None
    )
    found = re.match(r" {0,3}[-*+](?: {1,3}|\t)", file.lines[model.line - 1]) if model else None
    marker = found[0] if found else "- "
    indent = " " * len(marker.expandtabs(4))
    return [marker + lines[0], *(indent + line if line else "" for line in lines[1:])]


def _is_spaced(file: ProjectFile, bullet: Entry) -> bool:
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
