"""Whether a heading, or the line before a list, changes the meaning of what stands under it."""

import re

_FORBIDS = re.compile(
    r"\b(?:never|not(?! only)|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad|wrong|mistakes)\b|❌",
    re.I,
)
_ALLOWS_TOO = re.compile(r"\b(?:do['’]?s?|good|patterns)\s*(?:and|&|/|vs\.?)\s", re.I)
CONDITION = re.compile(
    r"^\W*(?:when|whenever|if|unless|before|after|while|during|on|for|in)\b|\bonly\b", re.I
)
_OUTDATED = re.compile(
    r"\b(?:deprecated|obsolete|outdated|legacy|old|former|removed|superseded|no longer)\b", re.I
)
LONGEST_LABEL = 120


def forbids(label: str) -> bool:
    return len(label) <= LONGEST_LABEL and bool(_FORBIDS.search(label)) and not _ALLOWS_TOO.search(label)


def changes_meaning(label: str) -> bool:
    """Whether what is under a label is forbidden, out of date, or holds only at times."""
    return forbids(label) or bool(CONDITION.search(label.strip("_ ")) or _OUTDATED.search(label))
