"""The typed commands that only show something: `review` and `why`."""

from __future__ import annotations

import json

from stilltrue.handlers.conversation.state import Conversation, named, quoted
from stilltrue.handlers.conversation.turns import LISTED
from stilltrue.memory.review import Item
from stilltrue.note import Note, text_hash
from stilltrue.recall import frame

# `approve all` covers what is listed, so a listing must never be cut on its way to the screen.
_MOST_BYTES = 3000
_ORIGINS = {
    "user": "from you",
    "quoted": "in your words, saved by an agent",
    "inferred": "inferred from a session",
    "agent": "from an agent",
    "external": "from an import, a sync or a hand edit",
}
_MOST_EXPLAINED = 8


def review(conversation: Conversation, _: list[str]) -> None:
    items = conversation.review.queue()
    heading = f"{len(items)} {'wait' if items[1:] else 'waits'} for review."
    show(conversation, items, heading if items else "nothing waits for review.")


def show(conversation: Conversation, items: list[Item], heading: str) -> None:
    """List the items, and record what was listed: a later decision holds only for that."""
    lines: list[str] = []
    listed: dict[str, str] = {}
    shown: dict[str, dict[str, str]] = {}
    left_out = 0
    for item in items:
        if _size(entry := _entry(item)) > _MOST_BYTES:
            lines += [f"{item.note.id} is too long to show here. Review it in a terminal."]
        elif _size([*lines, *entry]) > _MOST_BYTES:
            left_out += 1
        else:
            lines += entry
            if item.kind in ("proposed", "request"):
                listed[item.note.id] = item.revision
            sides = {note.id: text_hash(note.text) for note in (item.note, item.other) if note}
            for note_id in sides if item.kind == "conflict" else [item.note.id]:
                shown.setdefault(note_id, {}).update(sides)
    conversation.session.record(LISTED, nth=conversation.nth, notes=listed, shown=shown)
    if left_out:
        lines.append(f"{left_out} more will be listed once these are decided.")
    if listed:
        lines.append("To decide, type: stilltrue approve ID, stilltrue approve all, or stilltrue reject ID")
    conversation.tell(heading, *lines)


def why(conversation: Conversation, ids: list[str]) -> None:
    """With ids, where those notes came from. Without, what the agent was last given, and what brought it."""
    causes = dict.fromkeys(ids, "")
    for record in () if ids else conversation.earlier.last_given():
        cause = "at session start" if record.get("at_start") else "with your prompt, which it matched"
        cause = "after the agent touched what it is about" if record.get("call") else cause
        causes.update(dict.fromkeys(record["notes"], f"Given {cause}. "))
    with conversation.context.reading() as store:
        found = [(store.find(key) if ids else store.get(key), cause) for key, cause in causes.items()]
    notes = [(note, cause) for note, cause in found if note]
    if not notes:
        conversation.tell("the agent has been given no note in this session.")
        return
    lines = [
        line for note, cause in notes[:_MOST_EXPLAINED] for line in _explained(conversation, note, cause)
    ]
    if notes[_MOST_EXPLAINED:]:
        lines.append(f"and {', '.join(note.id for note, _ in notes[_MOST_EXPLAINED:])}")
    heading = "where it came from." if ids else "what the agent was last given."
    conversation.tell(heading, *lines, "To drop one, type: stilltrue forget ID")


def _entry(item: Item) -> list[str]:
    note, other = item.note, item.other
    if item.kind in ("quarantined", "withheld"):
        return [
            f"{note.id} is {item.kind} ({frame.quote(', '.join(note.reasons))}). Only a terminal can release it."
        ]
    if item.kind == "conflict" and other:
        return [
            f"{named(note)} disagrees with the older {named(other)}",
            f"  Forget one, or to keep both: stilltrue approve {note.id} {other.id}",
        ]
    origin = _ORIGINS.get(note.origin, "") + ("" if note.workspace else ", for every project")
    if item.kind == "request":
        return [f"{note.id} asks to {note.action} {named(other or note, whole=True)} ({origin})"]
    lines = [f"{note.id} {quoted(item.text, whole=True)} ({origin})"]
    if other:
        lines.append(f"  {'Changes' if other.text == item.text else 'Replaces'} {named(other, whole=True)}")
    lines += [f"  It {frame.quote(effect)}." for effect in item.effects]
    return lines + [f"  It contradicts {frame.quote(note_id)}." for note_id in note.conflicts_with]


def _explained(conversation: Conversation, note: Note, cause: str) -> list[str]:
    if note.status != "active":
        return [f"{named(note)} is {note.status}."]
    [note] = conversation.overview.glance(note.id)
    deciding = "failed" if note.verdict == "stale" else "passed"
    details = [check.detail for check in note.checks if check.result == deciding]
    facts = [_ORIGINS.get(note.origin, ""), note.updated or note.added, "pinned" * note.pinned]
    verdict = f"{note.label}: {details[0][:160]}" if details else note.label
    lines = [named(note), "  " + frame.quote(f"{cause}It is {', '.join(filter(None, facts))}; {verdict}.")]
    said = None if cause else conversation.review.quote_source(note.id)
    return [*lines, f"  You said: {quoted(said)}"] if said else lines


def _size(lines: list[str]) -> int:
    return len(json.dumps(lines))
