"""Whether one text is an edited version of another. `sameness` answers whether the two say the same."""

from collections.abc import Sequence

# The likeness of two versions of one note, and of two that differ only in spelling or a small word.
REWORDED, TOUCHED_UP = 0.5, 0.75
_MOST_COMPARISONS = 250_000


def likeness(old: str, new: str) -> float:
    """From 0 to 1: the share of three-letter runs that both have. It needs no spaces, and survives a typo."""
    return _overlap(_trigrams(old), _trigrams(new))


def pairs(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each old text that a new one rewords, the positions of the two. The likest pairs are taken first."""
    if not 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        return {}
    after = [_trigrams(text) for text in new]
    candidates = [
        (-score, old_position, new_position)
        for old_position, before in enumerate(map(_trigrams, old))
        for new_position, trigrams in enumerate(after)
        if (score := _overlap(before, trigrams)) >= REWORDED
    ]
    chosen: dict[int, int] = {}
    taken: set[int] = set()
    for _, old_position, new_position in sorted(candidates):
        if old_position not in chosen and new_position not in taken:
            chosen[old_position] = new_position
            taken.add(new_position)
    return chosen


def _trigrams(text: str) -> set[str]:
    spaced = f" {' '.join(text.casefold().split())} "
    return {spaced[start : start + 3] for start in range(len(spaced) - 2)}


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
