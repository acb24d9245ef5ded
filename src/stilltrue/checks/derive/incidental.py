"""What an audited file takes for granted: the folder of a pattern, and what an example of code imports or cites.

Losing one makes a line stale. Its presence proves nothing, so its check is reported only if it fails.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from stilltrue.checks import names
from stilltrue.checks.derive import reliance
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.mentions import Mention, moved

_PYTHON = re.compile(r"(?m)^[ \t]*from (?P<module>\w[\w.]*) import (?P<names>\([^()]{0,400}\)|[^#\n]*)")
_SCRIPT = re.compile(
    r"""(?m)^[ \t]*import (?:type )?(?:\w+,? )?(?P<names>(?:\{[^{}]{0,400}\} )?)from ["'](?P<module>[^"'\s]+)"""
)
_COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//)(.{0,200})")
_PATTERN = re.compile(r"`((?:[\w.-]+/)+)[\w.-]*[*<{][^`\s]*`")
_MOST = 32
_NAME = re.compile(r"(?<!as )\b\w+")
_SCRIPT_FILES = (".ts", ".tsx", ".js", ".jsx", "/index.ts", "/index.tsx", "/index.js")


def in_prose(text: str) -> list[Mention]:
    """The folder in `tests/unit/test_*.py`, or in `plugins/<name>/`."""
    found = (
        Mention(each[1], *each.span(1), is_guess=True, is_incidental=True) for each in _PATTERN.finditer(text)
    )
    return [each for each in islice(found, _MOST) if reliance.relied_on(text, each, [])]


def in_code(block: str) -> list[Mention]:
    comments = list(_COMMENT.finditer(block))
    if any(reliance.is_illustration(comment[1].lower()) for comment in comments):
        return []
    found = [
        each._replace(is_guess=True)
        for comment in comments
        for each in moved(mentions(comment[1]), comment.start(1))
        if each.kind == "path" and "/" in each.value and reliance.relied_on(block, each, [])
    ]
    for statement in (*_PYTHON.finditer(block), *_SCRIPT.finditer(block)):
        found += _module(statement)
        for name in _NAME.finditer(block, *statement.span("names")):
            if names.is_distinctive(name[0]):
                found.append(Mention(name[0], *name.span(), kind="name", is_guess=True))
    return sorted((each._replace(is_incidental=True) for each in found), key=lambda each: each.start)


def _module(statement: re.Match[str]) -> Iterator[Mention]:
    """The files of the project that a module may be, and then the package that it may come from."""
    module, span = statement["module"], statement.span("module")
    if statement.re is _PYTHON:
        package, path = module.partition(".")[0], module.replace(".", "/")
        files = [f"{path}.py", f"{path}/__init__.py"]
    elif module.startswith(("@/", "~/")):
        package, path = "", module[2:]
        files = [path + ending for ending in _SCRIPT_FILES]
    else:
        package, path, files = "/".join(module.split("/")[: 1 + module.startswith("@")]), "", []
    if "/" in path:
        yield from (Mention(file, *span) for file in files)
    if package.strip("."):
        yield Mention(package, *span, kind="dependency", is_guess=True)
