"""The paths and commands that a text names. This looks at the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.checks.derive import words

_MAX_MENTIONS = 128
_LONGEST_SPACED = 240
_RUNNERS = {"make": "target", "just": "recipe", **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "script")}

_DOTTED = re.compile(r"\.[A-Za-z]")
_BARE = re.compile(rf"(?:{words.BARE_NAMES})(?::|$)")
_ENDING = re.compile(r"\.[A-Za-z][\w-]*(?::|#|$)")
_WORD = re.compile(r"[^\s`\"'<>|,;=*“”‘’«»—，。、：；（）│├└─]+")
_CHUNK = re.compile(r"[^\s`]+")
_NOT_LITERAL = re.compile(
    r"://|\{|(?<![/.])\$|\$(?![a-z])|<\w|[/.]\*|^\*[^*]+$|\*[/.]\w|\w\*\w|(?<!\[)\.\.\.|…"
)  # a link, glob or template; but web frameworks do name files `$id.tsx` and `[...slug]`
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"")
_FOLDER_WORDS = (" folder", " directory", " dir ", " dir.")
_PLACE = re.compile(r"(?::(\d{1,9})(?:[-–:]\d+)?|#L(\d{1,9})(?:-L?\d+)?|::.*|#.*|:[A-Za-z_][\w.]*(?:\(\))?)$")
# The rest are compiled when first needed, which for most notes is never.
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_COMMAND = (
    r"(?:\bcd ([\w./-]+) ?(?:&&|;) ?)?(?<![\w./-])(npm|pnpm|yarn|bun|make|just) +(run(?:-script)? +)?"
    r"(?:(?:-s|--silent|-j\d*) +)*"
    r"(?!(?:npm|pnpm|yarn|bun|make) )(\w(?:[\w:./-]*\w)?)(?![\w=*<{$]|[:-][*<{$])(?=([^`\n&;]{0,60}))"
)
_ELSEWHERE = r"(?:^| )(?:-C|-w|-r|-f|--(?:filter|prefix|workspaces?|cwd|dir|file))\b"


class Mention(NamedTuple):
    """`value` is a path, or with a `runner` the script, target or recipe that it is asked to run."""

    value: str
    start: int
    end: int
    runner: str = ""  # a key of targets.FILES
    line: str = ""
    folder: str = ""  # where a command says that it runs


def mentions(text: str) -> list[Mention]:
    """Everything in the text that is spelled like a path or a runner's command, in order."""
    found = [*_quoted_paths(text), *_paths(text)]
    if not text.isascii() and max(text) >= "\u3040":
        # In a script without spaces, a path may run straight into the words around it.
        found += _paths(re.sub(_UNSPACED, " ", text))
    if any(f"{tool} " in text for tool in _RUNNERS):
        found += _commands(text)
    return sorted(dict.fromkeys(found), key=lambda mention: mention.start)[:_MAX_MENTIONS] if found else []


def _quoted_paths(text: str) -> Iterator[Mention]:
    """What only quotes show to be one path: a name with spaces, and "the `docs` folder"."""
    for quoted in _QUOTED.finditer(text) if "`" in text or '"' in text else ():
        value, start, end = quoted[1] or quoted[2], quoted.start() + 1, quoted.end() - 1
        if " " in value and "/" in value and len(value) < _LONGEST_SPACED and " -" not in value:
            yield Mention(value, start, end)
        elif text.startswith(_FOLDER_WORDS, end + 1) and value.replace("-", "_").isidentifier():
            yield Mention(value + "/", start, end)


def _paths(text: str) -> Iterator[Mention]:
    if not _may_hold_path(text):
        return
    # The joint of a markdown link is blanked, which keeps every offset.
    plain = text.replace("](mdc:", " " * 6).replace("](", "  ")
    for chunk in _CHUNK.finditer(plain):
        if not _may_hold_path(chunk[0]) or _NOT_LITERAL.search(chunk[0]):
            continue
        for word in _WORD.finditer(plain, chunk.start(), chunk.end()):
            opened = word[0].lstrip("([@!")
            value = _closed(opened)
            if value[:1] == "_" == value[-1:] and "." in value:  # markdown's italics
                opened, value = opened[1:], value[1:-1]
            is_path = "/" in value or "\\" in value or _ENDING.search(value) or _BARE.match(value)
            if is_path and value.lower() not in words.NOT_FILES:
                start, place = word.end() - len(opened), _PLACE.search(value)
                path, line = (value[: place.start()], place[1] or place[2] or "") if place else (value, "")
                if path.strip("./\\~"):
                    yield Mention(path, start, start + len(value), line=line.lstrip("0"))


def _may_hold_path(text: str) -> bool:
    """A quick no, since an import asks this of thousands of notes. The last tests are for words.BARE_NAMES."""
    if "/" in text or "\\" in text or ("." in text and _DOTTED.search(text)):
        return True
    return "file" in text or "LICENSE" in text or "CODEOWNERS" in text


def _closed(word: str) -> str:
    """A word without the sentence's punctuation. Brackets that pair up are the path's: `app/(shop)/[id]`."""
    while word := word.rstrip(".:!?"):
        opener = {")": "(", "]": "["}.get(word[-1])
        if opener is None or word.count(opener) >= word.count(word[-1]):
            break
        word = word[:-1]
    return word


def _commands(text: str) -> Iterator[Mention]:
    for found in re.finditer(_COMMAND, text):
        folder, tool, run, name, rest = found.groups()
        if re.search(_ELSEWHERE, rest):
            continue
        if tool in ("make", "just"):
            before = text[max(0, found.start() - 20) : found.start()].lower()
            if not (folder or text.count("`", 0, found.start()) % 2 or re.search(words.RUNNING, before)):
                continue
        elif not run and (name in words.BUILT_IN or not _runs_scripts(tool, name)):
            continue
        yield Mention(name, found.start(2), found.end(4), _RUNNERS[tool], folder=folder or "")


def _runs_scripts(tool: str, name: str) -> bool:
    """Whether `TOOL NAME`, without "run", starts the script of that name."""
    if tool == "npm":
        return name in ("test", "start", "stop", "restart")
    return tool != "bun" or name not in ("test", "build")
