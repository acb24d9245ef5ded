"""The parts of a project's file that another tool writes, where an edit would be lost or would break something."""

import os
import re
from collections.abc import Iterator, Sequence

from stilltrue.base import fences, git
from stilltrue.config import agent_files
from stilltrue.config.workspace import git_root

# Tools that write all of a project's agent files from a folder of their own, and may leave no mark in them.
GENERATOR_SOURCES = (".ruler", ".rulesync/rules")
_HEAD_LINES = 12
_COMMENT = re.compile(r"(?s)<!--.*?-->|^\[//\]: #[^\n]*", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`]*`")
_IN_COMMENT = re.compile(
    r"(?i)@generated|auto-?generated|generated (by|from|with|file)|managed by|will be overwritten"
    r"|(do not|don't) (\w+ly )?(edit|modify)(?! (the |any )?\S*[/.]\w)"
)
# Prose counts only where it speaks of the file itself: "Do not edit the generated client" is an ordinary rule.
_IN_PROSE = re.compile(
    r"(?i)\bthis (file|document) (is|was|has been) (auto\w*[- ]?)?generated"
    r"|(do not|don't) (\w+ly )?(edit|modify) this (file|document)"
    r"|^(?![-*+] )\W*((auto\w*[- ]?)?generated (by|from|file\b)|auto-?generated\W*$"
    r"|do not (edit|modify)( directly| manually| by hand)?\W*?([.!:—]|$)(?!\w))"
)
_OPENS = re.compile(r"(?i)(?<![a-z])(begin|start)(?![a-z])")
_CLOSES = re.compile(r"(?i)(?<![a-z])end(?![a-z])|^<!--\s*/")


def whole_file(path: str, lines: Sequence[str]) -> str:
    """Why nothing in the file may be changed, in words that read on from its name. Empty if it may."""
    prose, foreign = _prose(lines), blocks(lines)
    notices = [number for number, text in _comments("\n".join(prose)) if _IN_COMMENT.search(text)]
    notices += [number for number, line in enumerate(prose[:_HEAD_LINES], 1) if _IN_PROSE.search(line)]
    # A notice in a block, or just above it, speaks only of that block.
    loose = [
        number for number in notices if not any(each.start - 2 <= number < each.stop for each in foreign)
    ]
    if any(_conflicts(prose)):
        return "has conflict markers. Resolve them first"
    if len(lines) == 1 and _is_link_text(path, lines[0]):
        return f"is a link that git checked out as text. Change {lines[0]} instead"
    if source := _generator_source(path):
        return f"is generated from {source}/. Change a file there instead"
    if loose:
        return f"is generated or not to be edited, as its line {min(loose)} says. Change its source instead"
    return (
        "is generated, as .gitattributes says. Change its source instead"
        if _is_marked_generated(path)
        else ""
    )


def blocks(lines: Sequence[str]) -> list[range]:
    """The numbers of the lines in conflict, and of those between a pair of comments, which a tool replaces."""
    comments, found = list(_comments("\n".join(_prose(lines)))), list(_conflicts(lines))
    opened: list[int] = []
    for index, (number, text) in enumerate(comments):
        opens, closes = _OPENS.search(text), _CLOSES.search(text)
        if opens and not closes:
            opened.append(number)
        elif closes and not opens and index:
            found.append(range(opened.pop() if opened else comments[index - 1][0], number + 1))
    return found


def _prose(lines: Sequence[str]) -> list[str]:
    marked = zip(lines, fences.fenced(lines), strict=True)
    return ["" if is_code else _CODE_SPAN.sub("code", line) for line, is_code in marked]


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line. Ours are left out, as a check's needle may hold any word."""
    number, offset = 1, 0
    for found in _COMMENT.finditer(text[: text.rfind("-->") + 3] if "<!--" in text else text):
        number, offset = number + text.count("\n", offset, found.start()), found.start()
        if "stilltrue:" not in found[0]:
            yield number, found[0]


def _conflicts(lines: Sequence[str]) -> Iterator[range]:
    first = 0
    for number, line in enumerate(lines, 1):
        if line.startswith("<<<<<<< "):
            first = number
        elif first and line.startswith(">>>>>>> "):
            yield range(first, number + 1)


def _is_link_text(path: str, line: str) -> bool:
    """Where links are off, as on Windows, git writes a file that holds only the target."""
    target = os.path.join(os.path.dirname(path), line)
    return bool(re.fullmatch(r"[\w./-]+\.\w+", line)) or os.path.isfile(target)


def _generator_source(path: str) -> str:
    root = git_root(os.path.dirname(path)) or os.path.dirname(path)
    name = agent_files.relative(path, root)
    is_output = name.startswith(".") or "/" not in name
    if not (is_output and agent_files.is_agent_file(path)) or name.startswith(GENERATOR_SOURCES):
        return ""
    return next((each for each in GENERATOR_SOURCES if os.path.isdir(os.path.join(root, each))), "")


def _is_marked_generated(path: str) -> bool:
    root = git_root(os.path.dirname(path))
    said = git.run(root, "check-attr", "linguist-generated", "--", path, check=False).stdout if root else b""
    return said.rstrip().endswith((b": set", b": true"))
