"""The entries of a directory tree that is drawn in a block, each under its parents."""

from __future__ import annotations

import re

from stilltrue.checks.mentions import Mention

# Compiled on use, as every write loads this module and few notes draw a tree.
_BRANCH = r"[├└╰┣┗]|[|+`\\]--"
_LINE = (
    r"([\s│┃|├└╰┣┗─━+`\\>-]*)(?:[^\w\x00-\u2500]+ )?(?:\*\*)?([^\s,]+?)(?:\*\*)?(?:$|(?:[\s,]|(?<=\w)# )(.*))"
)
_NAME = r"[\w.@$/\[\]()+~\u0300-\u1fff-]+"  # `\w` leaves out the vowel signs of Hindi or Thai
_REMARK = r"\s|$|[^\w=]"


def entries(block: str) -> list[Mention]:
    """Nothing, if the block is not a tree. The place of each is the entry that holds all the rest, if one does."""
    if "┘" in block:  # a diagram of boxes
        return []
    is_drawn = bool(re.search(_BRANCH, block))
    found: list[Mention] = []
    parents: list[tuple[int, str | None]] = []
    others, offset, tops = 0, 0, 0
    for line in block.split("\n"):
        start, offset = offset, offset + len(line) + 1
        parsed = re.fullmatch(_LINE, line.rstrip()[:400])
        if not parsed or not parsed[2].strip("│┃|") or parsed[2][0] == "#":
            continue
        depth, name, remark = len(parsed[1].expandtabs(4)), parsed[2], parsed[3] or ""
        is_branch = bool(re.search(_BRANCH, parsed[1]))
        is_path = bool(re.fullmatch(_NAME, name)) and "..." not in name.replace("[...", "")
        if not is_branch and not (
            is_path and re.match(_REMARK, remark) and (is_drawn or re.search("[./]", name))
        ):
            others += 1
            if parsed[1].strip():  # the remark of the line above goes on
                continue
            is_path = False
        while parents and parents[-1][0] >= depth:
            parents.pop()
        tops += not parents
        above = parents[-1][1] if parents else ""
        # What lies under a placeholder, such as <name>/, is one too. But the root may stand for the project.
        path = above + name.strip("/") + "/" if is_path and above is not None else None
        is_clone = name.startswith(("/Users/", "/home/"))
        if is_drawn and not parents and (is_clone or (path is None and not found)):
            path = ""
        parents.append((depth, path))
        if path:
            written = path[:-1] + "/" * name.endswith("/")
            found.append(Mention(written, start + parsed.start(2), start + parsed.end(2), kind="entry"))
    has_folder = any("/" in each.value for each in found)
    if not is_drawn and (len(found) < 2 or not has_folder or 3 * others > len(found) or "./" in block[:3]):
        return []
    is_rooted = tops == 1 and len(found) > 1 and found[1].value.startswith(found[0].value.rstrip("/") + "/")
    return [each._replace(place=found[0].value) for each in found] if is_rooted else found
