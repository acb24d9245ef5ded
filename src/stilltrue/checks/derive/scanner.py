"""Finds the paths and the runners' commands that a text names. This looks at the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stilltrue.checks.derive import words
from stilltrue.checks.mentions import BARE_NAMES, Mention, is_file_name

_MAX_MENTIONS = 128
_LONGEST_SPACED = 240
_NPM = ("npm", "pnpm", "yarn", "bun")
# How each runner of tasks.RUNNERS is called. These need no quoting to be known for commands.
_RUNNERS = {
    **dict.fromkeys(_NPM, "npm"),
    **dict.fromkeys(
        ("uv run", "poetry run", "pdm run", "hatch run", "poe", "uv run poe", "uv run task"), "python"
    ),
    "mise run": "mise",
    "deno task": "deno",
    "composer run": "composer",
    "pixi run": "pixi",
    "nox -s": "nox",
    "tox -e": "tox",
    "./gradlew": "gradle",
    "gradlew": "gradle",
}
# These are words of prose too.
_WORDY_RUNNERS = {
    name: name for name in ("make", "just", "task", "mise", "composer", "cargo", "rake", "gradle")
}
_TOOLS = _RUNNERS | _WORDY_RUNNERS
_CALLS = [f"{tool} " for tool in _TOOLS]

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9]*(?:-[a-z0-9]+)*(?![\w-])")
_DOTTED = re.compile(r"\.[A-Za-z]")
_BARE = re.compile(rf"(?:{BARE_NAMES})(?::|$)")
_ENDING = re.compile(r"\.[A-Za-z][\w-]*(?::|#|$)")
_WORD = re.compile(r"[^\s`\"'<>|,;=*“”‘’«»—，。、：；（）│├└─]+")
_CHUNK = re.compile(r"[^\s`]+")
_NOT_LITERAL = re.compile(
    r"://|\{|(?<![/.])\$|\$(?![a-z])|<\w|[/.]\*|^\*[^*]+$|\*[/.]\w|\w\*\w|(?<!\[)\.\.\.|…"
)  # a link, glob or template; but web frameworks do name files `$id.tsx` and `[...slug]`
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"")
_SPACED_ARGUMENT = re.compile(r"""(["'])([\w./-]+(?: [\w./-]+)+)\1""")
_FOLDER_WORDS = (" folder", " directory", " dir ", " dir.")
_PLACE = re.compile(r"(?::(\d{1,9})(?:[-–:]\d+)?|#L(\d{1,9})(?:-L?\d+)?|::.*|#.*|:[A-Za-z_][\w.]*(?:\(\))?)$")
_LINE_IN_WORDS = re.compile(r"[`*]*,? \(?(?:at |on )?[Ll]ines? (\d{1,9})(?![\w+]|[.,]\d)")
# The rest are compiled when first needed, which for most notes is never.
_UNSPACED = r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
# Such letters are prose, and no part of a path, when they lead up to its first letter or follow its ending.
_AROUND_PATH = rf"(?<![\w/.-]){_UNSPACED}+(?=[A-Za-z.]\w)|(?<=\.[a-z])(?:[a-z]*)({_UNSPACED}+)"
_FOLDER = r"""(?:-C|--dir|--prefix|--cwd)[ =]["']?([\w./-]+)["']?(?!\S)"""
_WORKSPACE = r"""(?:-[Fw]|--filter|(?:--)?workspace)[ =]["']?([\w@./-]+)["']?(?!\S)"""
_ANY_TOOL = "|".join(map(re.escape, sorted(_TOOLS, key=len, reverse=True)))
_COMMAND = (
    rf"(?:\bcd ([\w./-]+) ?(?:&&|;) ?(?:\w+=\S* )*)?(?<![\w./-])({_ANY_TOOL}) +"
    rf"(?P<options>(?:(?:{_FOLDER}|{_WORKSPACE}|run(?:-script)?|-s|--silent|-j\d*) +)*)"
    r"(?!(?:npm|pnpm|yarn|bun|make) )(?P<name>\w(?:[\w:./-]*\w)?)(?![\w=*<{$]|[:-][*<{$])(?=(?P<rest>[^`\n&;#]{0,80}))"
)
_ELSEWHERE = r"(?:^| )(?:-C|-w|-r|-f|--(?:filter|prefix|workspaces?|cwd|dir|file))\b"
_OUTWARD_LINK = r"\[[^\[\]\n]{1,300}\]\(<?\w+://[^)\s]*\)"


def mentions(text: str) -> list[Mention]:
    """Everything in the text that is spelled like a path or a runner's command, in order."""
    text = without_outward_links(text)
    found = [*_quoted_paths(text), *_paths(text)]
    if not text.isascii() and re.search(_UNSPACED, text):
        # In a script without spaces, a path may run straight into the words around it.
        found += _paths(re.sub(_AROUND_PATH, lambda around: re.sub(_UNSPACED, " ", around[0]), text))
        files = [each for each in found if is_file_name(each.value)]
        cut = _paths(re.sub(_UNSPACED, " ", text))
        found += [each for each in cut if not any(file.start <= each.start < file.end for file in files)]
    if any(map(text.__contains__, _CALLS)):
        found += _commands(text)
    return sorted(dict.fromkeys(found), key=lambda mention: mention.start)[:_MAX_MENTIONS] if found else []


def without_outward_links(text: str) -> str:
    """The label of a link to another site names something there. It is blanked, which keeps every offset."""
    return re.sub(_OUTWARD_LINK, lambda link: " " * len(link[0]), text) if "://" in text else text


def _quoted_paths(text: str) -> Iterator[Mention]:
    """What only quotes show to be one path: a name with spaces, and "the `docs` folder"."""
    for quoted in _QUOTED.finditer(text) if "`" in text or '"' in text else ():
        value, start, end = quoted[1] or quoted[2], quoted.start() + 1, quoted.end() - 1
        if " " in value and "/" in value and len(value) < _LONGEST_SPACED and " -" not in value:
            yield Mention(value, start, end)
        elif text.startswith(_FOLDER_WORDS, end + 1) and value.replace("-", "_").isidentifier():
            yield Mention(value + "/", start, end)
        for argument in _SPACED_ARGUMENT.finditer(text, start, end):
            if "/" in argument[2]:
                yield Mention(argument[2], *argument.span(2), is_guess=True)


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
            if "/" in (own := value.partition(":/")[0]):  # a mount: the rest is a place in the container
                value = own
            if value[:1] == "_" == value[-1:] and "." in value:  # markdown's italics
                opened, value = opened[1:], value[1:-1]
            is_path = "/" in value or "\\" in value or _ENDING.search(value) or _BARE.match(value)
            if is_path and value.lower() not in words.NOT_FILES:
                start, place = word.end() - len(opened), _PLACE.search(value)
                path, line = (value[: place.start()], place[1] or place[2] or "") if place else (value, "")
                if in_words := _LINE_IN_WORDS.match(plain, start + len(value)):
                    line = line or in_words[1]
                if "%" in path and text[start - 2 : start] == "](":
                    path = re.sub(r"(?:%[0-9A-Fa-f]{2})+", _unescaped, path)
                if path.strip("./\\~"):
                    yield Mention(path, start, start + len(value), line=line.lstrip("0"))


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("%", "")).decode(errors="replace")


