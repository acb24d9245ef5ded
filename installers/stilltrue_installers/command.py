"""The command line that is registered for a hook.

Its form is frozen: Codex ties approval to it, and Cursor merges its own hook with Claude Code's only when
the two strings are equal.
"""

import re
import shlex

from stilltrue_installers.machine import Machine

START, PROMPT, STOP = "stilltrue-session-start", "stilltrue-prompt", "stilltrue-stop"
TOOL = "stilltrue-tool"
# Python reads an empty value as none. A project's own values could stop it before any line of ours runs.
CLEARED = {"PYTHONHOME": "", "PYTHONPATH": ""}

_ENV = "/usr/bin/env"
_TAIL = re.compile(r"(?: [a-z]+)?(?: \|\| true|; exit 0)?")
_ASSIGNMENT = r"""\w+=(?:[^\s'"]|'[^']*'|"[^"]*")*"""
_FROM_HOME = re.compile(r'"?(?:\$HOME|\$\{HOME\}|~)"?/')
_ASSIGNMENTS = re.compile(rf"(?:(?:{_ENV}|{_ASSIGNMENT}) +)*")


def for_program(machine: Machine, program: str) -> str:
    """One simple command for Claude Code, Devin and Cursor. A missing executable gives 127, never 2."""
    path = machine.program(program)
    if machine.windows:
        return "/".join(map(_quote_part, path.split("/")))
    # env would take a path that contains "=" for one more variable, and print the environment.
    launcher = [] if "=" in path else [_ENV]
    under_home = machine.from_home(program)
    word = f'"$HOME"/{shlex.quote(under_home)}' if under_home else shlex.quote(path)
    return " ".join([*launcher, *(f"{name}=" for name in CLEARED), word])


def is_portable(command: str) -> bool:
    """Whether one of our commands starts from the home folder, as we or the person wrote it."""
    head = _ASSIGNMENTS.match(command)
    return bool(_FROM_HOME.match(command, head.end() if head else 0))


def _quote_part(part: str) -> str:
    """Quotes inside a path mean the same to sh and PowerShell; a path that opens with one does not."""
    if re.fullmatch(r"[\w.:~+-]*", part):
        return part
    pieces = re.split(r"([$`]+)", part)
    return "".join(f"'{piece}'" if n % 2 else f'"{piece}"' for n, piece in enumerate(pieces) if piece)


def is_program(path: object, program: str) -> bool:
    return isinstance(path, str) and re.split(r"[/\\]", path)[-1].removesuffix(".exe") == program


def runs_only(command: object, program: str) -> bool:
    """Whether a command runs this program, from whatever folder, and nothing else."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    while words and (words[0] == _ENV or re.match(r"\w+=", words[0])):
        del words[0]
    tail = "".join(f" {word}" for word in words[1:])
    return bool(words) and is_program(words[0], program) and bool(_TAIL.fullmatch(tail))


def with_user_variables(old: str, new: str) -> str:
    """`new`, behind any variables that the person has put in front of `old`."""
    head = _ASSIGNMENTS.match(old)
    found = re.findall(_ASSIGNMENT, head.group() if head else "")
    return "".join(f"{word} " for word in found if word.partition("=")[0] not in CLEARED) + new
