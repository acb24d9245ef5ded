"""Where in a markdown file a shared note goes, and how that file writes its bullets."""

import re
from collections.abc import Sequence

from stilltrue.errors import StilltrueError
from stilltrue.recall.loaded import Wording
from stilltrue.text.labels import changes_meaning
from stilltrue.transfer.formats import blocks, context
from stilltrue.transfer.formats.entry import MarkdownEntry
from stilltrue.transfer.project_file import ProjectFile

HEADING = "Notes"


def add_bullet(file: ProjectFile, lines: Sequence[str], heading: str) -> int:
    """Put a bullet's lines last under `heading`, and return the number of the first.

    Under another, such as "Never do this" or "On Windows", a note could mean something else.
    """
    entries = blocks.parse(file.text, file.path)
    title, barred = context.title_of(entries), file.barred_lines()
    bullets = [entry for entry in entries if _is_top_bullet(entry)]
    siblings = [each for each in bullets if each.end not in barred and not _other_label(each, title, heading)]
    sibling = siblings[-1] if siblings else None
    new = _in_style(file, lines, sibling or next(iter(bullets), None))
    if sibling:
        after, opening = sibling.end, [""] * _is_spaced(file, sibling)
    else:
        after = len(file.text.rstrip().split("\n")) if file.text.strip() else 0
        section = [f"{_heading_level(entries)} {heading}", ""] if entries or heading != HEADING else []
        opening = [""] * bool(after) + section
    file.insert(after, [*opening, *new])
    number = after + len(opening) + 1
    has_landed = any(each.line == number and each.form == "bullet" for each in blocks.parse(file.text, ""))
    if not has_landed or not Wording(file.text).says(lines[0]):
        detail = f"{file.name} has a code block or a comment that is never closed. Close it and try again."
        raise StilltrueError("bad-file", detail)
    return number


def find(page: str, text: str, heading: str) -> tuple[int, str]:
    """The line at which a page states `text`, and what it stands under there if that is not `heading`.

    The line is 0 if the words are missing, or stand only as an example, a prohibition or under a condition.
    """
    entries = blocks.parse(page, "") if Wording(page).says(text) else []
    title, lines = context.title_of(entries), page.split("\n")
    found = [
        (entry.line, _other_label(entry, title, heading))
        for entry in entries
        if entry.form in ("bullet", "paragraph") and _states(entry, lines, text)
    ]
    found = [(line, label) for line, label in found if not any(map(changes_meaning, label.split(" / ")))]
    return min(found, key=lambda pair: bool(pair[1]), default=(0, ""))


def _states(entry: MarkdownEntry, lines: Sequence[str], text: str) -> bool:
    # What follows a colon depends on what precedes it, so the two are taken as one clause.
    own, text = entry.text.replace(":", ""), text.replace(":", "")
    nested = "\n".join(lines[entry.line - 1 : entry.end]).replace(":", "")
    return Wording(own).says(text) or (Wording(text).says(own) and Wording(nested).says(text))


def _other_label(entry: MarkdownEntry, title: MarkdownEntry | None, heading: str) -> str:
    """The headings and leading lines over an entry. Empty if that is just `heading`, or for ours, only the title."""
    over = [each.text for each in entry.headings if each is not title]
    is_chosen = heading != HEADING and over and over[-1].casefold() == heading.casefold()
    if is_chosen or (heading == HEADING and [each.casefold() for each in over] == [HEADING.casefold()]):
        over = []
    elif heading != HEADING and not over:
        over = ["no heading"]
    leads = [context.governing_part(item.lead) for item in (*entry.parents, entry)]
    return " / ".join(filter(None, (*over, *leads, *(parent.text for parent in entry.parents))))


def _is_top_bullet(entry: MarkdownEntry) -> bool:
    """A numbered list is a procedure, which a note does not join."""
    return entry.form == "bullet" and entry.markup in "-*+" and not entry.parent


def _heading_level(entries: Sequence[MarkdownEntry]) -> str:
    """That of the outermost sections, so that ours is part of none."""
    title = context.title_of(entries)
    levels = (entry.markup for entry in entries if entry.form == "heading" and entry is not title)
    return min(levels, key=len, default="##")


def _in_style(file: ProjectFile, lines: Sequence[str], model: MarkdownEntry | None) -> list[str]:
    found = re.match(r" {0,3}[-*+](?: {1,3}|\t)", file.lines[model.line - 1]) if model else None
    marker = found[0] if found else "- "
    indent = " " * len(marker.expandtabs(4))
    return [marker + lines[0], *(indent + line if line else "" for line in lines[1:])]


def _is_spaced(file: ProjectFile, bullet: MarkdownEntry) -> bool:
    """Whether a list has blank lines between its items."""
    before = file.lines[max(0, bullet.line - 3) : bullet.line - 1]
    return len(before) == 2 and not before[1].strip() and before[0].startswith((f"{bullet.markup} ", "  "))
