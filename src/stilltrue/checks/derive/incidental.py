"""What an audited file takes for granted: the folder of a pattern, a module, and what an example of code uses.

Losing one makes a line stale. Its presence proves nothing, so its check is reported only if it fails.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from stilltrue.checks import names, source, syntax
from stilltrue.checks.derive import reliance
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.mentions import Mention, moved
from stilltrue.checks.syntax import Kind, Use, grammars

_PYTHON_IMPORT = r"(?m)^[ \t]*from (\w[\w.]*) import "
_SCRIPT_IMPORT = r"""(?m)^[ \t]*import [^"';]{1,400} from ["']([^"'\s]+)"""
_COMMENT = r"(?m)(?:^|\s)(?:#|//)(.{0,200})"
_PATTERN = r"(?<![^\s`(\"'])((?:[\w.-]+/)+)(?:[\w.-]*[*<{](?!\*(?!/|`))|\.\.\.)"
_MODULE = r"(?:(?<=python -m )|(?<=python3 -m ))[a-z_][\w.]*\w|(?<=[` ])[a-z_]\w*(?:\.\w+)+(?=`|:[a-z_])"
# What a launcher starts, or the bold head of an item. A command's first word may be the system's, as `diff` is.
_TOOL = r"(?m)(?:(?<=npx )|(?<=uv run )|(?<=exec )|(?<= -m ))[a-z][\w-]+(?= |$)|(?<=^\*\*)@?\w[\w/-]*(?=\*)"
# Any word. The group is a member of a module or a type, a call, or a type that is built.
_USED = (
    r"(?<![\w$])(?:((?<!\.)(?:\w+::|[A-Z]\w+\.)\w+(?!\w|::)|\w+(?=\()|[A-Z]\w+(?=\{)|(?<=\s<)[A-Z]\w+)|\w+)"
)
_SCRIPT_FILES = (".ts", ".tsx", ".js", ".jsx", "/index.ts", "/index.tsx", "/index.js")
_READ = 8000  # characters of an example
_MOST = 32  # of each sort in one text


def in_text(text: str, stated: Sequence[Mention]) -> list[Mention]:
    """In prose or in commands, besides what they state."""
    found = [Mention(each[1], *each.span(1), is_guess=True) for each in _first(_PATTERN, text)]
    for module in _first(_MODULE, text):
        found += _module_files(module[0], module.span())
    found += [_package(each[0], each.span()) for each in _first(_TOOL, text)]
    found = [each for each in found if reliance.relied_on(text, each, [])]
    # Whatever its sentence says, a link needs its target.
    found += [each for each in mentions(text) if text.endswith(("](", "](mdc:"), 0, each.start)]
    # As a second reading of a word, one of these would hide the loss of the first.
    located = {
        each.start
        for each in stated
        if each.kind in ("entry", "task") or (each.kind == "path" and each.is_plain)
    }
    return _taken_for_granted(text, (each for each in found if each.start not in located))


def in_code(block: str, language: str) -> list[Mention]:
    found = [
        each._replace(is_guess=True)
        for comment in _first(_COMMENT, block)
        for each in moved(mentions(comment[1]), comment.start(1))
        if each.kind == "path" and "/" in each.value and reliance.relied_on(block, each, [])
    ]
    for module in _first(_PYTHON_IMPORT, block):
        found += _module_files(module[1], module.span(1)) if "." in module[1] else []
        found.append(_package(module[1].partition(".")[0], module.span(1)))
    for module in _first(_SCRIPT_IMPORT, block):
        if module[1].startswith(("@/", "~/")) and "/" in module[1][2:]:
            found += [Mention(module[1][2:] + ending, *module.span(1)) for ending in _SCRIPT_FILES]
        elif module[1][0] != ".":
            found.append(
                _package("/".join(module[1].split("/")[: 1 + (module[1][0] == "@")]), module.span(1))
            )
    imported = {at for each in found for at in range(each.start, each.end)}
    named = _names(block, ending) if (ending := grammars.ending_of(language)) else ()
    own = (
        each
        for each in named
        if each.start not in imported and names.is_distinctive(source.parts(each.value)[-1])
    )
    return _taken_for_granted(block, [*found, *islice(own, _MOST)])


def _taken_for_granted(text: str, found: Iterable[Mention]) -> list[Mention]:
    if any(reliance.is_illustration(comment[1].lower()) for comment in re.finditer(_COMMENT, text)):
        return []
    return sorted((each._replace(is_incidental=True) for each in found), key=lambda each: each.start)


def _first(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return islice(re.finditer(pattern, text), _MOST)


def _names(block: str, ending: str) -> Iterator[Mention]:
    """The members of the types that an example copies, and then what it uses without defining it."""
    file = syntax.parse(block, f"example{ending}")
    defined = file.definitions()
    types = {each.name for each in defined if each.kind == Kind.TYPE}
    for each in defined:
        if each.lines and each.kind in (Kind.FIELD, Kind.FUNCTION) and types.intersection(each.parents[-1:]):
            start = block.find(each.name, len("\n".join(block.split("\n")[: each.lines[0] - 1])))
            yield Mention(f"{each.parents[-1]}.{each.name}", start, start + len(each.name), kind="name")
    own = {each.name for each in defined}
    for word in re.finditer(_USED, block[:_READ]):
        *_, name = parts = source.parts(word[0])
        line = block.count("\n", 0, word.start()) + 1
        # What an example exports only shows a form.
        here = (each for each in file.occurrences(name) if each.line == line)
        uses = {each.use for each in here if not each.context.startswith("export {")}
        if own.isdisjoint(parts) and uses & ({Use.CODE, Use.UNKNOWN} if word[1] else {Use.IMPORT}):
            told = word[0] if names.is_distinctive(name) else parts[0]  # the type of `OrderQueue.new`
            yield Mention(told, word.start(), word.start() + len(told), kind="name")


def _package(name: str, span: tuple[int, int]) -> Mention:
    return Mention(name, *span, kind="dependency", is_guess=True)


def _module_files(module: str, span: tuple[int, int]) -> list[Mention]:
    """A module with one name may be a library's, so only a file at that very place counts for it."""
    path = module.replace(".", "/")
    files = (f"{path}.py", f"{path}/__init__.py", f"{path}/__main__.py")
    return [Mention(file, *span, is_guess="/" not in file) for file in files]