def _may_hold_path(text: str) -> bool:
    """A quick no, since an import asks this of thousands of notes. The last tests are for BARE_NAMES."""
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
        entered, tool, options, name = found.group(1, 2, "options", "name")
        run, rest = re.search(r"(?:^| )run", options), found["rest"].partition(" -- ")[0]
        # These two read options after the task's name too. The others pass them on.
        if tool in ("npm", "make"):
            options, rest = options + rest, re.sub(f"{_FOLDER}|{_WORKSPACE}", "", rest)
        if re.search(_ELSEWHERE, rest):
            continue
        is_code = bool(entered or text.count("`", 0, found.start()) % 2)
        if tool in _WORDY_RUNNERS:
            before = text[max(0, found.start() - 20) : found.start()].lower()
            if not (is_code or re.search(words.RUNNING, before)):
                continue
        elif tool in _NPM and not run and (name in words.BUILT_IN or not _runs_scripts(tool, name)):
            continue
        # "The pnpm CLI" is prose, and `uv run pytest` starts a program: only a task of that name shows otherwise.
        is_plain = bool(run or (is_code and tool in (*_NPM, "make", "just", "task", "mise run", "deno task")))
        folder = "/".join(filter(None, (entered, *re.findall(_FOLDER, options))))
        last = [*re.finditer(f"{_FOLDER}|{_WORKSPACE}", found["rest"].partition(" -- ")[0])][-1:]
        end = found.end("name") + sum(each.end() for each in last)
        task = Mention(name, found.start(2), end, runner=_TOOLS[tool], folder=folder, kind="task")
        yield task._replace(is_guess=not is_plain, place="".join(re.findall(_WORKSPACE, options)[:1]))


def _runs_scripts(tool: str, name: str) -> bool:
    """Whether `TOOL NAME`, without "run", starts the script of that name."""
    if tool == "npm":
        return name in ("test", "start", "stop", "restart")
    return tool != "bun" or name not in ("test", "build")
