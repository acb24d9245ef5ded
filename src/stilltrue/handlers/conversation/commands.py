"""`stilltrue VERB ...`, typed as a whole prompt. None of them releases, trusts or purges."""

import json
from collections.abc import Callable

from stilltrue.errors import StilltrueError
from stilltrue.handlers.conversation import forget
from stilltrue.handlers.conversation.state import CHANGED, LISTED, Conversation, named, quoted, scoped
from stilltrue.memory.review import Item
from stilltrue.note import Note, text_hash
from stilltrue.recall import frame
from stilltrue.store import fields

_SHORTEST_PREFIX = 4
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


def run(conversation: Conversation, command: list[str]) -> None:
    verb, *ids = command
    if not ids and verb not in ("review", "why", "undo"):
        raise StilltrueError("usage", f"Name the note: stilltrue {verb} ID")
    if ids == ["all"] and verb not in ("approve", "reject"):
        raise StilltrueError("usage", f"Only approve and reject take `all`. Type: stilltrue {verb} ID")
    notes = _listed(conversation) if ids == ["all"] else _found(conversation, ids)
    if verb in ("reject", "forget", "retract", "global"):
        _refuse_reworded(conversation, notes)
    _VERBS[verb](conversation, notes)


def _review(conversation: Conversation, _: list[Note]) -> None:
    items = conversation.review.queue()
    heading = f"{len(items)} {'wait' if items[1:] else 'waits'} for review."
    _show(conversation, items, heading if items else "nothing waits for review.")


def _show(conversation: Conversation, items: list[Item], heading: str) -> None:
    """List the items, and record what was listed: a later decision holds only for that."""
    lines: list[str] = []
    listed: dict[str, str] = {}
    shown: dict[str, dict[str, str]] = {}
    left_out = 0
    for item in items:
        if len(json.dumps(entry := _entry(item))) > _MOST_BYTES:
            lines += [f"{item.note.id} is too long to show here. Review it in a terminal."]
        elif len(json.dumps(lines + entry)) > _MOST_BYTES:
            left_out += 1
        else:
            lines += entry
            if item.kind in ("proposed", "request"):
                listed[item.note.id] = item.revision
            sides = {note.id: text_hash(note.text) for note in (item.note, item.other) if note}
            for note_id in sides if item.kind == "conflict" else [item.note.id]:
                shown.setdefault(note_id, {}).update(sides)
    conversation.session.record(LISTED, notes=listed, shown=shown)
    if left_out:
        lines.append(f"{left_out} more will be listed once these are decided.")
    if listed:
        lines.append("To decide, type: stilltrue approve ID, stilltrue approve all, or stilltrue reject ID")
    conversation.tell(heading, *lines)


def _why(conversation: Conversation, asked_for: list[Note]) -> None:
    """Where these notes came from. With none, what the agent was last given, and what brought it."""
    causes = {note.id: "" for note in asked_for} or conversation.earlier.last_given()
    with conversation.context.reading() as store:
        notes = [note for note in map(store.get, causes) if note]
    if not notes:
        conversation.tell("the agent has been given no note in this session.")
        return
    shown, others = notes[:_MOST_EXPLAINED], notes[_MOST_EXPLAINED:]
    lines = [line for note in shown for line in _explained(conversation, note, causes[note.id])]
    if others:
        lines.append(f"and {', '.join(note.id for note in others)}")
    heading = "where it came from." if asked_for else "what the agent was last given."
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


def _approve(conversation: Conversation, notes: list[Note]) -> None:
    is_conflict = len(notes) == 2 and notes[1].id in notes[0].conflicts_with
    if is_conflict and all(note.status == "active" for note in notes):
        _refuse_reworded(conversation, notes)
        conversation.review.keep_both(notes[0].id, notes[1].id)
        conversation.tell(f"kept both {notes[0].id} and {notes[1].id}.")
        return
    _accept(conversation, notes, "approve")


def _reject(conversation: Conversation, notes: list[Note]) -> None:
    for note in notes:
        if note.status == "active":
            raise StilltrueError(
                "wrong-status", f"{note.id} is active. To drop it: stilltrue forget {note.id}"
            )
    forget.retract(conversation, notes)


def _pin(conversation: Conversation, notes: list[Note]) -> None:
    for note in notes:
        if note.status == "active":
            conversation.tell(
                f"pinned {named(conversation.notes.edit(note.id, pin=True))} Every session will carry it."
            )
    _accept(conversation, [note for note in notes if note.status != "active"], "pin")


