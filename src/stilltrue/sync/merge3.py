"""Three-way merges of sequences, sets and single values. None of them can fail, or lose what a side added."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item", bound=Hashable)
_Value = TypeVar("_Value")


class MergedSequence(NamedTuple, Generic[_Item]):
    """`clashed` says that both sides changed one stretch. `items` then has both versions of it."""

    items: list[_Item]
    clashed: bool


def pick(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """The value that changed; theirs if both did."""
    return ours if theirs == base else theirs


def merge_sets(base: Sequence[_Item], ours: Sequence[_Item], theirs: Sequence[_Item]) -> tuple[_Item, ...]:
    """What either side has, less what either removed."""
    removed = set(base) - (set(ours) & set(theirs))
    return tuple(item for item in dict.fromkeys((*theirs, *ours)) if item not in removed)


def merge_sequences(
    base: Sequence[_Item], ours: Sequence[_Item], theirs: Sequence[_Item]
) -> MergedSequence[_Item]:
    if base in (ours, theirs) or ours == theirs:
        return MergedSequence(list(pick(base, ours, theirs)), False)
    in_ours, in_theirs = matches(base, ours), matches(base, theirs)
    fixed = [(n, in_ours[n], in_theirs[n]) for n in sorted(in_ours.keys() & in_theirs.keys())]
    old_in_ours, old_in_theirs = set(in_ours.values()), set(in_theirs.values())
    items: list[_Item] = []
    clashed, start = False, (0, 0, 0)
    for end in (*fixed, (len(base), len(ours), len(theirs))):
        was, our, their = (side[a:b] for side, a, b in zip((base, ours, theirs), start, end, strict=True))
        if was in (our, their) or our == their:
            items += pick(was, our, their)
        else:
            clashed = True
            # Whatever this stretch had in the base, one side or the other has removed.
            items += _union(
                [item for n, item in enumerate(their, start[2]) if n not in old_in_theirs],
                [item for n, item in enumerate(our, start[1]) if n not in old_in_ours],
            )
        items += base[end[0] : end[0] + 1]
        start = (end[0] + 1, end[1] + 1, end[2] + 1)
    return MergedSequence(items, clashed)


def matches(one: Sequence[_Item], other: Sequence[_Item]) -> dict[int, int]:
    """Where the items of `one` that also stand in `other`, in order, are found there."""
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return {block.a + n: block.b + n for block in blocks for n in range(block.size)}


def _union(first: Sequence[_Item], second: Sequence[_Item]) -> list[_Item]:
    items: list[_Item] = []
    for kind, a, a_end, b, b_end in SequenceMatcher(None, first, second).get_opcodes():
        items += first[a:a_end] if kind == "equal" else [*first[a:a_end], *second[b:b_end]]
    return items
