"""A shell command line as the programs that it runs and the words that it gives them.

shlex knows no here-documents, and gives a quoted `|` and a pipe as the same token.
"""

from __future__ import annotations

import os

_MOST_STEPS, _MOST_LAUNCHED = 4000, 8
_ENDS_COMMAND = ";&|\n()`"
_REDIRECT = ">"
# These run the word after them.
_PREFIXES = frozenset(
    {"sudo", "env", "time", "timeout", "nice", "nohup", "exec", "command", "xargs", "$", "!", "{"}
    | {"if", "then", "else", "while", "do"}
)
# These are programs of their own, and run another: at once, or after one of the words given.
_LAUNCHERS = {
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx"), ()),
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx"), ("run",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bundle"), ("exec", "dlx")),
    "python": ("-m",),
}
_SHELLS = ("sh", "bash", "zsh")
# Named alone, these say nothing of what is run.
UNSPECIFIC = frozenset(
    {*_SHELLS, "python", "node", "cd", "echo", "printf", "test", "true", "false", "export"}
)
_READERS = frozenset(
    {"cat", "head", "tail", "nl", "less", "wc", "ls", "pwd", "cd", "echo", "printf", "grep", "rg", "diff"}
    | {"stat", "git status", "git diff", "git log", "git show", "git blame", "git grep", "git ls-files"}
)
_OPTIONS_WITH_VALUES = ("-C", "-c", "-f", "-F", "-k", "-m", "--filter", "--prefix")
_TAKE_NO_FILES = ("echo", "printf", "cd")


class CommandLine:
    """`calls` are its simple commands, each from the program on. `operands` are the words that may be paths."""

    def __init__(self, *lines: str) -> None:
        self.calls: list[list[str]] = []
        self.operands: list[str] = []
        self.may_write = False
        for line in lines:
            self._read(line, "")

    def keys(self) -> list[str]:
        """Each program, alone and with its subcommand."""
        return [key for call in self.calls for key in (program(call[0]), subcommand(call)) if key]

    def _read(self, line: str, folder: str) -> None:
        for words in _split(line):
            while _REDIRECT in words:
                at = words.index(_REDIRECT)
                targets = [
                    word for word in words[at + 1 : at + 2] if word != "/dev/null" and not word.isdigit()
                ]
                self.operands += [_located(folder, word) for word in targets]
                self.may_write |= bool(targets)
                del words[at : at + 2]
            words = _from_program(words)
            if not words:
                continue
            name = program(words[0])
            if name in _SHELLS and words[2:] and words[1] in ("-c", "-lc"):
                self._read(words[2], folder)
                continue
            if name == "cd" and words[1:]:
                folder = _located(folder, os.path.expanduser(words[1]))
            elif name not in _TAKE_NO_FILES:
                given = words if "/" in words[0] else words[1:]
                values = (word.partition("=")[2] if word[:1] == "-" else word for word in given)
                self.operands += [_located(folder, _file_in(value)) for value in values if value]
            self.may_write |= not _only_reads(name, words)
            calls = [words]
            for call in calls:
                calls += _launched(call) if len(calls) < _MOST_LAUNCHED else ()
            self.calls += calls


def program(word: str) -> str:
    """`./gradlew`, `python3.12` and `npm.cmd` as gradlew, python and npm."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def subcommand(call: list[str]) -> str:
    """The program with its first plain word, such as `git push`; empty if it has none."""
    for at, word in enumerate(call[1:6]):
        is_plain = word[:1].isalpha() and not any(mark in word for mark in "/.=")
        if is_plain and word != "run" and call[at] not in _OPTIONS_WITH_VALUES:
            return f"{program(call[0])} {word.lower()}"
    return ""


def _located(folder: str, path: str) -> str:
    """Git Bash, which agents use on Windows, writes `C:/work` as `/c/work`."""
    if os.name == "nt" and path[:1] == path[2:3] == "/" and path[1].isalpha():
        return f"{path[1].upper()}:{path[2:]}"
    return os.path.join(folder, path)


def _from_program(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        is_option = at > 0 and (word[:1] == "-" or word[:1].isdigit())
        if word and not (word in _PREFIXES or "=" in word or is_option):
            return words[at:]
    return []


def _file_in(word: str) -> str:
    """A test runner takes a file with a test's name or a line after it."""
    name, colon, rest = word[2:].partition(":")
    return word[:2] + name if colon and (rest[:1] == ":" or rest[:1].isdigit()) else word


def _launched(words: list[str]) -> list[list[str]]:
    """What a launcher runs. A word after an option may be its value or the program, and counts as both."""
    verbs = _LAUNCHERS.get(program(words[0]))
    if verbs is None:
        return []
    starts = _starts(words, 1)
    if verbs:
        verb = next((at for at in (1, *starts) if words[at:] and words[at] in verbs), None)
        starts = _starts(words, verb + 1) if verb else []
    return [words[at:] for at in starts if "=" not in words[at]]


def _starts(words: list[str], first: int) -> list[int]:
    """Where the first word that is no option and no option's value may be."""
    found = []
    for at in range(first, len(words)):
        if words[at] and words[at][0] != "-":
            found.append(at)
            if at == first or words[at - 1][:1] != "-" or "=" in words[at - 1] or words[at - 1] == "--":
                break
    return found


def _only_reads(name: str, words: list[str]) -> bool:
    if name == "sed":
        return words[1:2] == ["-n"] and not any(word.startswith(("-i", "--in-place")) for word in words)
    return name in _READERS or subcommand(words) in _READERS


def _split(line: str) -> list[list[str]]:
    """The words of each simple command, unquoted. Comments and the bodies of here-documents are left out."""
    commands: list[list[str]] = [[]]
    word: str | None = None
    delimiters: list[str] = []
    opens_document = False
    at = 0
    line += "\n"
    for _ in range(_MOST_STEPS):
        if at >= len(line):
            break
        char, at = line[at], at + 1
        if char in "'\"":
            end = _closing_quote(line, char, at)
            word, at = (word or "") + line[at:end], end + 1
        elif char == "\\" and os.name != "nt":
            word, at = word if line[at] == "\n" else (word or "") + line[at], at + 1
        elif char == "#" and word is None:
            at = line.index("\n", at)
        elif not (char.isspace() or char in _ENDS_COMMAND or char in "<>"):
            word = (word or "") + char
        else:
            if word is not None and opens_document:
                delimiters.append(word.lstrip("-"))
                opens_document = False
            elif word is not None and not (char == ">" and word.isdigit()):
                commands[-1].append(word)
            word = None
            if char == "<" and line[at] == "<":
                opens_document = line[at + 1] != "<"
                at += 1 if opens_document else 2
            elif char == ">":
                commands[-1].append(_REDIRECT)
                at += line[at] in ">&|"
            elif char in _ENDS_COMMAND:
                commands.append([])
                while char == "\n" and delimiters:
                    at = _past_document(line, delimiters.pop(0), at)
    return [words for words in commands if words]


def _closing_quote(line: str, quote: str, start: int) -> int:
    end = line.find(quote, start)
    while quote == '"' and end > 0 and line[end - 1] == "\\" != line[end - 2] and os.name != "nt":
        end = line.find(quote, end + 1)
    # One that is never closed takes the rest, but for the line end that closes the last word.
    return end if end >= 0 else len(line) - 2


def _past_document(line: str, delimiter: str, start: int) -> int:
    ends = (line.find(f"{before}{delimiter}\n", start - 1) for before in "\n\t")
    return next((end + len(delimiter) + 2 for end in ends if end >= 0), len(line))
