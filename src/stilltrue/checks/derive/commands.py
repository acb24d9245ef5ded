"""What the lines of a shell rely on: the tasks and scripts that they start, and their flags, variables and files."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stilltrue.checks.derive import reliance, words
from stilltrue.checks.derive.scanner import FLAG, mentions
from stilltrue.checks.mentions import Mention, moved

_LONGEST = 4000
_COMMENT = re.compile(r"(?:^|\s)#(.*)")
_VARIABLE = re.compile(r"(?:^|(?<=^export )|(?<= -e ))([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)=")


def claims(block: str) -> list[Mention]:
    found: list[Mention] = []
    offset, folder, above = 0, "", ""
    expanded = set(re.findall(r"\$\{?(\w+)", block))
    for line in block.split("\n"):
        code, comment, *_ = (*_COMMENT.split(line[:_LONGEST], maxsplit=1), "")
        command = code.lstrip(" \t$").rstrip()
        start, offset = offset + code.find(command), offset + len(line) + 1
        # A comment speaks for the commands under it, as far as the next comment or gap.
        above = above if command else comment.lower()
        comments = [each for each in (above, comment.lower()) if each]
        if not command or any(map(reliance.is_illustration, comments)):
            continue
        named = moved(mentions(f"`{command}`"), -1)
        started = re.match(words.STARTED, command)
        own = [Mention(started[1], *started.span(1))] if started else []
        own += [each for each in named if each.runner]
        if not any(map(reliance.disowns, comments)):
            # A variable that the block itself expands is the example's own.
            extra = [each for each in _arguments(command, named, own) if each.value not in expanded]
            own += [Mention(command, 0, len(command), kind="code")] * bool(extra and not own) + extra
        own.sort(key=lambda each: each.start)
        found += moved([each._replace(folder=each.folder or folder) for each in own], start)
        if entered := re.fullmatch(r"""cd ["']?([\w./-]+)["']?""", command):
            folder = f"{folder}/{entered[1]}".lstrip("/")
    return found


def _arguments(command: str, named: list[Mention], started: list[Mention]) -> Iterator[Mention]:
    """An argument is as often an example or an output as not, so it counts only if the project has that very thing."""
    for found in (*FLAG.finditer(command), *_VARIABLE.finditer(command)):
        yield Mention(found[found.lastindex or 0], *found.span(found.lastindex or 0), kind="name")
    for path in named:
        before = command[: path.start]
        if (
            path.kind == "path"
            and before.endswith(" ")
            and " " not in path.value
            and not any(each.start <= path.start < each.end for each in started)
            and not (before.rstrip().endswith(">") or reliance.disowns(before.lower()))
        ):
            yield path._replace(is_guess=True)
