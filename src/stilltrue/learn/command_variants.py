"""Whether a command that worked is another way to run one that failed."""

from __future__ import annotations

import os
import re
from difflib import SequenceMatcher
from itertools import takewhile

from stilltrue.learn.wording.commands import EVASIONS, FAMILIES, NOT_A_HABIT, NOT_FOUND, WRAPPERS

# With a pipe, a list or a script inside it, the exit status is not the command's own.
_NOT_SIMPLE = re.compile(r"[|;\n`<>$]|(?<!&)&(?!&)")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z0-9_]*=")
_VERSION = re.compile(r"(?<=[a-z])\d\.\d+$")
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
    if not failed or not worked or _program(failed[0]) in NOT_A_HABIT - {"cd"} or "sudo" in worked:
        return False
    if EVASIONS.intersection(word.partition("=")[0] for word in set(worked) ^ set(failed)):
        return False
    old, new = _differences(failed, worked)
    if _common_end(failed, worked) + len(old) == len(failed) and (old or new):
        return _starts_otherwise(old, new, status, has_arguments=len(failed) > len(old))
    if not old and not new:
        return False
    if all(word.startswith("-") or word == "run" for word in old + new):
        return True
    # `make test` and `make tests`, or `npm run test` and `npm run test:all`.
    named = len(old) == len(new) == 1 and _program(failed[0]) in FAMILIES[0] and len(failed) <= 3
    return named and SequenceMatcher(None, old[0], new[0]).ratio() >= 0.6


def shown(failed: list[str], worked: list[str]) -> tuple[str, str]:
    """The two commands, without the arguments that only belonged to that one run."""
    shared = _common_end(failed, worked)
    if len(failed) > _SHOWN_WHOLE or any("::" in word or '"' in word or "'" in word for word in failed):
        for count in range(min(shared, len(failed) - 1), 0, -1):
            if not failed[-count].isalpha():
                return " ".join(failed[:-count]), " ".join(worked[:-count])
    return " ".join(failed), " ".join(worked)


def _starts_otherwise(old: list[str], new: list[str], status: int, *, has_arguments: bool) -> bool:
    """The commands differ only in the program, or in what is put before it."""
    if not new:
        return all(map(_wraps, old))
    if not old or _program(old[-1]) == _program(new[-1]):
        before = new[:-1] if old else new
        return all(
            _wraps(word) or before[index - 1] in ("cd", "source", ".") for index, word in enumerate(before)
        )
    was, now = _program(old[0]), _program(new[0])
    if not has_arguments or not all(word in WRAPPERS for word in old[1:] + new[1:]):
        return False
    related = any(was in family and now in family for family in FAMILIES)
    return related or (status in NOT_FOUND and now not in NOT_A_HABIT)


def _wraps(word: str) -> bool:
    return word in WRAPPERS or _program(word) in WRAPPERS or bool(_ASSIGNMENT.match(word))


def _program(word: str) -> str:
    return _VERSION.sub("", os.path.basename(word).removesuffix(".exe"))


def _common_start(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _common_end(one: list[str], other: list[str]) -> int:
    return _common_start(one[::-1], other[::-1])


def _differences(one: list[str], other: list[str]) -> tuple[list[str], list[str]]:
    """What is left of each without the end, and then the start, that they share."""
    end = _common_end(one, other)
    one, other = one[: len(one) - end], other[: len(other) - end]
    start = _common_start(one, other)
    return one[start:], other[start:]
