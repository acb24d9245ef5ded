"""What stands over a bullet and changes what it means: its headings, the line before its list, its parents."""

import re
from collections.abc import Sequence

from stilltrue.text.labels import CONDITION, LONGEST_LABEL, changes_meaning, forbids
from stilltrue.transfer.formats.entry import MarkdownEntry

_SPEAKS_FOR_ITSELF = re.compile(r"\W*(?:never|no|not|don['’]?t|do not|avoid|always)\b", re.I)
_BOLD_LABEL = re.compile(r"\*\*[^*.!:]{1,40}\*\*")
_TAG = re.compile(r"<[^<>]*>")
_LABEL_WORDS = 3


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
        labels = [label for label in labels if not forbids(label) or CONDITION.search(label)]
    return [_closed(label) for label in dict.fromkeys(labels) if _bare(label)]


def introduces(text: str) -> bool:
    """Whether a line says nothing without what follows it."""
    return _bare(text).endswith((":", "：")) or bool(_BOLD_LABEL.fullmatch(text))


def governs(text: str) -> bool:
    """Whether a line bears on every item of the list under it."""
    bare = _bare(_TAG.sub("", text))
    is_label = 0 < len(bare.split()) <= _LABEL_WORDS and not bare.endswith((".", "!", "?", "。"))
    return introduces(text) or is_label or (len(bare) <= LONGEST_LABEL and bool(CONDITION.search(bare)))


def governing_part(paragraph: str) -> str:
    """The sentences of a paragraph that bear on the list after it."""
    sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z*])", paragraph)
    kept = [each for each in sentences[-3:-1] if len(each) <= LONGEST_LABEL and CONDITION.search(each)]
    return " ".join([*kept, sentences[-1]] if governs(sentences[-1]) else kept)


def _closed(label: str) -> str:
    return label if _bare(label).endswith((":", ".")) else f"{label.rstrip('：')}:"


def _bare(text: str) -> str:
    return text.replace("**", "").strip("_ ")
