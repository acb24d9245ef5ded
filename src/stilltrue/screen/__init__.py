"""The screen: does a text hold a secret, or an instruction that was planted for later sessions?

It is the second defence, after admission by origin. It reads patterns, not meaning: docs/threat-model.md says
what gets past it.

The rules are loaded on first use: that takes a tenth of a command that only reads, and most of those screen nothing.
"""

from functools import lru_cache

MASK = "[masked]"
_SHORT = 200  # characters


def screen(text: str) -> list[str]:
    """Why the text must not be believed or stored, such as `secret:github-token`. Empty if it is clean."""
    return sorted(_reasons_of_short(text) if len(text) <= _SHORT else _reasons(text))


def mask(text: str) -> str:
    """The text with every secret masked, for the person who reviews it."""
    from stilltrue.screen import judging

    return judging.masked(text, MASK)


def _reasons(text: str) -> set[str]:
    from stilltrue.screen import judging

    return judging.all_reasons(text)


# The notes of one import repeat their tags, sources and paths.
_reasons_of_short = lru_cache(maxsize=1024)(_reasons)