def _make_global(conversation: Conversation, notes: list[Note]) -> None:
    for note in notes:
        if note.status != "active":
            conversation.tell(f"{note.id} is {note.status}, so nothing changed. Type: stilltrue review")
            continue
        conversation.tell(
            f"saved {scoped(conversation.notes.edit(note.id, is_global=True))}",
            f"To move it back, run in a terminal: stilltrue edit {note.id} --workspace FOLDER",
        )


def _restore(conversation: Conversation, notes: list[Note]) -> None:
    for note in notes:
        # To reject a quarantined note and then restore it would release it.
        if note.status == "quarantined" or fields.is_marked(note) or "quarantined" in note.reasons:
            conversation.tell(f"{note.id} was quarantined. Only a terminal can bring it back.")
            continue
        restored = conversation.notes.restore(note.id)
        conversation.tell(
            f"restored {named(restored)}" + ("" if restored.status == "active" else f" as {restored.status}")
        )
        conversation.record([(restored, "undone")])


def _undo(conversation: Conversation, _: list[Note]) -> None:
    done = conversation.earlier.latest(CHANGED)["notes"]
    by_action = {
        action: [key for key in done if done[key] == action] for action in ("replaced", "saved", "forgot")
    }
    if not any(by_action.values()):
        conversation.tell("there is nothing to undo. It takes back this session's last remember or forget.")
    for note_id in by_action["replaced"]:
        forget.put_back(conversation, note_id)
    forget.retract(conversation, _found(conversation, by_action["saved"]))
    _restore(conversation, _found(conversation, by_action["forgot"]))


def _accept(conversation: Conversation, notes: list[Note], choice: str) -> None:
    """A proposal that the person has not read as it now is, is shown instead."""
    unread, heading = [], "nothing is approved before you have read it."
    for note in notes:
        revision = conversation.earlier.revision_shown(note.id)
        if note.status != "proposed":
            way = " Only `stilltrue review` in a terminal can release it." * (note.status == "quarantined")
            conversation.tell(f"{note.id} is {note.status}, so nothing changed.{way}")
        elif not revision:
            unread.append(note.id)
        elif not _decide(conversation, note, choice, revision):
            unread.append(note.id)
            heading = f"{note.id} has changed since it was shown, so it still waits."
    if unread:
        # Another project's texts must not enter this session, where the agent may have to relay them.
        items = [item for item in conversation.review.queue() if item.note.id in unread]
        _show(conversation, items, heading if items else "that waits in another project. Review it there.")


def _decide(conversation: Conversation, note: Note, choice: str, revision: str) -> bool:
    try:
        result = conversation.review.decide(note.id, choice, if_revision=revision)
    except StilltrueError as error:
        if error.code != "stale-revision":
            raise
        return False
    if result.status == "active":
        conversation.tell(f"approved {named(result)}" + " (pinned)" * result.pinned)
    else:
        conversation.tell(f"approved {note.id}: {named(result)} is now {result.status}.")
    conversation.record([(result, "approved")])
    return True


def _refuse_reworded(conversation: Conversation, notes: list[Note]) -> None:
    """A decision on a listed note holds only for the texts that were shown for it."""
    by_note = conversation.earlier.latest(LISTED).get("shown", {})
    shown = {key: hashed for note in notes for key, hashed in by_note.get(note.id, {}).items()}
    with conversation.context.reading() as store:
        for now in filter(None, map(store.get, shown)):
            if text_hash(now.text) != shown[now.id]:
                detail = f"{now.id} has changed since it was listed. Type: stilltrue review"
                raise StilltrueError("stale-revision", detail)


def _listed(conversation: Conversation) -> list[Note]:
    listed = conversation.earlier.latest(LISTED, turns_ago=0)["notes"]
    with conversation.context.reading() as store:
        notes = [note for note in map(store.get, listed) if note and note.status == "proposed"]
    if not notes:
        conversation.tell("`all` covers only what has just been listed, so nothing changed.")
        _review(conversation, [])
    return notes


def _found(conversation: Conversation, ids: list[str]) -> list[Note]:
    """All of them, before anything is done to one."""
    with conversation.context.reading() as store:
        for key in ids:
            if len(key) < _SHORTEST_PREFIX and not store.get(key):
                raise StilltrueError(
                    "not-found", f"No note has the id {key!r}. Give four characters or more."
                )
        return list({note.id: note for note in map(store.find, ids)}.values())


_VERBS: dict[str, Callable[[Conversation, list[Note]], None]] = {
    "review": _review,
    "why": _why,
    "approve": _approve,
    "reject": _reject,
    "forget": forget.retract,
    "retract": forget.retract,
    "pin": _pin,
    "global": _make_global,
    "restore": _restore,
    "undo": _undo,
}
