"""What stands over a bullet and changes what it means: its headings, the line before its list, its parents."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilltrue.transfer.formats.entry import MarkdownEntry

_FORBIDS = re.compile(
    r"\b(?:never|not(?! only)|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad|wrong|mistakes)\b|❌",
    re.I,
)
_ALLOWS_TOO = re.compile(r"\b(?:do['’]?s?|good|patterns)\s*(?:and|&|/|vs\.?)\s", re.I)
_SPEAKS_FOR_ITSELF = re.compile(r"\W*(?:never|no|not|don['’]?t|do not|avoid|always)\b", re.I)
_CONDITION = re.compile(
    r"^\W*(?:when|whenever|if|unless|before|after|while|during|on|for|in)\b|\bonly\b", re.I
)
_BOLD_LABEL = re.compile(r"\*\*[^*.!:]{1,40}\*\*")
_TAG = re.compile(r"<[^<>]*>")
_LABEL_WORDS = 3
_LONGEST_LABEL = 120


def title_of(entries: Sequence[MarkdownEntry]) -> MarkdownEntry | None:
    """The one heading that is over the whole file. It names the project, and is no part of any rule."""
    tops = [entry for entry in entries if entry.form == "heading" and entry.markup == "#"]
    return tops[0] if len(tops) == 1 and not changes_meaning(tops[0].text) else None


def labels_over(entry: MarkdownEntry, title: MarkdownEntry | None) -> list[str]:
    """What an entry needs before it to stand alone, outermost first."""
    labels = [heading.text for heading in entry.headings if heading is not title]
    for item in (*entry.parents, entry):
        labels += [governing_part(item.lead)] if item.form == "bullet" and item.lead else []
        labels += [item.text] if item is not entry and governs(item.text) else []
    if _SPEAKS_FOR_ITSELF.match(entry.text):
        # "Never do this: Don't skip the review" would read as its opposite.
        labels = [label for label in labels if not forbids(label) or _CONDITION.search(label)]
    return [_closed(label) for label in dict.fromkeys(labels) if _bare(label)]


def introduces(text: str) -> bool:
    """Whether a line says nothing without what follows it."""
    return _bare(text).endswith((":", "：")) or bool(_BOLD_LABEL.fullmatch(text))


def governs(text: str) -> bool:
    """Whether a line bears on every item of the list under it."""
    bare = _bare(_TAG.sub("", text))
    is_label = 0 < len(bare.split()) <= _LABEL_WORDS and not bare.endswith((".", "!", "?", "。"))
    return introduces(text) or is_label or (len(bare) <= _LONGEST_LABEL and bool(_CONDITION.search(bare)))


def forbids(label: str) -> bool:
    return len(label) <= _LONGEST_LABEL and bool(_FORBIDS.search(label)) and not _ALLOWS_TOO.search(label)


def changes_meaning(label: str) -> bool:
    """Whether what is under a label is forbidden, or holds only at times."""
    return forbids(label) or bool(_CONDITION.search(_bare(label)))


def governing_part(paragraph: str) -> str:
    """The sentences of a paragraph that bear on the list after it."""
    sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z*])", paragraph)
    kept = [each for each in sentences[-3:-1] if len(each) <= _LONGEST_LABEL and _CONDITION.search(each)]
    return " ".join([*kept, sentences[-1]] if governs(sentences[-1]) else kept)


def _closed(label: str) -> str:
    return label if _bare(label).endswith((":", ".")) else f"{label.rstrip('：')}:"


def _bare(text: str) -> str:
    return text.replace("**", "").strip("_ ")
