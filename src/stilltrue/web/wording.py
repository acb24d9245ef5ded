"""The page's names for things."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from stilltrue.base.plural import counted
from stilltrue.memory.review import DONE, KEYS, Item
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.dream.journal import Dream

_NAME_LENGTH = 90
# Verdict: (its name, what it means)
VERDICTS = {
    "verified": ("Checks pass", "What could be checked holds. Prose is never checked"),
    "stale": ("Stale", "A check failed, so agents get a warning"),
    "unverifiable": ("Not checked", "Nothing to check, or no check could run"),
}
RETRACTIONS = {
    "conflict": "you kept a note that disagreed with it",
    "rejected": "you rejected it",
    "retracted": "it was retracted",
    "removed": "its line was deleted from the memory's files",
}
ORIGINS = {
    "user": "From you",
    "quoted": "From you, saved by an agent",
    "agent": "From an agent",
    "inferred": "Learnt from a session",
    "external": "Imported or synced",
}
# What is said of a write that waits for review.
WAITING = {
    "proposed": "It waits here for your approval.",
    "quarantined": "The screen flagged that text, so it is held here. No agent sees it unless you release it.",
}
OVERTAKEN = "Not saved: this note changed while you were editing it. Both versions are on this page."
# Action on a note: (what is said if it changed the note, and if not)
ACTIONS = {
    "pin": ("Pinned. Agents get it at the start of every session.", "It was pinned already."),
    "unpin": ("Unpinned. Agents get it only when it bears on their work.", "It was not pinned."),
    "retract": ("Retracted. No import, sync or extraction will bring it back.", "It was retracted already."),
    "restore": ("Restored.", "It was active already."),
    "add-check": ("Check added.", "It has that check already."),
    "drop-check": ("Check removed.", "It has no such check."),
    "follow-rename": ("Corrected.", "That correction no longer fits the code, so nothing changed."),
}
UNDONE = {
    "active": "is as it was.",
    "proposed": "waits for review again.",
    "quarantined": "is in quarantine again. What was committed meanwhile stays in git until you purge it.",
    "retracted": "is retracted.",
}
# The review's tab for each kind of item.
TABS = {
    "proposed": "proposed",
    "request": "proposed",
    "quarantined": "quarantined",
    "withheld": "quarantined",
    "conflict": "conflicts",
}
# How a request's reason opens, by its prefix.
REASONS = {
    "similar": "Says the same as",
    "contradicts": "Contradicts",
    "model": "Your model says:",
    "upkeep": "A dream found:",
}
# A check's result, and a source's audit: (the verdict whose look it takes, its words)
RESULTS = {
    "passed": ("verified", "Passed"),
    "failed": ("stale", "Failed"),
    "unrunnable": ("unverifiable", "Could not run"),
    "unchecked": ("unverifiable", "No check covers this"),
    "confirmed": ("verified", "The message says this"),
    "mismatch": ("stale", "The message does not say this"),
    "not-found": ("stale", "There is no such message"),
    "reworded": ("unverifiable", "The note was edited, and no longer matches the message"),
    "link": ("unverifiable", "A link, which is never followed"),
    "unavailable": ("unverifiable", "No transcript on this machine"),
}
DREAM_ACTIONS = {
    "merge": "Merged",
    "retire": "Retired",
    "move": "Regrouped",
    "relink": "Relinked",
    "propose": "Proposed",
}


def name(note: Note) -> str:
    """A note in a message, which may be seen outside the review: so a quarantined one goes by its id."""
    if note.status == "quarantined" or not note.text:
        return f"Note {note.id}"
    text = " ".join(note.text.split())
    return f"“{text if len(text) <= _NAME_LENGTH else text[: _NAME_LENGTH - 1] + '…'}”"


def written(note: Note) -> list[str]:
    """A message's lines on a note that was just written: its name, and what its checks now say."""
    lines = [name(note), *(f"Check dropped: {check}" for check in note.dropped)]
    lines += [f"Stale: {check.detail}" for check in note.checks if check.result == "failed"]
    return lines + [f"Not checked: {', '.join(note.unchecked)}"] * bool(note.checks and note.unchecked)


def settled(choice: str, count: int) -> str:
    if choice in KEYS["conflict"].values():
        return DONE[choice] + (f" in {count} conflicts." if count > 1 else ".")
    return f"{DONE[choice]} {counted(count, 'item')}."


def retraction(reason: str, others: Mapping[str, Note]) -> str:
    """Why a note was retracted. A dream's reason may end in the id of one of `others`."""
    start, _, last = reason.rpartition(" ")
    reason = f"{start} {name(others[last])}" if last in others else RETRACTIONS.get(reason, reason)
    return reason.replace("dream: ", "a dream found: ", 1)


def button(choice: str, item: Item | None = None) -> str:
    if item and item.kind == "withheld" and choice == "reject":
        return "Reject and delete the line"
    if item and not item.is_dated:
        choice = {"newer": "the first", "older": "the second"}.get(choice, choice)
    return choice.capitalize() if choice in DONE.keys() - KEYS["conflict"].values() else f"Keep {choice}"


def dream_question(dream: Dream) -> str:
    return f"Undo the dream of {dream.date[:10]} ({dream.summary()})? No dream will make those changes again."


def question(item: Item, choice: str) -> str:
    """What to ask before a choice that releases a text or cannot be undone. For any other, nothing."""
    if TABS[item.kind] != "quarantined":
        return ""
    quoted = name(item.note.but(status="proposed"))
    if choice == "release":
        if any(reason.startswith("secret:") for reason in item.note.reasons):
            return f"Release {quoted}? This stores its secret in the memory repo, where agents can read it."
        return f"Release {quoted}? Agents will be given it, and may act on it."
    if choice == "edit":
        return f"Approve your version of {quoted}? Unless the screen flags it, agents will be given it."
    if choice == "reject" and item.kind == "withheld":
        where = f"{item.note.file}:{item.note.line}"
        return f"Delete {quoted} from your file at {where}, with any lines nested under it? This cannot be undone."
    rejecting = f"Reject {quoted}? A flagged text is erased, and that cannot be undone."
    return rejecting if choice == "reject" else ""
