"""Where a cited line of a file is now."""

from __future__ import annotations

from functools import lru_cache

from stilltrue.checks import content

NEAR = 2  # lines: a number that is off by no more still leads to its place


def by_digest(text: str, digest: str) -> int:
    """The number of the one line that has this digest, or 0."""
    lines = enumerate(text.split("\n"), 1)
    found = [number for number, line in lines if is_telling(line) and content.line_digest(line, 1) == digest]
    return found[0] if len(found) == 1 else 0


@lru_cache(maxsize=16)  # Several lines of a file may be cited.
def by_diff(before: str, after: str) -> tuple[dict[int, int], set[int]]:
    """The new number of each line that a change kept, and the numbers of the lines that it rewrote in place."""
    from difflib import SequenceMatcher  # Every file check loads this module.

    old, new = (["".join(line.split()) for line in text.split("\n")] for text in (before, after))
    kept, rewritten = dict[int, int](), set[int]()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        # One common line, such as `return nil`, may match by chance.
        if kind == "equal" and (end - start > 1 or old.count(old[start]) == new.count(old[start]) == 1):
            kept |= zip(range(start + 1, end + 1), range(new_start + 1, new_end + 1), strict=True)
        else:
            rewritten.update(range(max(start, new_start) + 1, min(end, new_end) + 1))
    return kept, rewritten


def shift_near(before: str, line: int, kept: dict[int, int]) -> int:
    """How far the first telling line from this one on has moved."""
    lines = enumerate(before.split("\n")[line - 1 : line + NEAR], line)
    return next((kept.get(number, number) - number for number, text in lines if is_telling(text)), 0)


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("//", "# ", "/*", "* "))


def is_telling(line: str) -> bool:
    """A blank line or a lone bracket is not what a text meant to point at."""
    return any(map(str.isalnum, line))
