"""Three-way merges of lines, sets and single values. None of them can fail, or lose what a side added."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TypeVar

_Value = TypeVar("_Value")


def pick(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """The value that changed; theirs if both did."""
    return ours if theirs == base else theirs


def merge_sets(
    base: Sequence[_Value], ours: Sequence[_Value], theirs: Sequence[_Value]
) -> tuple[_Value, ...]:
    """What either side has, less what either removed."""
    removed = set(base) - (set(ours) & set(theirs))
    return tuple(item for item in dict.fromkeys((*theirs, *ours)) if item not in removed)


def merge_lines(base: list[str], ours: list[str], theirs: list[str]) -> tuple[list[str], bool]:
    """The merged lines, and whether both sides changed one stretch. The lines then have both versions of it."""
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs), False
    in_ours, in_theirs = _matches(base, ours), _matches(base, theirs)
    fixed = [(n, in_ours[n], in_theirs[n]) for n in sorted(in_ours.keys() & in_theirs.keys())]
    old_in_ours, old_in_theirs = set(in_ours.values()), set(in_theirs.values())
    lines: list[str] = []
    clashed, start = False, (0, 0, 0)
    for end in (*fixed, (len(base), len(ours), len(theirs))):
        was, our, their = (side[a:b] for side, a, b in zip((base, ours, theirs), start, end, strict=True))
        if was in (our, their) or our == their:
            lines += pick(was, our, their)
        else:
            clashed = True
            # Whatever this stretch had in the base, one side or the other has removed.
            lines += _union(
                [line for n, line in enumerate(their, start[2]) if n not in old_in_theirs],
                [line for n, line in enumerate(our, start[1]) if n not in old_in_ours],
            )
        lines += base[end[0] : end[0] + 1]
        start = (end[0] + 1, end[1] + 1, end[2] + 1)
    return lines, clashed


def _matches(one: list[str], other: list[str]) -> dict[int, int]:
    """Where the lines of `one` that also stand in `other`, in order, are found there."""
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return {block.a + n: block.b + n for block in blocks for n in range(block.size)}


def _union(first: list[str], second: list[str]) -> list[str]:
    """What one side adds to a section stays above a heading that the other adds."""
    lines: list[str] = []
    for kind, a, a_end, b, b_end in SequenceMatcher(None, first, second).get_opcodes():
        one, other = first[a:a_end], [] if kind == "equal" else second[b:b_end]
        cut, other_cut = _section_start(one), _section_start(other)
        lines += one[:cut] + other[:other_cut] + one[cut:] + other[other_cut:]
    return lines


def _section_start(lines: list[str]) -> int:
    return next((n for n, line in enumerate(lines) if line.startswith("##")), len(lines))
