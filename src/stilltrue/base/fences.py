"""The one reader of markdown's fenced code blocks."""

import re
from collections.abc import Iterable, Iterator

# Backticks that are closed on their own line are a code span.
_OPENER = r"[ \t]*(?P<mark>`{3,}(?!.*`)|~{3,})"
_BLOCK = rf"(?m)^{_OPENER}.*\n?(?P<code>[\s\S]*?)(?:^[ \t]*(?P=mark)[`~]*|\Z)"


def opener(line: str) -> str:
    """The backticks or tildes with which a line opens a block; empty if it opens none."""
    found = re.match(_OPENER, line) if "```" in line or "~~~" in line else None
    return found["mark"] if found else ""


def closes(line: str, mark: str) -> bool:
    return line.lstrip().startswith(mark)


def fenced(lines: Iterable[str]) -> Iterator[bool]:
    """For each line, whether it is in a block or is one of its fences."""
    mark = ""
    for line in lines:
        if mark:
            yield True
            mark = "" if closes(line, mark) else mark
        else:
            mark = opener(line)
            yield bool(mark)


def blocks(text: str) -> Iterator[re.Match[str]]:
    """Each block with its fences. The group `code` is what they enclose. An unclosed block reaches to the end."""
    return re.finditer(_BLOCK, text)


def without_blocks(text: str) -> str:
    return re.sub(_BLOCK, "\n", text)
