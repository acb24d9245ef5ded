"""What a project holds that prose may quote: the literals in its files, and the sizes of its lists and folders.

Files are read by their lines and indentation, not parsed, since a thousand of them are read, in any language.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from stilltrue.checks import file_types
from stilltrue.checks.snapshot import Snapshot
from stilltrue.text import terms

LITERAL, LIST, FOLDER, TALLY = range(4)
_LONGEST_LEAD, _LONGEST_LIST = 200, 50_000  # characters
_TALLIED_FILES = 200
_COMMENT = re.compile(r"(?:^|\s)(?:#(?!\[)|//|/\*).*|^\s*\*.*")
# What is assigned, passed or compared with: a number, or one word with a digit, such as a model's id.
_LITERAL = re.compile(
    r"""[=:<>|?(,] ?(?:["']?[v^~]?(\d+(?:[._]\d+)*)[A-Za-z]{0,3}(?![\w>]|-\d)"""
    r"""|["']([A-Za-z][\w./-]{0,40}\d[\w./:-]{0,40})["'])"""
)
_PHRASE = re.compile(r'"\w[^"]* [^"]*"')
_PROSE = re.compile(r"[^a-z\s].* [a-z]+ [a-z]+ [a-z]+")
_NAME = re.compile(r"[A-Za-z_][\w/-]+")
_LIST_HEAD = re.compile(
    r"""\n[ \t]{0,8}+(?:[a-z()]++ ){0,4}(?:(?<=enum )(?P<enum>\w+).*|(?<=type )(?P<union>\w+) =(?=\s+\|)"""
    r"""|(?<=class )(?P<members>\w+)\(.*Enum\):"""
    r"""|(?<=class )(?P<bases>\w+)\("""
    r"""|["']?(?P<list>\w++)["']?(?:(?:: [^=\n]+| )?:?= ?|: )[^\s(\[{]*(?:\[\][\w.*]+)?[(\[{])"""
)
_OPENING = re.compile(r"""\n[ \t]*(?:\w+ ){0,2}?(#\[|@|\w+ |)([\w.:]+)(?:[(\]]| ["'])""")


class Quantity(NamedTuple):
    """`key` stays the same when only `value` changes. Several in one file may share it.

    `names` are what the project calls it, and `words` the stems by which prose may refer to it.
    """

    kind: int
    path: str
    key: tuple[str, ...]
    value: str
    names: tuple[str, ...]
    words: frozenset[str]


@lru_cache(maxsize=1 << 15)
def stems(text: str) -> tuple[str, ...]:
    """Those of each word, and of each part of an identifier, in order."""
    parts = re.findall(r"[A-Z]+(?![a-z]{2})[a-z]?|[A-Z]?[a-z]+", text)
    return tuple(terms.stem(part.lower()) for part in parts if len(part) > 2)


def literals(text: str, path: str) -> Iterator[Quantity]:
    """Each is keyed by the rest of its line. Its names are what the line assigns to, and the name just before it."""
    for found in _LITERAL.finditer(text):
        start, end = found.span(found.lastindex or 0)
        before = text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")[2]
        code = _PHRASE.sub("", before)
        if len(before) < _LONGEST_LEAD and not (_COMMENT.search(code) or _PROSE.search(code)):
            after = _COMMENT.sub("", text[end : end + _LONGEST_LEAD].partition("\n")[0])
            rest = (before.strip(), after.rstrip(" \t\r,;"))
            names = (*_NAME.findall(re.split("[=:]", code)[0])[-1:], *_NAME.findall(code)[-1:])
            yield Quantity(LITERAL, path, rest, text[start:end], names, frozenset(stems(code)))


def lists(text: str, path: str, is_wanted: Callable[[str], bool] = bool) -> Iterator[Quantity]:
    """The size of each list, table, enum or union whose name is wanted, and of such a class's bases."""
    text = f"\n{text}"
    for head in _LIST_HEAD.finditer(text):
        name = head[head.lastgroup or 0]
        if is_wanted(name) and len(items := _items(text, head)) > 1:
            used = Counter(stem for item in items for stem in set(stems(item.partition(" ")[0])))
            words = {stem for stem, count in used.items() if 2 * count > len(items)}
            # An enum is named for one of its members, and any other list for all of them.
            if head.lastgroup in ("enum", "union", "members") or name[-1] in "sS":
                words.update(stems(name)[-1:])
            yield Quantity(LIST, path, (name,), str(len(items)), (name,), frozenset(words))


def _items(text: str, head: re.Match[str]) -> list[str]:
    """Those between the brackets on the head's line, or else the lines that are indented once under it."""
    first, *lines = text[head.end() : head.end() + _LONGEST_LIST].split("\n")
    if first := _COMMENT.sub("", first).strip():
        inside = re.match(r"([^()\[\]{}]*)[)\]}]", first)
        return re.findall(r"[^,\s][^,]*", inside[1]) if inside else []
    under = []
    for line in filter(None, (_COMMENT.sub("", line).rstrip() for line in lines)):
        if _indent(line) <= _indent(head[0][1:]):
            break
        under.append(line)
    own = [line.strip() for line in under if _indent(line) == _indent(under[0])]
    items = [line for line in own if not line.startswith(("}", ")", "]", "#", "@", '"""'))]
    # A formatter may fill each line with several.
    is_packed = len(own) == len(under) and not re.search(r"[(\[{<]", "".join(own))
    return (
        re.findall(r"""(?:"[^"]*"|'[^']*'|[^,\s])(?:"[^"]*"|[^,])*""", ",".join(items))
        if is_packed
        else items
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def tallies(snapshot: Snapshot, path: str, noun: str) -> Iterator[Quantity]:
    """How many lines open with a noun, as `def test_sum(` and `@app.route(` do, by the keyword before it.

    Of a folder, in the files that have the noun in their path; and how many have it first or last in their name.
    """
    counts = Counter[str]()
    if posixpath.basename(path):
        files = [path]
        counts["lines"] = snapshot.text(path).count("\n") if noun == "line" else 0
    else:
        files = [each for each in snapshot.select(_with_word, noun) if each.startswith(path)]
        for name in (stems(posixpath.basename(each).rpartition(".")[0]) for each in files):
            counts.update(first=name[:1] == (noun,), last=name[-1:] == (noun,))
    for file in files if len(files) <= _TALLIED_FILES else ():
        for keyword, opening in _OPENING.findall(f"\n{snapshot.text(file)}"):
            counts[keyword] += noun in stems("test" if opening == "it" else opening)
    for way, count in (+counts).items():
        yield Quantity(TALLY, path, (noun, way), str(int(count)), (), frozenset([noun]))


def _with_word(paths: Iterable[str], stem: str) -> list[str]:
    found = (path for path in paths if stem[:-1] in path.lower() and stem in stems(path))
    return list(filter(file_types.is_searched, found))


def _inside(paths: Iterable[str], folder: str) -> list[str]:
    return sorted(path for path in paths if path.startswith(folder))


def folder_sizes(snapshot: Snapshot, path: str) -> Iterator[Quantity]:
    """Each way to count it: its folders, its files, and those of one type. `path` ends in a slash."""
    inside = [each.removeprefix(path) for each in snapshot.select(_inside, path)]
    sizes = Counter(("folders", "") for _ in {each.partition("/")[0] for each in inside if "/" in each})
    for each in inside:
        if not posixpath.basename(each).startswith((".", "_")):
            depths = ("any depth",) if "/" in each else ("any depth", "top")
            sizes.update((depth, ending) for depth in depths for ending in {"", file_types.ending(each)})
    words = frozenset(stems(path)[-1:] if path.endswith("s/") else ())
    return (Quantity(FOLDER, path, key, str(size), (), words) for key, size in sizes.items())
