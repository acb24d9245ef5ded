"""What a command relies on: the task or script that it starts, and its workspace, flags, files and other arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stilltrue.checks import file_types
from stilltrue.checks.derive import reliance, words
from stilltrue.checks.derive.scanner import FLAG, mentions
from stilltrue.checks.mentions import Mention, is_file_name, moved

COMMENT = re.compile(r"(?:^|\s)#(.*)")
_LONGEST = 4000
_CONTINUED = r"\\\n|(?<= )`\n"  # in a POSIX shell, and in PowerShell
_VARIABLE = r"(?:^|(?<=^export )|(?<= -e ))([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)="
_SEPARATOR = re.compile(r"&&|[;|(]")
_ARGUMENT = r"""(?:[ =]["'^]*|(::))((?:\w+::)?[A-Za-z][\w-]*\w)(?=[ "'$\[]|\Z)"""
# What one of these starts is a package of that name, whatever else the project calls so.
_LAUNCHER = r"\b(?:npx|bunx|uvx|dlx|pipx run)(?: -\S+)* $"
_WORKSPACE = (
    r"""\b(?:cargo|npm|pnpm|yarn|bun|uv|turbo)\b[^&;|]*? (?:-[pFw]|--package|--filter|(?:--)?workspace)[ =]["']?"""
    r"""(@?\w[\w./-]*)(?![\w./*<{-])"""
)


def claims(block: str) -> list[Mention]:
    found: list[Mention] = []
    offset, folder, above = 0, "", ""
    expanded = set(re.findall(r"\$\{?(\w+)", block))
    for line in re.sub(_CONTINUED, "  ", block).split("\n"):  # The offsets stay the same.
        code, comment, *_ = (*COMMENT.split(line[:_LONGEST], maxsplit=1), "")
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
            own += [each for each in _options(command, named, own) if each.value not in expanded]
            own = completed(command, own)
        if own:
            own = sorted((*own, Mention(command, 0, len(command), kind="code")), key=lambda each: each.start)
        found += moved([each._replace(folder=each.folder or folder) for each in own], start)
        if entered := re.fullmatch(r"""cd ["']?([\w./-]+)["']?""", command):
            folder = f"{folder}/{entered[1]}".lstrip("/")
    return found


def completed(command: str, named: list[Mention]) -> list[Mention]:
    """What a command names, each flag and file with its program, and then the arguments that are plain words."""
    given = [each for each in named if each.kind == "path" or each.value[:2] == "--"]
    found = [_in_command(command, each) if each in given else each for each in named]
    for package in re.finditer(_WORKSPACE, command):
        found.append(Mention(package[1], *package.span(1), kind="dependency", is_guess=True, program="-p"))
    # Of `./dev.sh reset`, the whole may be one path, but seldom is.
    taken = [each for each in found if each.kind != "code" and " " not in each.value]
    scripts = [each for each in taken if each.kind == "path" and file_types.of(each.value) == file_types.CODE]
    for word in re.finditer(_ARGUMENT, command):
        argument = Mention(word[2], *word.span(2), kind="name", is_guess=not word[1])
        if any(
            each.start <= argument.start < (each.start + len(each.value) if word[1] else each.end)
            for each in taken
        ):
            continue
        program = program_before(command, argument.start)
        if script := next((each.value for each in scripts[::-1] if each.value in program), ""):
            found.append(argument._replace(place=script, program=program))
        elif re.search(r"[a-z][A-Z]|_", argument.value):  # such as the name of a test
            found.append(argument)
    return [each for each in found if each.kind != "name" or not re.search(_LAUNCHER, command[: each.start])]


def _is_script(claim: Mention) -> bool:
    """`bun main.ts` is spelled like a task, but starts a file."""
    return claim.kind == "task" and is_file_name(claim.value)


def _in_command(command: str, claim: Mention) -> Mention:
    """With its program, and the folder that the command has entered by then."""
    entered = re.findall(r"\bcd ([\w./-]+) ?(?:&&|;)", command[: claim.start])
    return claim._replace(program=program_before(command, claim.start), folder="/".join(entered))


def program_before(command: str, start: int) -> str:
    return _SEPARATOR.split(command[:start])[-1].strip()


def _options(command: str, named: list[Mention], started: list[Mention]) -> Iterator[Mention]:
    """A file is as often an example or an output as not, so it counts only if the project has that very one."""
    for found in (*FLAG.finditer(command), *re.finditer(_VARIABLE, command)):
        yield Mention(found[found.lastindex or 0], *found.span(found.lastindex or 0), kind="name")
    for path in named:
        before = command[: path.start]
        if (
            path.kind == "path"
            and before.endswith(" ")
            and " " not in path.value
            and not any(each.start <= path.start < each.end for each in started if not _is_script(each))
            and not (before.rstrip().endswith(">") or reliance.disowns(before.lower()))
        ):
            yield path._replace(is_guess=True)
