"""Whether a command that worked is one that failed, started in another way: `uv run pytest` for `pytest`."""

from __future__ import annotations

import re
from itertools import takewhile

from stilltrue.learn.wording.commands import FAMILIES, NOT_A_HABIT, NOT_FOUND, WRAPPERS
from stilltrue.text.command_line import program

# With a pipe, a list or a script inside it, the exit status is not the command's own.
_NOT_SIMPLE = re.compile(r"[|;\n`<>$]|(?<!&)&(?!&)")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z0-9_]*=")
_LONGEST = 120
_SHOWN_WHOLE = 4


def words_of(command: str, folder: str) -> list[str]:
    """A simple command's words, as they would be typed in `folder`; none for any other command."""
    text = command.replace(" 2>&1", "").strip()
    if folder:
        for entering in (f"cd {folder} && ", f'cd "{folder}" && '):
            text = text.removeprefix(entering)
        text = text.replace(f" {folder}/", " ")
    return [] if len(text) > _LONGEST or _NOT_SIMPLE.search(text) else text.split()


def is_variant(failed: list[str], status: int, worked: list[str]) -> bool:
    if not failed or not worked or failed[0] == worked[0]:
        return False
    if program(failed[0]) in NOT_A_HABIT or "sudo" in worked:
        return False
    shared = _common_end(failed, worked)
    old, new = failed[: len(failed) - shared], worked[: len(worked) - shared]
    if not new:
        return all(map(_wraps, old))
    if not old or program(old[-1]) == program(new[-1]):
        before = new[:-1] if old else new
        return all(
            _wraps(word) or before[index - 1] in ("cd", "source", ".") for index, word in enumerate(before)
        )
    if not shared or not WRAPPERS.issuperset(old[1:] + new[1:]):
        return False
    was, now = program(old[0]), program(new[0])
    related = any(was in family and now in family for family in FAMILIES)
    return related or (status in NOT_FOUND and now not in NOT_A_HABIT)


def shown(failed: list[str], worked: list[str]) -> tuple[str, str]:
    """The two commands, without the arguments that only belonged to that one run."""
    shared = _common_end(failed, worked)
    if len(failed) > _SHOWN_WHOLE or any("::" in word or '"' in word or "'" in word for word in failed):
        for count in range(min(shared, len(failed) - 1), 0, -1):
            if not failed[-count].isalpha():
                return " ".join(failed[:-count]), " ".join(worked[:-count])
    return " ".join(failed), " ".join(worked)


def _wraps(word: str) -> bool:
    return word in WRAPPERS or program(word) in WRAPPERS or bool(_ASSIGNMENT.match(word))


def _common_end(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one[::-1], other[::-1]))))
